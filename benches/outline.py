"""SAM's encoder, and its decoder on one click, against onnxruntime and onnxruntime-web, in f32 and int8.

Usage: ./build.sh bench outline IMAGE SIDE...   Sides are multiples of 32, from 512 on.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import probe
from probe import graph, sam2

PUBLISHED = Path("target/sam2.1-hiera-tiny.safetensors")
WEIGHTS = Path(os.environ.get("LIKENESS_OUTLINE_MODEL", "target/release/sam2.1-hiera-tiny.bin"))


def mean_overlap(a: np.ndarray, b: np.ndarray) -> float:
    a, b = (logits.reshape(4, -1) > 0 for logits in (a, b))
    return float(np.mean((a & b).sum(1) / (a | b).sum(1)))


def compare(job: str, image: Path, files: dict[str, Path], inputs: list[np.ndarray]) -> np.ndarray:
    """Times a job of the probe beside its graphs, and gives its result."""
    raw = image.with_suffix(".bin")
    np.concatenate([values.ravel() for values in inputs]).tofile(raw)
    native, wasm = probe.both(job, image, WEIGHTS)
    sessions = {kind: graph.Session(file) for kind, file in files.items()}
    probe.report(f"  {job}, native", native, {kind: probe.timed(lambda: run(*inputs), 3)[0] for kind, run in sessions.items()})
    web = {kind: probe.chromium("onnx", file, raw, code=graph.ONNXRUNTIME_WEB).seconds for kind, file in files.items()}
    probe.report(f"  {job}, Chromium", wasm, web)
    return native.result


probe.build()
for side in map(int, sys.argv[2:]):
    print(f"{side} x {side}")
    with tempfile.TemporaryDirectory() as folder:
        image, click = Path(folder, "image.png"), np.full((1, 1, 2), side / 2, np.float32)
        pixels = graph.prepare(Path(sys.argv[1]), (side, side), image)
        encoders = sam2.export_encoder(PUBLISHED, side, Path(folder, "encoder"))
        decoders = sam2.export_decoder(PUBLISHED, side, Path(folder, "decoder"))
        features = {kind: graph.Session(file)(pixels) for kind, file in encoders.items()}
        masks = {kind: graph.Session(file)(*features[kind], click)[0] for kind, file in decoders.items()}
        compare("encode", image, encoders, [pixels])
        ours = compare("click", image, decoders, [*features["f32"], click])
        overlaps = [mean_overlap(masks["f32"], logits) for logits in (ours, masks["int8"])]
        print("  overlap with f32's masks {:.3f}; onnxruntime's int8 {:.3f}".format(*overlaps))
