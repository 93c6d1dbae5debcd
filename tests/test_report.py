"""report.html in headless Chromium."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from urllib.parse import unquote

from program import skip, valence

CHROMIUM = shutil.which("chromium") or skip("Chromium")


class Report(unittest.TestCase):
    def show(self, command, config, *changes):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        report = valence(command, config, folder, *changes)
        page = folder / "report.html"
        self.assertLess(page.stat().st_size, 6e6)
        page.write_text(f"{page.read_text()}<script>{Path('tests/probe.js').read_text()}</script>")
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
        options += ["--host-resolver-rules=MAP * ~NOTFOUND", "--virtual-time-budget=5000", f"--user-data-dir={folder}"]
        done = subprocess.run([CHROMIUM, *options, page.as_uri()], capture_output=True, text=True, timeout=120)
        seen = json.loads(unquote(done.stdout.split("SEEN")[1]))
        self.assertIn("Mesh", seen["headings"], "the page's script did not reach its end")
        self.assertEqual((seen["fetched"], seen["injected"]), (0, False))
        for view in seen["views"].values():
            self.assertGreater(view["covered"], 0.02)
        return report, seen

    def test_a_run_can_be_turned_recolored_and_played_and_keeps_names_as_text(self):
        name = "</script><img src=x><!-- é"
        _, seen = self.show(
            "run", "tests/checkpoints/explicit.cfg", f'output.probes[0].name="{name}"', "loads[0].on=zmin"
        )
        self.assertEqual(len({view["digest"] for view in seen["views"].values()}), 4)
        self.assertEqual(seen["views"]["first"]["label"], "Time 30")
        self.assertLessEqual({"Energy", "Reactions", "Force on obstacles", "Probes"}, set(seen["headings"]))
        self.assertIn(f"probe.{name}.uz", seen["text"])
        self.assertIn("this load moves nothing", seen["text"])

    def test_the_legend_of_a_large_model_reaches_its_peak(self):
        changes = ("mesh.box.cells=[200,200,1]", 'analysis={type="explicit";steps=40;}', "output.frames=40")
        report, seen = self.show("run", "tests/checkpoints/implicit.cfg", *changes)
        self.assertIn("thinned", seen["text"])
        self.assertGreater(float(seen["views"]["first"]["legend"][-1]), 0.99 * report["results"]["max_von_mises"])

    def test_modes_have_a_slider_and_a_convergence_plot(self):
        _, seen = self.show("run", "tests/cases/modal-bracket.cfg")
        self.assertRegex(seen["views"]["moved"]["label"], "^Mode 2, frequency")
        self.assertLessEqual({"Modes", "Convergence"}, set(seen["headings"]))

    def test_each_load_step_has_its_tables_and_its_pictures(self):
        _, seen = self.show("run", "tests/checkpoints/steps.cfg", 'load_steps[0].name="<img src=x>"')
        self.assertEqual(seen["views"]["first"]["label"], "tap: Time 2.3")
        self.assertEqual(seen["views"]["moved"]["label"], "<img src=x>: Time 1")
        self.assertLessEqual({"<img src=x>: Results", "modes: Modes", "lift: Forces"}, set(seen["headings"]))

    def test_without_fields_there_is_no_surface(self):
        _, seen = self.show("run", "tests/checkpoints/nonlinear.cfg", "output.fields=false")
        self.assertEqual(seen["views"], {})
        self.assertIn("Convergence", seen["headings"])

    def test_a_comparison_shows_its_chart_and_its_patches(self):
        _, seen = self.show(
            "compare", "tests/checkpoints/implicit.cfg", "mesh.box.cells=[8,8,8]", "assembly.patch_size=20"
        )
        self.assertNotEqual(seen["views"]["turned"]["digest"], seen["views"]["recolored"]["digest"])
        self.assertLessEqual({"Million elements a second", "Partitioners"}, set(seen["headings"]))

    def test_a_sweep_draws_its_chart_above_its_table(self):
        _, seen = self.show("sweep", "tests/checkpoints/implicit.cfg", "mesh.box.cells=[4,4,4]")
        self.assertEqual(seen["headings"].count("Million elements a second"), 2)


unittest.main()
