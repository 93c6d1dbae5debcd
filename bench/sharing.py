"""Times whole CPU runs with the default threads and with one, on a quiet machine and beside busy programs."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tables import print_heading, print_row

ROOT = Path(__file__).parent.parent
MODELS = ("configs/bracket.cfg", "tests/cases/nonlinear-cantilever.cfg", "tests/cases/explicit-block-tet4.cfg")


def seconds_of(program: Path, model: str, *options: str) -> float:
    """The median of three runs."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            words = ["run", str(ROOT / model), "--backend", "cpu", "--quiet", "--output", folder, *options]
            start = time.perf_counter()
            subprocess.run([program, *words], check=True)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure(program: Path) -> None:
    cores = len(os.sched_getaffinity(0))
    print_heading("Model", "Busy programs", "Default threads, s", "One thread, s")
    for count in (0, max(1, cores // 2), cores):
        busy = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
        try:
            for model in MODELS:
                print_row(model, count, seconds_of(program, model), seconds_of(program, model, "--threads", "1"))
        finally:
            for process in busy:
                process.kill()
                process.wait()
