"""Runs the built command and package, as users do."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from typing import Any

COMMAND = "target/release/likeness"
# A child's peak memory starts from its parent's, so a small fresh parent reports it.
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def command(*words: object) -> tuple[float, Any]:
    """The processor time from start to exit on one thread, and the result."""
    spent = lambda: sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    start = spent()
    output = subprocess.check_output([COMMAND, *map(str, words), "--json", "--threads", "1"])
    return spent() - start, json.loads(output)


def peak_megabytes(*words: object) -> float:
    """The command's peak memory, which cannot read lower than the 10 MB or so of a bare Python."""
    peak = int(subprocess.check_output([sys.executable, "-S", "-c", PEAK, COMMAND, *map(str, words), "--threads", "1"]))
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def package(call: str, *files: Path) -> dict[str, dict[str, float]]:
    """For Node and for Chromium: the best `seconds` of a call, and its `value`."""
    return json.loads(subprocess.check_output(["node", Path(__file__).with_name("package.js"), call, *files]))
