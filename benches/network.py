"""The forward pass on 600 patches against onnxruntime and onnxruntime-web, in f32 and int8.

Usage: ./build.sh bench network IMAGE...
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import probe
from probe import dinov2, graph

ROUNDS, SIZE = 3, (420, 280)
PUBLISHED = Path("target/dinov2-small.safetensors")
WEIGHTS = Path(os.environ.get("LIKENESS_MODEL", "target/release/dinov2-small.bin"))


def patches(session: graph.Session, pixels: np.ndarray) -> np.ndarray:
    return session(pixels)[0][0, 1:]


def mean_cosine(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.mean((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)))


probe.build()
images = list(map(Path, sys.argv[1:]))
with tempfile.TemporaryDirectory() as folder:
    image, raw = Path(folder, "image.png"), Path(folder, "pixels.bin")
    files = dinov2.export(PUBLISHED, *SIZE, Path(folder, "dinov2"))
    sessions = {kind: graph.Session(file) for kind, file in files.items()}
    for source in images:
        pixels = graph.prepare(source, SIZE, image)
        exact, ours = patches(sessions["f32"], pixels), probe.native("patches", image, WEIGHTS).result.reshape(-1, 384)
        rounded = mean_cosine(exact, patches(sessions["int8"], pixels))
        print(f"{source.name}: mean cosine to f32 {mean_cosine(exact, ours):.4f}; onnxruntime's int8 {rounded:.4f}")

    pixels.tofile(raw)
    rounds = []
    for _ in range(ROUNDS):
        native, wasm = probe.both("patches", image, WEIGHTS)
        peers = {kind: probe.timed(lambda: patches(session, pixels))[0] for kind, session in sessions.items()}
        web = {kind: probe.chromium("onnx", file, raw, code=graph.ONNXRUNTIME_WEB).seconds for kind, file in files.items()}
        rounds.append({"native": (native, peers), "Chromium": (wasm, web)})
    for place in rounds[0]:
        runs, times = zip(*(measured[place] for measured in rounds))
        probe.report(place, min(runs, key=lambda run: run.seconds), {kind: min(t[kind] for t in times) for kind in files})
