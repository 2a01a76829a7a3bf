"""The DField of every half-disc in an image, against vectorised NumPy. Both start from the channels and edge points.

Usage: ./build.sh bench half_discs IMAGE...
"""

import os
import sys
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import probe

RADIUS, BINS = 7, 8


def fields(planes: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each pixel's shares of the bins are gathered for every disc, and one matrix product sums both halves."""
    dy, dx = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1].reshape(2, -1)
    dy, dx = (offsets[dx**2 + dy**2 <= RADIUS**2] for offsets in (dy, dx))
    steps = np.arange(BINS, dtype=np.float32)
    shares = np.maximum(0, 1 - abs(planes.reshape(5, -1).T[..., None] * (BINS - 1) - steps)).reshape(-1, 5 * BINS)
    x, y = centres[:, :2].T.astype(int)
    across = centres[:, 2:] @ np.float32([dx, dy])
    sides = np.stack([across < -0.5, across > 0.5], 1).astype(np.float32)
    halves = sides @ shares[(y[:, None] + dy) * planes.shape[2] + x[:, None] + dx] / sides.sum(2, keepdims=True)
    dark, light = halves.reshape(-1, 2, 5, BINS).swapaxes(0, 1)
    ends_dark, ends_light = dark.cumsum(2)[..., None], light.cumsum(2)[..., None, :]
    flow = np.minimum(ends_dark, ends_light) - np.maximum(ends_dark - dark[..., None], ends_light - light[..., None, :])
    return np.einsum("ncij,ij->nci", np.maximum(flow, 0), steps - steps[:, None])


probe.build()
for path in map(Path, sys.argv[1:]):
    native, wasm = probe.native("half-discs", path), probe.chromium("half-discs", path)
    count, height, width = native.result[:3].astype(int)
    centres, planes, ours = np.split(native.result[3:].astype(np.float32), [4 * count, 4 * count + 5 * height * width])
    assert np.array_equal(ours, wasm.result), "wasm and native differ"
    seconds, theirs = probe.timed(lambda: fields(planes.reshape(5, height, width), centres.reshape(-1, 4)))
    assert abs(theirs.ravel() - ours).mean() < 0.005, "the peer's fields differ by more than rounding"
    probe.report(f"{path.name}, {count} discs, native", native, {"NumPy": seconds})
    probe.report(f"{path.name}, {count} discs, Chromium", wasm, {"native NumPy": seconds})
