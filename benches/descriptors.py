"""The DFlow paper's two experiments, and the first again under other bins, normalisations and distances.

Usage: ./build.sh bench descriptors TASK...   (each TASK has one subfolder of images for each class)
Each cell is the balanced accuracy of DFlow / DField / concatenated histograms.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from probe import shells
from scipy.spatial.distance import cdist
from sklearn.metrics import euclidean_distances

DESCRIPTORS = ["dflow", "dfield", "concat"]
TASKS = list(map(Path, sys.argv[1:]))
ROOT = lambda vectors: np.sign(vectors) * np.sqrt(abs(vectors))
UNIT = lambda vectors: vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
DISTANCES = {
    "Euclidean": euclidean_distances,
    "square roots": lambda a, b: euclidean_distances(ROOT(a), ROOT(b)),
    "unit length": lambda a, b: euclidean_distances(UNIT(a), UNIT(b)),
    "city block": lambda a, b: cdist(a[:, b.any(0)], b[:, b.any(0)], "cityblock"),
}


def row(title: str, accuracy: Callable[[Path, str], float]) -> None:
    table = np.array([[100 * accuracy(task, descriptor) for descriptor in DESCRIPTORS] for task in TASKS])
    cells = [" / ".join(f"{value:.0f}" for value in cell) for cell in [*table, table.mean(0)]]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def published(kind: str, flags: str) -> Callable[[Path, str], float]:
    words = ["--method", "paper", *flags.split(), "--descriptor"]
    return lambda task, descriptor: shells.command("evaluate", kind, task, *words, descriptor)[1]["accuracy"]


def histograms(task: Path) -> tuple[np.ndarray, np.ndarray]:
    """Each image's five histograms of 16 bins, and its class."""
    files = sorted(task.glob("*/*"))
    channels = (shells.command("compare", file, file, "--bins", 16)[1]["channels"] for file in files)
    return np.array([[channel["a"] for channel in image] for image in channels]), np.array([file.parent.name for file in files])


def describe(pairs: np.ndarray, descriptor: str) -> np.ndarray:
    steps = np.arange(pairs.shape[-1])
    darker_first = np.argsort(pairs[:, :, 0] @ steps)
    a, b = np.take_along_axis(pairs, darker_first[..., None, None], 1).swapaxes(0, 1)
    ends_a, ends_b = a.cumsum(2)[..., None], b.cumsum(2)[..., None, :]
    flow = (np.minimum(ends_a, ends_b) - np.maximum(ends_a - a[..., None], ends_b - b[..., None, :])).clip(0)
    vectors = {"dflow": flow, "dfield": (flow * (steps - steps[:, None])).sum(3), "concat": np.hstack([a, b])}
    return vectors[descriptor].reshape(len(pairs), -1).astype(np.float32)


def nearest(images: np.ndarray, labels: np.ndarray, descriptor: str, distance: Callable) -> float:
    """Five folds split by image, with up to 1,000 training pairs and 200 test pairs of each answer."""
    random, right = np.random.default_rng(0), []

    def draw(members: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        pairs = random.permutation(members[np.transpose(np.triu_indices(len(members), 1))])
        same = labels[pairs[:, 0]] == labels[pairs[:, 1]]
        each = min(most, same.sum(), (~same).sum())
        return describe(images[np.vstack([pairs[same][:each], pairs[~same][:each]])], descriptor), np.repeat([1, 0], each)

    for fold in range(5):
        held_out = np.arange(len(images)) % 5 == fold
        (train, answers), (test, truth) = draw(np.flatnonzero(~held_out), 1000), draw(np.flatnonzero(held_out), 200)
        right.extend(answers[distance(test, train).argmin(1)] == truth)
    return float(np.mean(right))


print(f"| | {' | '.join(task.name for task in TASKS)} | mean |")
for kind in ["pairs", "images"]:
    for flags in ["--protocol folds", "--protocol leave-one-out", "--learner svm"]:
        row(f"{kind} `{flags}`", published(kind, flags))
for bins in [4, 8, 32]:
    row(f"pairs `--bins {bins}`", published("pairs", f"--bins {bins}"))
measured = {task: histograms(task) for task in TASKS}
for name, distance in DISTANCES.items():
    row(f"pairs in NumPy, {name}", lambda task, descriptor: nearest(*measured[task], descriptor, distance))
