"""How much of the joint colour distance recolouring removes, by POT on Lab histograms of its own.

Usage: ./build.sh bench recolour FOLDER [SHEET.jpg]   (ten random pairs of its JPEGs; the sheet shows A, the result and B)
"""

import random
import sys
import tempfile
from pathlib import Path

import numpy as np
import ot
from PIL import Image
from probe import shells
from skimage.color import rgb2lab

CELL, PAIRS, WIDTH, HEIGHT = 4, 10, 320, 240
MEASURES = ["squared cost", "its root", "earth mover's distance"]


def histogram(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The mean colour and the share of each occupied cell."""
    colours = rgb2lab(np.asarray(Image.open(path).convert("RGB"))).reshape(-1, 3)
    keys = np.ravel_multi_index((colours / CELL + 64.5).astype(int).T, (128,) * 3)
    _, cells, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.transpose([np.bincount(cells, axis) / counts for axis in colours.T]), counts / counts.sum()


def distances(first: Path, second: Path) -> np.ndarray:
    (x, p), (y, q) = histogram(first), histogram(second)
    squared, plain = (ot.emd2(p, q, ot.dist(x, y, metric), numItermax=10**9) for metric in ("sqeuclidean", "euclidean"))
    return np.array([squared, squared**0.5, plain])


photos = random.Random(0).sample(sorted(Path(sys.argv[1]).rglob("*.jpg")), 2 * PAIRS)
sheet, removed = Image.new("RGB", (6 * WIDTH, PAIRS // 2 * HEIGHT)), []
with tempfile.TemporaryDirectory() as folder:
    for index, (a, b) in enumerate(zip(photos[::2], photos[1::2])):
        out = Path(folder, "out.png")
        seconds, _ = shells.command("recolour", a, b, "--out", out)
        before = distances(a, b)
        removed.append(100 * (1 - distances(out, b) / before))
        print(f"{a.name} to {b.name}, {before[1]:.1f} apart, {seconds:.2f} s: removed {removed[-1].round(1)}%", flush=True)
        for column, path in enumerate((a, out, b), start=index % 2 * 3):
            sheet.paste(Image.open(path).resize((WIDTH, HEIGHT)), (column * WIDTH, index // 2 * HEIGHT))
for measure, shares in zip(MEASURES, np.transpose(removed)):
    print(f"{measure}: mean {shares.mean():.1f}%, least {shares.min():.1f}%")
for target in sys.argv[2:]:
    sheet.save(target)
