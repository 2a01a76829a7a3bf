"""Exact transport against POT, through the command and through the package in Node and Chromium.

Usage: ./build.sh bench transport PROBLEM.json...
       ./build.sh bench transport PHOTO PHOTO BINS...   (colour histograms of about that many bins, both metrics)
       ./build.sh bench transport awkward   (2,000 points a side, with heavy tails, outliers or 384 dimensions)
"""

import json
import math
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import ot
from PIL import Image
from probe import shells, timed
from skimage.color import rgb2lab

# POT needs about 40 bytes for each pair of bins.
MOST_PAIRS_FOR_POT = 3e7
LEAST_BINS_IN_MEAN = 400


def histogram(photo: str, bins: int) -> dict[str, Any]:
    """On the Lab grid whose occupied cells come nearest to `bins`."""
    colours = rgb2lab(np.asarray(Image.open(photo).convert("RGB"))).reshape(-1, 3)
    fine, coarse = 0.25, 32.0
    for _ in range(10):
        cell = math.sqrt(fine * coarse)
        keys = np.ravel_multi_index((colours / cell + 512).astype(int).T, (1024,) * 3)
        occupied, counts = np.unique(keys, return_counts=True)
        fine, coarse = (cell, coarse) if len(occupied) > bins else (fine, cell)
    centres = (np.transpose(np.unravel_index(occupied, (1024,) * 3)) - 511.5) * cell
    return {"points": centres.round(3).tolist(), "mass": counts.tolist()}


def awkward(bins: int = 2000) -> dict[str, list[np.ndarray]]:
    random, shape = np.random.default_rng(1), (2, bins, 3)
    outliers = random.normal(size=shape)
    outliers[0, :3] *= 1e5
    return {
        "cauchy": list(random.standard_cauchy(shape)),
        "outliers": list(outliers),
        "log-normal": list(random.lognormal(0, 3, shape)),
        "384-dimensions": list(random.normal(size=(2, bins, 384))),
    }


def problems(arguments: list[str], folder: str) -> Iterator[Path]:
    if arguments[0].endswith(".json"):
        yield from map(Path, arguments)
        return
    for name, clouds in (awkward() if arguments == ["awkward"] else {}).items():
        masses = np.random.default_rng(2).uniform(0.1, 1.1, (2, len(clouds[0])))
        source, target = ({"points": p.tolist(), "mass": m.tolist()} for p, m in zip(clouds, masses))
        path = Path(folder, f"{name}.json")
        path.write_text(json.dumps({"source": source, "target": target, "metric": "sqeuclidean"}))
        yield path
    for bins in arguments[2:]:
        source, target = (histogram(photo, int(bins)) for photo in arguments[:2])
        for metric in ("euclidean", "sqeuclidean"):
            path = Path(folder, f"{bins}-{metric}.json")
            path.write_text(json.dumps({"source": source, "target": target, "metric": metric}))
            yield path


def pot(problem: Any) -> tuple[float, float]:
    """Its best time from arrays to the plan, and its cost."""
    p, q = (np.array(problem[side]["mass"], float) for side in ("source", "target"))
    x, y = (np.array(problem[side].get("points", []), float) for side in ("source", "target"))
    given = np.array(problem.get("cost", []), float)

    def solve() -> tuple[np.ndarray, np.ndarray]:
        costs = given if given.size else ot.dist(x, y, problem["metric"])
        return ot.emd(p / p.sum(), q / q.sum(), costs, numItermax=10**9), costs

    seconds, (plan, costs) = timed(solve, 2 if len(p) * len(q) > 2e6 else 8)
    return seconds, float((plan * costs).sum())


ratios = defaultdict(list)
with tempfile.TemporaryDirectory() as folder:
    for path in problems(sys.argv[1:], folder):
        problem = json.loads(path.read_text())
        rows, columns = (len(problem[side]["mass"]) for side in ("source", "target"))
        small = rows * columns <= MOST_PAIRS_FOR_POT
        runs = [shells.command("transport", path)[1] for _ in range(8 if small else 1)]
        places = {"command": {"seconds": min(run["seconds"] for run in runs), "value": runs[0]["cost"]}}
        places |= shells.package("transport", path)
        line = f"{path.stem}, {rows} x {columns}, {shells.peak_megabytes('transport', path):.0f} MB"
        line += f" ({places['Node']['megabytes']:.0f} MB in Node):"
        seconds, cost = pot(problem) if small else (math.nan, runs[0]["cost"])
        for place, run in places.items():
            assert math.isclose(run["value"], cost, rel_tol=1e-7), f"{place} is not optimal on {path}"
            line += f" {place} {run['seconds'] * 1e3:.2f} ms" + (f" ({seconds / run['seconds']:.1f}x)," if small else ",")
            if small and max(rows, columns) >= LEAST_BINS_IN_MEAN:
                ratios[place].append(seconds / run["seconds"])
        print(line, f"POT {seconds * 1e3:.1f} ms" if small else "too large for POT", flush=True)
for place, values in ratios.items():
    print(f"{place}, from {LEAST_BINS_IN_MEAN} bins: geometric mean {geometric_mean(values):.1f}x POT, least {min(values):.1f}x")
