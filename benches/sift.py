"""SIFT against OpenCV's: speed, and correct matches under known homographies.

Usage: ./build.sh bench sift IMAGE...
Matches are counted for the img1.png of an Oxford affine sequence, which has H1to2p and so on beside it.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import probe

BUDGET = 2000
Features = tuple[np.ndarray, np.ndarray]


def ours(run: probe.Run) -> Features:
    rows = run.result.reshape(-1, 34)
    return rows[:, :2] - 0.5, rows[:, 2:].astype("<u4").view(np.uint8).astype(np.float32)


def opencv(path: Path, repeats: int = 1) -> tuple[float, Features]:
    image, sift = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), cv2.SIFT_create(BUDGET)
    seconds, (keypoints, descriptors) = probe.timed(lambda: sift.detectAndCompute(image, None), repeats)
    return seconds, (np.array([keypoint.pt for keypoint in keypoints]), descriptors)


def correct_matches(a: Features, b: Features, homography: np.ndarray) -> int:
    """Those that pass the ratio test at 0.8, and land within 3 pixels."""
    expected = cv2.perspectiveTransform(a[0][None], homography)[0]
    distinct = [m for m, n in cv2.BFMatcher().knnMatch(a[1], b[1], k=2) if m.distance < 0.8 * n.distance]
    return sum(np.linalg.norm(expected[m.queryIdx] - b[0][m.trainIdx]) < 3 for m in distinct)


cv2.setNumThreads(1)
probe.build()
for first in map(Path, sys.argv[1:]):
    name, (native, wasm), (seconds, theirs) = Path(*first.parts[-2:]), probe.both("sift", first), opencv(first, 10)
    probe.report(f"{name}, native", native, {"OpenCV": seconds})
    probe.report(f"{name}, Chromium", wasm, {"native OpenCV": seconds})
    for truth in sorted(first.parent.glob("H1to?p")):
        other, homography = first.with_name(f"img{truth.name[4]}.png"), np.loadtxt(truth)
        count = correct_matches(ours(native), ours(probe.native("sift", other)), homography)
        print(f"  to {other.name}: {count} correct matches; OpenCV {correct_matches(theirs, opencv(other)[1], homography)}")
