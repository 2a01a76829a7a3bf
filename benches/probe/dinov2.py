"""DINOv2-small as an ONNX graph for one size of image."""

from pathlib import Path

import cv2
import numpy as np

from .graph import Graph

LAYERS, HEADS, WIDTH, PATCH, TRAINED_SIDE = 12, 6, 384, 14, 37


def export(weights_file: Path, width: int, height: int, stem: Path) -> dict[str, Path]:
    g = Graph(weights_file)
    # The positions are resized once, here, so that the peer does not pay for it.
    trained = g.weights["embeddings.position_embeddings"][0]
    grids = trained[1:].T.reshape(WIDTH, TRAINED_SIDE, TRAINED_SIDE)
    resized = [cv2.resize(grid, (width // PATCH, height // PATCH), interpolation=cv2.INTER_CUBIC).ravel() for grid in grids]
    x = g.op("Conv", "pixels", *g.parameters("embeddings.patch_embeddings.projection"), strides=[PATCH, PATCH])
    x = g.op("Concat", g.weights["embeddings.cls_token"], g.transpose(g.reshape(x, 1, WIDTH, -1), 0, 2, 1), axis=1)
    x = g.op("Add", x, np.vstack([trained[:1], np.transpose(resized)]))
    for layer in (f"encoder.layer.{index}" for index in range(LAYERS)):
        normal = g.normalised(x, f"{layer}.norm1")
        queries, keys, values = (g.linear(normal, f"{layer}.attention.attention.{part}") for part in ("query", "key", "value"))
        change = g.linear(g.attention(queries, keys, values, 1, HEADS, WIDTH), f"{layer}.attention.output.dense")
        x = g.op("Add", x, g.op("Mul", change, g.weights[f"{layer}.layer_scale1.lambda1"]))
        change = g.linear(g.op("Gelu", g.linear(g.normalised(x, f"{layer}.norm2"), f"{layer}.mlp.fc1")), f"{layer}.mlp.fc2")
        x = g.op("Add", x, g.op("Mul", change, g.weights[f"{layer}.layer_scale2.lambda1"]))
    return g.save({"pixels": [1, 3, height, width]}, [g.normalised(x, "layernorm")], stem)
