"""The forward pass on 600 patches against onnxruntime and onnxruntime-web, in f32 and int8.

Usage: ./build.sh bench network IMAGE...
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import probe
from onnxruntime.quantization import quantize_dynamic
from PIL import Image
from probe import dinov2

ROUNDS, SIZE = 3, (420, 280)
PUBLISHED = Path("target/dinov2-small.safetensors")
WEIGHTS = Path(os.environ.get("LIKENESS_MODEL", "target/release/dinov2-small.bin"))
ONNXRUNTIME_WEB = Path("target/peers/node_modules/onnxruntime-web/dist")


def open_session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def prepare(source: Path, target: Path) -> np.ndarray:
    """Saves the image at the network's size, and gives the peers' input."""
    image = Image.open(source).convert("RGB").resize(SIZE, Image.Resampling.BILINEAR)
    image.save(target)
    pixels = (np.asarray(image) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)


def patches(session: onnxruntime.InferenceSession, pixels: np.ndarray) -> np.ndarray:
    return session.run(None, {"pixels": pixels})[0][0, 1:]


def mean_cosine(a: np.ndarray, b: np.ndarray) -> float:
    return float(np.mean((a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)))


probe.build()
images = list(map(Path, sys.argv[1:]))
with tempfile.TemporaryDirectory() as folder:
    image, raw, exported, quantised = (Path(folder, name) for name in ("image.png", "pixels.bin", "f32.onnx", "int8.onnx"))
    dinov2.export(PUBLISHED, *SIZE, exported)
    quantize_dynamic(exported, quantised, op_types_to_quantize=["MatMul"])
    files = {"f32": exported, "int8": quantised}
    sessions = {kind: open_session(file) for kind, file in files.items()}
    for source in images:
        pixels = prepare(source, image)
        exact, ours = patches(sessions["f32"], pixels), probe.native("patches", image, WEIGHTS).result.reshape(-1, 384)
        rounded = mean_cosine(exact, patches(sessions["int8"], pixels))
        print(f"{source.name}: mean cosine to f32 {mean_cosine(exact, ours):.4f}; onnxruntime's int8 {rounded:.4f}")

    pixels.tofile(raw)
    rounds = []
    for _ in range(ROUNDS):
        native, wasm = probe.both("patches", image, WEIGHTS)
        peers = {kind: probe.timed(lambda: patches(session, pixels))[0] for kind, session in sessions.items()}
        web = {kind: probe.chromium("onnx", file, raw, code=ONNXRUNTIME_WEB).seconds for kind, file in files.items()}
        rounds.append({"native": (native, peers), "Chromium": (wasm, web)})
    for place in rounds[0]:
        runs, times = zip(*(measured[place] for measured in rounds))
        probe.report(place, min(runs, key=lambda run: run.seconds), {kind: min(t[kind] for t in times) for kind in files})
