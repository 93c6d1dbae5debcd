"""Times whole runs of static-cube.cfg in valence and in CalculiX, on the same cores. Needs `ccx`."""

import itertools
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from tables import print_heading, print_row

MODELS = Path(__file__).parent
SOLVERS = ("ITERATIVE CHOLESKY", "ITERATIVE SCALING")
CORNERS = ((0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1))


def deck_lines(cells: int, solver: str) -> Iterator[str]:
    side = cells + 1

    def node(x: int, y: int, z: int) -> int:
        return 1 + x + side * (y + side * z)

    yield "*NODE"
    for z, y, x in itertools.product(range(side), repeat=3):
        yield f"{node(x, y, z)},{x / cells:.12g},{y / cells:.12g},{z / cells:.12g}"
    yield "*ELEMENT,TYPE=C3D8,ELSET=BODY"
    for number, (z, y, x) in enumerate(itertools.product(range(cells), repeat=3), 1):
        yield ",".join(map(str, (number, *(node(x + i, y + j, z + k) for i, j, k in CORNERS))))
    yield f"*NSET,NSET=CORNER\n{node(cells, 0, cells)}\n*BOUNDARY"
    yield from (f"{node(0, y, z)},1,3" for z, y in itertools.product(range(side), repeat=2))
    yield "*MATERIAL,NAME=UNIT\n*ELASTIC\n1.,0.3\n*DENSITY\n1.\n*SOLID SECTION,ELSET=BODY,MATERIAL=UNIT"
    yield f"*STEP\n*STATIC,SOLVER={solver}\n*DLOAD\nBODY,GRAV,1.,0.,0.,-1.\n*NODE PRINT,NSET=CORNER\nU\n*END STEP\n"


def measure_once(command: list[str], folder: Path, threads: int) -> tuple[float, int]:
    """Gives the seconds and the most MiB resident."""
    start = time.perf_counter()
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads)}
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, usage.ru_maxrss >> 10


def measure(command: list[str], folder: Path, threads: int) -> tuple[float, int]:
    """The median of three runs."""
    return sorted(measure_once(command, folder, threads) for _ in range(3))[1]


def compare(program: Path, cells: int = 50, threads: int = 2) -> None:
    print_heading("Program", "Seconds", "MiB", "The corner sinks by")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = str((MODELS / "static-cube.cfg").resolve())
        options = ["--set", f"mesh.box.cells=[{cells},{cells},{cells}]", "--backend", "cpu", "--quiet", "--output", "."]
        cost = measure([str(program.resolve()), "run", model, *options], folder, threads)
        corner = json.loads((folder / "summary.json").read_text())["results"]["probes"]["corner"]
        print_row("valence", *cost, f"{-corner['displacement'][2]:.6f}")
        for solver in SOLVERS:
            (folder / "cube.inp").write_text("\n".join(deck_lines(cells, solver)))
            cost = measure(["ccx", "cube"], folder, threads)
            sinking = -float((folder / "cube.dat").read_text().split()[-1])
            print_row(f"CalculiX, {solver.lower()}", *cost, f"{sinking:.6f}")
