"""What the exports of both networks share: building ONNX graphs, and running them."""

from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from PIL import Image
from safetensors.numpy import load_file

ONNXRUNTIME_WEB = Path("target/peers/node_modules/onnxruntime-web/dist")


class Graph:
    """Each method adds the operators that PyTorch's exporter would give, and returns its output's name."""

    def __init__(self, weights_file: Path) -> None:
        self.weights = load_file(weights_file)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        name = f"{kind}{len(self.nodes)}"
        names = [value if isinstance(value, str) else f"{name}.{place}" for place, value in enumerate(inputs)]
        self.constants.extend(numpy_helper.from_array(value, key) for key, value in zip(names, inputs) if key is not value)
        self.nodes.append(helper.make_node(kind, names, [name], **attributes))
        return name

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, np.array(shape))

    def transpose(self, x: str, *order: int) -> str:
        return self.op("Transpose", x, perm=order)

    def parameters(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, x: str, name: str) -> str:
        matrix, bias = self.parameters(name)
        return self.op("Add", self.op("MatMul", x, matrix.T), bias)

    def normalised(self, x: str, name: str, epsilon: float = 1e-6) -> str:
        return self.op("LayerNormalization", x, *self.parameters(name), epsilon=epsilon)

    def attention(self, queries: str, keys: str, values: str, batch: int, heads: int, width: int) -> str:
        split = lambda x, *order: self.transpose(self.reshape(x, batch, -1, heads, width // heads), *order)
        scaled = self.op("Mul", split(queries, 0, 2, 1, 3), np.array((width // heads) ** -0.5, np.float32))
        weights = self.op("Softmax", self.op("MatMul", scaled, split(keys, 0, 2, 3, 1)))
        mixed = self.op("MatMul", weights, split(values, 0, 2, 1, 3))
        return self.reshape(self.transpose(mixed, 0, 2, 1, 3), batch, -1, width)

    def save(self, inputs: dict[str, list[int]], outputs: list[str], stem: Path) -> dict[str, Path]:
        """Writes the graph in f32, and in int8 by dynamic quantisation of its matrix products."""
        described = lambda name, shape=None: helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
        ends = [described(*entry) for entry in inputs.items()], list(map(described, outputs))
        graph = helper.make_graph(self.nodes, stem.name, *ends, self.constants)
        files = {kind: stem.with_suffix(f".{kind}.onnx") for kind in ("f32", "int8")}
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 20)])
        onnx.save(onnx.shape_inference.infer_shapes(model), files["f32"])
        quantize_dynamic(files["f32"], files["int8"], op_types_to_quantize=["MatMul"])
        return files


class Session:
    """A graph in onnxruntime, on one thread."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options)

    def __call__(self, *inputs: np.ndarray) -> list[np.ndarray]:
        return self.session.run(None, {wanted.name: value for wanted, value in zip(self.session.get_inputs(), inputs)})


def prepare(source: Path, size: tuple[int, int], target: Path) -> np.ndarray:
    """Saves the image at the network's size, and gives the peers' input."""
    image = Image.open(source).convert("RGB").resize(size, Image.Resampling.BILINEAR)
    image.save(target)
    pixels = (np.asarray(image) / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)
