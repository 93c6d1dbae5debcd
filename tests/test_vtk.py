"""The result files, as VTK's own reader and Python's CSV and XML modules see them."""

import csv
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from program import skip, valence

try:
    import numpy as np
    from vtkmodules.util.numpy_support import vtk_to_numpy
    from vtkmodules.vtkFiltersVerdict import vtkCellSizeFilter
    from vtkmodules.vtkIOXML import vtkXMLUnstructuredGridReader
except ImportError:
    skip("VTK")

CELL_TYPES = {"tet4": 10, "tet10": 24, "hex8": 12, "hex20": 25, "wedge6": 13, "wedge15": 26, "pyramid5": 14}


def read(path):
    reader = vtkXMLUnstructuredGridReader(file_name=str(path))
    sizes = vtkCellSizeFilter()
    sizes.SetInputConnection(reader.GetOutputPort())
    sizes.Update()
    grid = sizes.GetOutput()
    data = (grid.GetPointData(), grid.GetCellData())
    return grid, {d.GetArrayName(k): vtk_to_numpy(d.GetArray(k)) for d in data for k in range(d.GetNumberOfArrays())}


class Files(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_every_element_type_has_its_shape_and_fields(self):
        for element, code in CELL_TYPES.items():
            changes = (
                f"mesh.box.element={element}",
                "mesh.box.jitter=0",
                "output.partitions=true",
                "assembly.patch_size=4",
            )
            report = valence("run", "tests/checkpoints/implicit.cfg", self.folder, *changes)
            for name in ("frame_0001.vtu", "result.vtu"):
                grid, fields = read(self.folder / name)
                self.assertEqual({grid.GetCellType(c) for c in range(grid.GetNumberOfCells())}, {code})
                self.assertGreater(fields["Volume"].min(), 0)
                self.assertAlmostEqual(fields["Volume"].sum(), 0.48, places=6)
                self.check_edges(grid)
                tensors = fields["stress"][:, [0, 3, 5, 3, 1, 4, 5, 4, 2]].reshape(-1, 3, 3)
                np.testing.assert_allclose(fields["principal_stress"], np.linalg.eigvalsh(tensors)[:, ::-1], atol=1e-4)
                self.check_colors(grid, fields)
                self.assertLessEqual({"velocity", "reaction", "region", "node_id", "element_id"}, set(fields))
            largest = np.linalg.norm(fields["displacement"], axis=1).max()
            self.assertAlmostEqual(largest, report["results"]["max_displacement"], places=14)
            self.assertEqual(fields["von_mises"].max(), report["results"]["max_von_mises"])

    def test_a_file_of_stored_and_compressed_blocks_is_read_whole(self):
        report = valence("run", "bench/everyday/static-fields.cfg", self.folder, "mesh.box.cells=[28,28,28]")
        results = report["results"]
        grid, fields = read(self.folder / "result.vtu")
        self.assertEqual(grid.GetNumberOfCells(), 28**3)
        self.assertAlmostEqual(fields["Volume"].sum(), 1e-3, places=9)
        self.assertEqual(len(set(fields["node_id"])), 29**3)
        self.assertAlmostEqual(np.linalg.norm(fields["displacement"], axis=1).max() / results["max_displacement"], 1)
        np.testing.assert_allclose(fields["reaction"].sum(axis=0), [-0.2, 0, 1], atol=1e-5)

    def check_edges(self, grid):
        """The edges are straight, so VTK must find each mid-edge node midway."""
        for c in range(grid.GetNumberOfCells()):
            cell = grid.GetCell(c)
            for e in range(cell.GetNumberOfEdges()):
                points = vtk_to_numpy(cell.GetEdge(e).GetPoints().GetData())
                np.testing.assert_allclose(points.mean(axis=0), points[:2].mean(axis=0), atol=1e-12)

    def check_colors(self, grid, fields):
        """Patches of one colour share no node."""
        owners = {}
        for c, (patch, color) in enumerate(zip(fields["partition"], fields["color"], strict=True)):
            cell = grid.GetCell(c)
            for a in range(cell.GetNumberOfPoints()):
                self.assertEqual(owners.setdefault((cell.GetPointId(a), color), patch), patch)
        self.assertGreater(fields["partition"].max(), 1)

    def test_frames_agree_with_the_time_series(self):
        report = valence("run", "tests/checkpoints/explicit.cfg", self.folder, "output.frames=6")
        with open(self.folder / "history.csv", newline="") as file:
            rows = [{name: float(value) for name, value in row.items()} for row in csv.DictReader(file)]
        frames = list(ElementTree.parse(self.folder / "result.pvd").iter("DataSet"))
        np.testing.assert_allclose([row["time"] for row in rows], np.linspace(0, 30, 13), atol=0.06)  # one step
        for frame, row in zip(frames, rows[2::2], strict=True):
            _, fields = read(self.folder / frame.get("file"))
            self.assertEqual(float(frame.get("timestep")), row["time"])
            self.assertAlmostEqual(fields["displacement"][-1, 2], row['probe.top, "far".uz'], places=12)
            self.assertAlmostEqual(fields["reaction"][:, 2].sum() / row["reaction.zmin.z"], 1, places=5)
        self.assertEqual(rows[-1]["strain_energy"], report["results"]["strain_energy"])

    def test_a_frame_is_the_result_of_a_run_that_ends_there(self):
        config, analysis = "tests/checkpoints/explicit.cfg", 'analysis={type="explicit";time_step=0.01;steps=%d;}'
        valence("run", config, self.folder / "long", analysis % 300)
        valence("run", config, self.folder / "short", analysis % 100)
        frame, result = read(self.folder / "long/frame_0001.vtu")[1], read(self.folder / "short/result.vtu")[1]
        for name, values in result.items():
            np.testing.assert_allclose(frame[name], values, rtol=1e-6, atol=1e-12, err_msg=name)

    def test_plastic_strain_and_modes_are_there(self):
        report = valence("run", "tests/checkpoints/nonlinear.cfg", self.folder)
        strains = read(self.folder / "result.vtu")[1]["plastic_strain"]
        self.assertEqual(strains.max(), report["results"]["max_plastic_strain"])
        valence("run", "tests/cases/modal-free-block.cfg", self.folder)
        self.assertIn("mode_7", read(self.folder / "result.vtu")[1])
        self.assertFalse((self.folder / "history.csv").exists())


unittest.main()
