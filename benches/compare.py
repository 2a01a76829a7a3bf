"""Comparing two photos from their bytes, against Pillow, scikit-image and POT at the same working size.

Usage: ./build.sh bench compare A B [A B]...
"""

import io
import os
import sys
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import ot
from PIL import Image, ImageOps
from probe import build, native, shells, timed
from scipy.ndimage import uniform_filter
from skimage.color import rgb2lab
from skimage.filters.rank import entropy

WORKING_PIXELS, BINS = 512 * 384, 32
LIMITS = [(0, 100), (-110, 110), (-110, 110), (0, 5), (0, 32)]


def histograms(file: bytes) -> list[np.ndarray]:
    """The peer reads a large JPEG at a reduced size too, and is spared colour profiles and shared bins."""
    image = Image.open(io.BytesIO(file))
    scale = min(1, (WORKING_PIXELS / (image.width * image.height)) ** 0.5)
    image.thumbnail([round(side * scale) for side in image.size], Image.Resampling.BILINEAR, reducing_gap=3**0.5)
    pixels = np.asarray(ImageOps.exif_transpose(image).convert("RGB"), np.float32) / 255
    lightness, a, b = np.moveaxis(rgb2lab(pixels), 2, 0)
    busy = entropy((lightness * 0.32).clip(0, 31).astype(np.uint8), np.ones((7, 7), np.uint8))
    variance = uniform_filter(lightness**2, 3) - uniform_filter(lightness, 3) ** 2
    planes = [lightness, a, b, busy, np.sqrt(variance.clip(0))]
    places = [((plane - low) / (high - low)).clip(0, 1) * (BINS - 1) for plane, (low, high) in zip(planes, LIMITS)]
    return [np.bincount((place + 0.5).astype(int).ravel(), minlength=BINS) / place.size for place in places]


def peer(files: list[bytes]) -> float:
    centres = np.linspace(0, 1, BINS)
    plans = [ot.emd_1d(centres, centres, a, b, metric="cityblock") for a, b in zip(*map(histograms, files))]
    return float(np.mean([(plan * abs(centres[:, None] - centres)).sum() for plan in plans]))


build()
paths = list(map(Path, sys.argv[1:]))
for pair in zip(paths[::2], paths[1::2]):
    files = [path.read_bytes() for path in pair]
    seconds, distance = timed(lambda: peer(files), 10)
    ours, result = min((shells.command("compare", *pair) for _ in range(20)), key=lambda run: run[0])
    size = f"{result['a']['width']} x {result['a']['height']}"
    print(f"{pair[0].name} and {pair[1].name}, {size}: distance {result['distance']:.4f}, the peer's {distance:.4f}")
    print(f"  peer {seconds * 1e3:.0f} ms")
    library = native("compare", *pair)
    print(f"  library {library.seconds * 1e3:.1f} ms ({seconds / library.seconds:.1f}x), {library.megabytes:.0f} MB")
    print(f"  command {ours * 1e3:.1f} ms with its start ({seconds / ours:.1f}x), {shells.peak_megabytes('compare', *pair):.0f} MB")
    for place, run in shells.package("compare", *pair).items():
        assert run["value"] == result["distance"], f"{place} and the command differ"
        print(f"  {place} {run['seconds'] * 1e3:.1f} ms ({seconds / run['seconds']:.1f}x)", flush=True)
