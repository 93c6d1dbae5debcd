"""Times the mesh readers on boxes of tetrahedra that are written here in each format."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from tables import print_heading, print_row

Array = Any
TETS = [[0, 1, 3, 7], [0, 3, 2, 7], [0, 2, 6, 7], [0, 6, 4, 7], [0, 4, 5, 7], [0, 5, 1, 7]]


def make_box(cells: int) -> tuple[Array, Array]:
    """Points, and tetrahedra that count them from 1."""
    side = cells + 1
    grid = np.indices((side,) * 3).reshape(3, -1)[::-1].T
    points = (grid + np.random.default_rng(1).uniform(-0.1, 0.1, grid.shape)) / cells
    first = np.arange(side**3).reshape(side, side, side)[:-1, :-1, :-1].ravel()
    corners = np.array([k % 2 + k // 2 % 2 * side + k // 4 * side**2 for k in range(8)])
    return points, (1 + first[:, None, None] + corners[np.array(TETS)]).reshape(-1, 4)


def write_rows(file: BinaryIO, row_format: str, rows: Array) -> None:
    for start in range(0, len(rows), 100000):
        part = rows[start : start + 100000]
        file.write(((row_format + "\n") * len(part) % tuple(part.ravel().tolist())).encode())


def numbered(rows: Array) -> Array:
    return np.column_stack([np.arange(1, len(rows) + 1), rows])


def write_gmsh_text(file: BinaryIO, points: Array, tets: Array) -> None:
    n, e = len(points), len(tets)
    file.write(b"$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Entities\n0 0 0 1\n1 0 0 0 1 1 1 1 1 0\n$EndEntities\n")
    file.write(f"$Nodes\n1 {n} 1 {n}\n3 1 0 {n}\n".encode())
    write_rows(file, "%d", np.arange(1, n + 1))
    write_rows(file, "%.16g %.16g %.16g", points)
    file.write(f"$EndNodes\n$Elements\n1 {e} 1 {e}\n3 1 4 {e}\n".encode())
    write_rows(file, "%d %d %d %d %d", numbered(tets))
    file.write(b"$EndElements\n")


def write_gmsh_binary(file: BinaryIO, points: Array, tets: Array) -> None:
    def put(kind: str, values: Array) -> None:
        file.write(np.ascontiguousarray(values, kind).tobytes())

    n, e = len(points), len(tets)
    file.write(b"$MeshFormat\n4.1 1 8\n\1\0\0\0\n$EndMeshFormat\n$Entities\n")
    for kind, values in [("i8", [0, 0, 0, 1]), ("i4", [1]), ("f8", [0] * 6), ("i8", [1]), ("i4", [1]), ("i8", [0])]:
        put(kind, values)
    for name, count, form in [("\n$EndEntities\n$Nodes\n", n, 0), ("\n$EndNodes\n$Elements\n", e, 4)]:
        file.write(name.encode())
        put("i8", [1, count, 1, count])
        put("i4", [3, 1, form])
        put("i8", [count])
        put("i8", numbered(tets) if form else np.arange(1, n + 1))
        put("f8", [] if form else points)
    file.write(b"\n$EndElements\n")


def write_abaqus(file: BinaryIO, points: Array, tets: Array) -> None:
    file.write(b"*NODE\n")
    write_rows(file, "%d, %.14g, %.14g, %.14g", numbered(points))
    file.write(b"*ELEMENT, TYPE=C3D4, ELSET=BODY\n")
    write_rows(file, "%d, %d, %d, %d, %d", numbered(tets))


def write_vtk(file: BinaryIO, points: Array, tets: Array) -> None:
    n, e = len(points), len(tets)
    file.write(f"# vtk DataFile Version 2.0\nbox\nBINARY\nDATASET UNSTRUCTURED_GRID\nPOINTS {n} double\n".encode())
    file.write(points.astype(">f8").tobytes() + f"\nCELLS {e} {5 * e}\n".encode())
    file.write(np.column_stack([np.full(e, 4), tets - 1]).astype(">i4").tobytes())
    file.write(f"\nCELL_TYPES {e}\n".encode() + np.full(e, 10, ">i4").tobytes())


WRITERS: dict[str, Callable[[BinaryIO, Array, Array], None]] = {
    "Gmsh 4.1, text": write_gmsh_text,
    "Gmsh 4.1, binary": write_gmsh_binary,
    "Abaqus": write_abaqus,
    "legacy VTK, binary": write_vtk,
}


def run_info(program: Path, path: Path) -> tuple[float, float, float]:
    """Seconds to read, seconds in all, and the most bytes held."""
    start = time.perf_counter()
    command = ["/usr/bin/time", "--format=%M", str(program), "info", str(path), "--json"]
    done = subprocess.run(command, capture_output=True, check=True)
    return json.loads(done.stdout)["seconds"]["read"], time.perf_counter() - start, 1024 * int(done.stderr)


def measure(program: Path) -> None:
    print_heading("Format", "Elements", "MB", "Read, s", "MB/s", "All of `info`, s", "Bytes an element")
    for cells in (55, 119):
        for name, write in WRITERS.items():
            with tempfile.NamedTemporaryFile() as file, open(file.name, "wb") as stream:
                write(stream, *make_box(cells))
                stream.flush()
                os.fsync(stream)  # or the disk competes with the reader
                size, count = stream.tell() / 1e6, 6 * cells**3
                read, total, peak = sorted(run_info(program, Path(file.name)) for _ in range(5))[2]
            print_row(name, f"{count:,}", round(size), read, round(size / read), total, round(peak / count))
