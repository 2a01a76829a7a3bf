"""DINOv2-small as an ONNX graph for one size of image, with the operators that PyTorch's exporter gives."""

from pathlib import Path

import cv2
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

LAYERS, HEADS, WIDTH, PATCH, TRAINED_SIDE = 12, 6, 384, 14, 37


def export(weights_file: Path, width: int, height: int, out: Path) -> None:
    weights, nodes, constants = load_file(weights_file), [], []
    columns, rows = width // PATCH, height // PATCH

    def op(kind: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        name = f"{kind}{len(nodes)}"
        names = [value if isinstance(value, str) else f"{name}.{place}" for place, value in enumerate(inputs)]
        constants.extend(numpy_helper.from_array(value, key) for key, value in zip(names, inputs) if key is not value)
        nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def linear(x: str, name: str) -> str:
        return op("Add", op("MatMul", x, weights[f"{name}.weight"].T), weights[f"{name}.bias"])

    def normalised(x: str, name: str) -> str:
        return op("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"], epsilon=1e-6)

    def attention(x: str, name: str) -> str:
        shape = np.array([1, 1 + rows * columns, HEADS, WIDTH // HEADS])
        heads = lambda part, *order: op("Transpose", op("Reshape", linear(x, f"{name}.attention.{part}"), shape), perm=order)
        scores = op("Mul", op("MatMul", heads("query", 0, 2, 1, 3), heads("key", 0, 2, 3, 1)), np.array(0.125, np.float32))
        mixed = op("Transpose", op("MatMul", op("Softmax", scores), heads("value", 0, 2, 1, 3)), perm=[0, 2, 1, 3])
        return linear(op("Reshape", mixed, np.array([*shape[:2], WIDTH])), f"{name}.output.dense")

    # The positions are resized once, here, so that the peer does not pay for it.
    trained = weights["embeddings.position_embeddings"][0]
    grids = trained[1:].T.reshape(WIDTH, TRAINED_SIDE, TRAINED_SIDE)
    resized = [cv2.resize(grid, (columns, rows), interpolation=cv2.INTER_CUBIC).ravel() for grid in grids]
    projection = (weights[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias"))
    x = op("Reshape", op("Conv", "pixels", *projection, strides=[PATCH, PATCH]), np.array([1, WIDTH, -1]))
    x = op("Concat", weights["embeddings.cls_token"], op("Transpose", x, perm=[0, 2, 1]), axis=1)
    x = op("Add", x, np.vstack([trained[:1], np.transpose(resized)]))
    for layer in (f"encoder.layer.{index}" for index in range(LAYERS)):
        change = attention(normalised(x, f"{layer}.norm1"), f"{layer}.attention")
        x = op("Add", x, op("Mul", change, weights[f"{layer}.layer_scale1.lambda1"]))
        change = linear(op("Gelu", linear(normalised(x, f"{layer}.norm2"), f"{layer}.mlp.fc1")), f"{layer}.mlp.fc2")
        x = op("Add", x, op("Mul", change, weights[f"{layer}.layer_scale2.lambda1"]))
    tokens = helper.make_tensor_value_info(normalised(x, "layernorm"), TensorProto.FLOAT, [1, 1 + rows * columns, WIDTH])
    pixels = helper.make_tensor_value_info("pixels", TensorProto.FLOAT, [1, 3, height, width])
    graph = helper.make_graph(nodes, "dinov2", [pixels], [tokens], constants)
    onnx.save(helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)]), out)
