"""Builds the probe, and times its jobs natively and in Chromium. Each time is the least CPU time of ten runs."""

import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

TARGET = Path(os.environ.get("CARGO_TARGET_DIR", "target"))
WASM = "wasm32-unknown-unknown"
GLUE = TARGET / "probe"
T = TypeVar("T")


@dataclass
class Run:
    seconds: float
    megabytes: float
    result: np.ndarray


def build() -> None:
    cargo = ["cargo", "build", "--quiet", "--release", "--no-default-features", "--example", "probe"]
    module = GLUE / "probe_bg.wasm"
    subprocess.run(cargo, check=True)
    subprocess.run([*cargo, "--target", WASM], check=True)
    subprocess.run(["wasm-bindgen", "--target", "web", "--out-dir", GLUE, TARGET / WASM / "release/examples/probe.wasm"], check=True)
    if os.environ.get("LIKENESS_QUICK", "0") == "0":
        subprocess.run(["wasm-opt", *os.environ["WASM_OPT_FLAGS"].split(), module, "-o", module], check=True)


def native(job: str, *files: Path) -> Run:
    numbers = np.frombuffer(subprocess.check_output([TARGET / "release/examples/probe", job, *files]))
    return Run(numbers[0], numbers[1] / 1e6, numbers[2:])


def chromium(job: str, *files: Path, code: Path = GLUE) -> Run:
    numbers = np.frombuffer(subprocess.check_output(["node", Path(__file__).with_name("chromium.js"), code, job, *files]))
    return Run(numbers[0], numbers[1] / 1e6, numbers[2:])


def both(job: str, *files: Path) -> tuple[Run, Run]:
    """Natively and in Chromium, which must agree to the bit."""
    runs = native(job, *files), chromium(job, *files)
    assert np.array_equal(runs[0].result, runs[1].result), f"wasm and native differ on {files[0]}"
    return runs


def timed(work: Callable[[], T], repeats: int = 10) -> tuple[float, T]:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def report(name: str, run: Run, peers: dict[str, float]) -> None:
    ratios = ", ".join(f"{seconds / run.seconds:.1f}x {peer} ({seconds * 1e3:.1f} ms)" for peer, seconds in peers.items())
    print(f"{name}: {run.seconds * 1e3:.1f} ms, {run.megabytes:.0f} MB; {ratios}", flush=True)
