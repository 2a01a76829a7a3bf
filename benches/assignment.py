"""Assignment against SciPy and lap, on every round of real relaxations.

Usage: ./build.sh bench assignment EXAMPLE IMAGE...   (the middle of EXAMPLE is searched for)
"""

import sys
from pathlib import Path

import lap
import numpy as np
import probe
from scipy.optimize import linear_sum_assignment

probe.build()
example, *images = map(Path, sys.argv[1:])
for image in images:
    run = probe.native("assignment", image, example)
    rounds, rows, columns = run.result[:3].astype(int)
    matrices = run.result[3 : -rounds * rows].reshape(rounds, rows, columns).copy()
    choices = run.result[-rounds * rows :].reshape(rounds, rows).astype(int)
    scipy_seconds, optima = probe.timed(lambda: [linear_sum_assignment(matrix) for matrix in matrices], 3)
    lap_seconds, _ = probe.timed(lambda: [lap.lapjv(matrix, extend_cost=True) for matrix in matrices], 3)
    for matrix, chosen, optimum in zip(matrices, choices, optima):
        matched = np.flatnonzero(chosen >= 0)
        assert np.isclose(matrix[matched, chosen[matched]].sum(), matrix[optimum].sum(), rtol=1e-9)
    name = f"{image.name}, {rounds} rounds of {rows} x {columns}, {np.mean(matrices != 0):.0%} filled"
    probe.report(name, run, {"SciPy": scipy_seconds, "lap": lap_seconds})
