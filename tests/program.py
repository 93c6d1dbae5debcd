"""Runs the program for the tests that need Python's tools."""

import json
import os
import subprocess
import sys

PROGRAM = os.environ.get("VALENCE", "build/valence")


def skip(missing):
    """A machine that is meant to have the tools sets VALENCE_REQUIRE_TOOLS."""
    print(f"{missing} is not installed")
    sys.exit(1 if os.environ.get("VALENCE_REQUIRE_TOOLS") else 77)


def valence(command, config, folder, *changes):
    words = [PROGRAM, command, config, "--json", "--quiet", "--backend", "cpu", "--output", folder]
    return json.loads(subprocess.check_output([*words, *(f"--set={change}" for change in changes)]))
