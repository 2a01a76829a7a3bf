"""SAM 2.1 tiny as two ONNX graphs for one size of image: the encoder, and the decoder for one click."""

from pathlib import Path

import cv2
import numpy as np

from .graph import Graph

HEAD, WIDTH = 96, 256
# Each block's window, stage by stage; 0 is the whole image.
STAGES = [[8], [8, 4], [4, 14, 0, 14, 0, 14, 0], [14, 7]]


def pooled(g: Graph, x: str) -> str:
    return g.transpose(g.op("MaxPool", g.transpose(x, 0, 3, 1, 2), kernel_shape=[2, 2], strides=[2, 2]), 0, 2, 3, 1)


def block(g: Graph, x: str, name: str, side: int, width: int, window: int, pools: bool) -> str:
    count, shrink = -(-side // window), 1 + pools
    normal, padding = g.normalised(x, f"{name}.layer_norm1"), count * window - side
    if pools:
        x = pooled(g, g.linear(normal, f"{name}.proj"))
    if padding:
        normal = g.op("Pad", normal, np.array([0, 0, 0, 0, 0, padding, padding, 0]))
    windows = g.transpose(g.reshape(normal, count, window, count, window, -1), 0, 2, 1, 3, 4)
    joint = g.linear(g.reshape(windows, count**2, window, window, -1), f"{name}.attn.qkv")
    queries, keys, values = (g.op("Slice", joint, *np.array([[i * width], [(i + 1) * width], [3]])) for i in range(3))
    attended = g.attention(pooled(g, queries) if pools else queries, keys, values, count**2, width // HEAD, width)
    windows = g.reshape(g.linear(attended, f"{name}.attn.proj"), count, count, window // shrink, window // shrink, width)
    change = g.reshape(g.transpose(windows, 0, 2, 1, 3, 4), 1, count * window // shrink, -1, width)
    if padding:
        change = g.op("Slice", change, *np.array([[0, 0], [side // shrink] * 2, [1, 2]]))
    x = g.op("Add", x, change)
    hidden = g.op("Gelu", g.linear(g.normalised(x, f"{name}.layer_norm2"), f"{name}.mlp.proj_in"))
    return g.op("Add", x, g.linear(hidden, f"{name}.mlp.proj_out"))


def export_encoder(weights_file: Path, pixels: int, stem: Path) -> dict[str, Path]:
    g, side, trunk = Graph(weights_file), pixels // 4, "vision_encoder.backbone"
    stretched = [cv2.resize(grid, (side, side), interpolation=cv2.INTER_CUBIC) for grid in g.weights[f"{trunk}.pos_embed"][0]]
    positions = np.array(stretched) + np.tile(g.weights[f"{trunk}.pos_embed_window"], (side // 8, side // 8))
    x = g.op("Conv", "pixels", *g.parameters(f"{trunk}.patch_embed.projection"), strides=[4, 4], pads=[3] * 4)
    x, levels, index = g.transpose(g.op("Add", x, positions), 0, 2, 3, 1), [], 0
    for stage, windows in enumerate(STAGES):
        for place, window in enumerate(windows):
            pools = stage > 0 and place == 0
            x = block(g, x, f"{trunk}.blocks.{index}", side, HEAD << stage, window or side, pools)
            side, index = side // (1 + pools), index + 1
        levels.append(g.op("Conv", g.transpose(x, 0, 3, 1, 2), *g.parameters(f"vision_encoder.neck.convs.{3 - stage}")))
    coarse = g.op("Add", levels[2], g.op("Resize", levels[3], "", np.float32([1, 1, 2, 2]), mode="nearest"))
    constant = g.weights["no_memory_embedding"] + g.weights["prompt_encoder.no_mask_embed.weight"]
    finer = [g.op("Conv", levels[i], *g.parameters(f"mask_decoder.conv_s{i}")) for i in (1, 0)]
    return g.save({"pixels": [1, 3, pixels, pixels]}, [g.op("Add", coarse, constant.reshape(-1, 1, 1)), *finer], stem)


def export_decoder(weights_file: Path, pixels: int, stem: Path) -> dict[str, Path]:
    g, side = Graph(weights_file), pixels // 16
    frequencies = np.float32(2 * np.pi) * g.weights["prompt_encoder.shared_embedding.positional_embedding"]
    centres = (np.mgrid[:side, :side][::-1].reshape(2, -1).T + 0.5) / side
    phases = (2 * centres - 1).astype(np.float32) @ frequencies
    positions = np.hstack([np.sin(phases), np.cos(phases)])
    scaled = g.op("Add", g.op("Mul", "click", np.array(2 / pixels, np.float32)), np.array(1 / pixels - 1, np.float32))
    phase = g.op("MatMul", scaled, frequencies)
    click = g.op("Add", g.op("Concat", g.op("Sin", phase), g.op("Cos", phase), axis=2), g.weights["prompt_encoder.point_embed.weight"][1])
    learned = np.vstack([g.weights[f"mask_decoder.{name}.weight"] for name in ("obj_score_token", "iou_token", "mask_tokens")])
    prompt = g.op("Concat", learned[None], click, g.weights["prompt_encoder.not_a_point_embed.weight"][None], axis=1)

    def attend(name: str, *inputs: str) -> str:
        queries, keys, values = (g.linear(x, f"{name}.{part}_proj") for x, part in zip(inputs, "qkv"))
        return g.linear(g.attention(queries, keys, values, 1, 8, len(g.weights[f"{name}.q_proj.bias"])), f"{name}.o_proj")

    def head(name: str, token: int) -> str:
        x = g.op("Relu", g.linear(g.op("Gather", tokens, np.array([token]), axis=1), f"mask_decoder.{name}.proj_in"))
        return g.linear(g.op("Relu", g.linear(x, f"mask_decoder.{name}.layers.0")), f"mask_decoder.{name}.proj_out")

    def doubled(x: str, index: int, finer: str) -> str:
        return g.op("Add", g.op("ConvTranspose", x, *g.parameters(f"mask_decoder.upscale_conv{index}"), strides=[2, 2]), finer)

    add = lambda a, b: g.op("Add", a, b)
    tokens, cells, trunk = prompt, g.transpose(g.reshape("coarse", 1, WIDTH, -1), 0, 2, 1), "mask_decoder.transformer"
    for layer in range(2):
        name = f"{trunk}.layers.{layer}"
        norm = lambda x, index: g.normalised(x, f"{name}.layer_norm{index}", 1e-5)
        placed, placed_cells = add(tokens, prompt) if layer else tokens, add(cells, positions)
        among = attend(f"{name}.self_attn", placed, placed, tokens)
        tokens = norm(add(tokens, among) if layer else among, 1)
        tokens = norm(add(tokens, attend(f"{name}.cross_attn_token_to_image", add(tokens, prompt), placed_cells, cells)), 2)
        tokens = norm(add(tokens, g.linear(g.op("Relu", g.linear(tokens, f"{name}.mlp.proj_in")), f"{name}.mlp.proj_out")), 3)
        cells = norm(add(cells, attend(f"{name}.cross_attn_image_to_token", placed_cells, add(tokens, prompt), tokens)), 4)
    tokens = add(tokens, attend(f"{trunk}.final_attn_token_to_image", add(tokens, prompt), add(cells, positions), cells))
    tokens = g.normalised(tokens, f"{trunk}.layer_norm_final_attn", 1e-5)

    x = doubled(g.reshape(g.transpose(cells, 0, 2, 1), 1, WIDTH, side, side), 1, "middle")
    x = g.transpose(g.normalised(g.transpose(x, 0, 2, 3, 1), "mask_decoder.upscale_layer_norm"), 0, 3, 1, 2)
    fine = g.reshape(g.op("Gelu", doubled(g.op("Gelu", x), 2, "fine")), 1, 32, -1)
    factors = g.op("Concat", *(head(f"output_hypernetworks_mlps.{mask}", 2 + mask) for mask in range(4)), axis=1)
    shapes = {"coarse": [1, WIDTH, side, side], "middle": [1, 64, 2 * side, 2 * side], "fine": [1, 32, 4 * side, 4 * side]}
    outputs = [g.op("MatMul", factors, fine), g.op("Sigmoid", head("iou_prediction_head", 1))]
    return g.save(shapes | {"click": [1, 1, 2]}, outputs, stem)
