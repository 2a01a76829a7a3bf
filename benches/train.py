"""Training `classic`, against scikit-image and scikit-learn, and then on ten times the images.

Usage: ./build.sh bench train FOLDER   (one subfolder of images for each class)
"""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from PIL import Image
from probe import shells, timed
from scipy.ndimage import laplace, sobel, uniform_filter
from skimage.color import rgb2lab
from skimage.feature import local_binary_pattern
from skimage.filters.rank import entropy
from skimage.transform import downscale_local_mean
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifierCV
from sklearn.preprocessing import scale

warnings.filterwarnings("ignore", "Applying `local_binary_pattern`")


def roots(bins: np.ndarray, count: int, weights: np.ndarray | None = None) -> np.ndarray:
    counts = np.bincount(bins.astype(int).clip(0, count - 1).ravel(), weights, count)
    return np.sqrt(counts / max(counts.sum(), 1e-9))


def texture(lab: np.ndarray) -> list[np.ndarray]:
    lightness = lab[0]
    across, down, bend = abs(sobel(lightness, 1)) / 4, abs(sobel(lightness, 0)) / 4, laplace(lightness)
    length = np.hypot(across, down)
    direction, strength = (6.99 * across / (across + down + 0.02)).astype(int), length / (length + 8)
    band = np.arange(len(lightness))[:, None] * 4 // len(lightness)
    slopes = [across, down, abs(sobel(lab[1])), abs(sobel(lab[2])), bend.clip(0), (-bend).clip(0)]
    measures = np.reshape([*lab, *np.sqrt(slopes)], (9, -1))
    return [
        roots(local_binary_pattern(lightness, 8, 1, "nri_uniform"), 59),
        roots((5 * strength).astype(int) * 7 + direction, 35),
        roots(band * 7 + direction, 28, strength.ravel()),
        np.append(measures.mean(1), np.cov(measures)[np.triu_indices(9)]),
    ]


def statistics(path: Path) -> np.ndarray:
    """The peer is spared shared bins, the rings, the patterns' contrasts and one of the ten moments."""
    image = Image.open(path).convert("RGB")
    size = [round(side * 224 / (image.width * image.height) ** 0.5) for side in image.size]
    pyramid = [np.moveaxis(rgb2lab(np.asarray(image.resize(size, Image.Resampling.BILINEAR), np.float32) / 255), 2, 0)]
    for _ in range(3):
        pyramid.append(downscale_local_mean(pyramid[-1], (1, 2, 2)))
    lightness, a, b = pyramid[0]
    busy = entropy((lightness * 0.32).clip(0, 31).astype(np.uint8), np.ones((7, 7), np.uint8))
    contrast = np.sqrt((uniform_filter(lightness**2, 3) - uniform_filter(lightness, 3) ** 2).clip(0))
    groups = [roots(plane, 32) for plane in (lightness * 0.32, a / 7 + 16, b / 7 + 16, busy * 6.4, contrast)]
    tints = (4.5 + 4.5 * pyramid[1][1:] / (abs(pyramid[1][1:]) + 20)).astype(int)
    groups.append(roots(((pyramid[1][0] / 25).astype(int) * 9 + tints[0]) * 9 + tints[1], 324))
    groups += [roots(local_binary_pattern(plane, 8, 1, "uniform"), 10) for lab in pyramid[1:3] for plane in lab[1:]]
    return np.concatenate(groups + [group for lab in pyramid for group in texture(lab)])


def peer(files: list[Path]) -> RidgeClassifierCV:
    features, labels = scale([statistics(file) for file in files]), [file.parent.name for file in files]
    kernels = (Nystroem(gamma=gamma / 2 / features.shape[1], n_components=min(768, len(files))) for gamma in (0.25, 1))
    ridge = lambda: RidgeClassifierCV([0.01, 0.03, 0.1, 0.3], class_weight="balanced")
    return max((ridge().fit(kernel.fit_transform(features), labels) for kernel in kernels), key=lambda fit: fit.best_score_)


def measure(folder: Path, scratch: Path, runs: int) -> dict[str, tuple[float, float]]:
    """The least processor time of some runs, and the peak memory."""
    words = ["train", "images", folder, "--method", "classic", "--out", scratch / "model"]
    script = Path(__file__).parent / "probe/train.js"
    wasm = min((json.loads(subprocess.check_output(["node", script, folder])) for _ in range(runs)), key=lambda run: run["seconds"])
    native = min(shells.command(*words)[0] for _ in range(runs)), shells.peak_megabytes(*words)
    return {"command": native, "wasm in Node": (wasm["seconds"], wasm["megabytes"])}


folder = Path(sys.argv[1])
files = sorted(folder.glob("*/*"))
with tempfile.TemporaryDirectory() as name:
    scratch, (theirs, _) = Path(name), timed(lambda: peer(files), 1)
    print(f"{len(files)} images: peer {theirs:.2f} s")
    small = measure(folder, scratch, 2)
    for place, (seconds, megabytes) in small.items():
        print(f"  {place} {seconds:.2f} s ({theirs / seconds:.1f}x), {megabytes:.0f} MB", flush=True)
    # Copies would be left out, so each is turned a little further.
    for file in files:
        (scratch / "many" / file.parent.name).mkdir(parents=True, exist_ok=True)
        for turn in range(10):
            Image.open(file).convert("RGB").rotate(turn).save(scratch / "many" / file.parent.name / f"{turn}-{file.stem}.jpg", quality=90)
    print(f"{10 * len(files)} images")
    for place, (seconds, megabytes) in measure(scratch / "many", scratch, 1).items():
        print(f"  {place} {seconds:.2f} s ({seconds / small[place][0]:.1f} times as long), {megabytes:.0f} MB")
