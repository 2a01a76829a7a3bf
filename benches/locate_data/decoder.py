"""The dense detector's decoder in PyTorch, and its training. `src/locate/proposals/dense/decoder.rs` runs it."""

import random
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

COLOURS, TEMPLATES, PATCHES, CONTEXT, PROJECTED, DIMENSIONS = 8, 4, 9, 5, 6, 384
# The sizes, in patches, that a level answers for. Smaller objects are left to a finer one.
LEAST, MOST = 0.85, 7.5
CROP = 18


@dataclass
class Window:
    group: str
    learned: bool
    header: dict[str, Any]
    colours: np.ndarray
    templates: np.ndarray
    patches: np.ndarray
    descriptors: np.ndarray
    # In patches from the window's corner.
    boxes: np.ndarray


def window(group: str, learned: bool, header: dict[str, Any], data: bytes, boxes: list[list[float]]) -> Window:
    rows, columns, (x0, y0, x1, y1) = header["rows"], header["columns"], header["region"]
    shapes = [(4 * rows, 4 * columns, COLOURS), (2 * rows, 2 * columns, TEMPLATES), (rows, columns, PATCHES), (rows, columns, DIMENSIONS)]
    parts = np.split(np.frombuffer(data, np.int8), np.cumsum([np.prod(shape) for shape in shapes[:-1]]))
    own = (np.reshape(boxes, (-1, 4)) - [x0, y0, x0, y0]) * np.tile([columns / (x1 - x0), rows / (y1 - y0)], 2)
    return Window(group, learned, header, *(part.reshape(shape).copy() for part, shape in zip(parts, shapes)), own.astype(np.float32))


def layer(inputs: int, outputs: int, side: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    padding = (dilation * (side - 1) + 1 - stride) // 2
    return nn.Sequential(nn.Conv2d(inputs, outputs, side, stride, padding, dilation, bias=False), nn.BatchNorm2d(outputs))


class Decoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # For each method: two vectors that turn with the image, and two numbers.
        self.projection = nn.Parameter(0.3 * torch.randn(2, DIMENSIONS, PROJECTED))
        coarse = PATCHES + PROJECTED + CONTEXT
        self.layers = nn.ModuleList([
            layer(COLOURS, 28, 4, 2), layer(32, 32), layer(32, 44, 2, 2), layer(44 + coarse, 64),
            layer(64, 64, dilation=2), layer(64, 64), layer(64, 32, 1), layer(32, 32), layer(32, 32),
        ])  # fmt: skip
        self.last = nn.Conv2d(32, 5, 1)
        self.last.bias.data = torch.tensor([-4.0, 0.3, 0.3, 0.3, 0.3])

    def forward(self, colours: Tensor, templates: Tensor, coarse: Tensor) -> Tensor:
        """For each half patch: the log odds of an object's middle, and the logs of the distances to its sides."""
        first, mix, down, join, wide, deep, up, merge, refine = self.layers
        fine = F.relu(first(colours))
        fine = F.relu(mix(torch.cat([fine, templates.to(fine.dtype)], 1)))
        x = F.relu(join(torch.cat([F.relu(down(fine)), coarse.to(fine.dtype)], 1)))
        x = F.relu(x + wide(x))
        x = F.relu(x + deep(x))
        x = F.relu(merge(F.relu(fine + F.interpolate(up(x), scale_factor=2))))
        return self.last(F.relu(x + refine(x))).float()

    def inputs(self, crops: list[dict[str, np.ndarray]], learned: bool) -> list[Tensor]:
        def stacked(name: str) -> Tensor:
            return torch.from_numpy(np.stack([crop[name] for crop in crops])).float()

        descriptors = stacked("descriptors")
        projected = descriptors @ self.projection[int(learned)] / descriptors.norm(dim=3, keepdim=True).clamp(min=1)
        projected = projected @ stacked("turn")[:, None]
        context = stacked("context")[:, None, None].expand(-1, *projected.shape[1:3], -1)
        coarse = torch.cat([stacked("patches") / 32, projected, context], 3)
        return [x.permute(0, 3, 1, 2) for x in (stacked("colours") / 32, stacked("templates") / 32, coarse)]

    def to_bytes(self) -> bytes:
        """For each matrix: a scale and a bias for each output as `f32`, then its weights as `i8`."""
        matrices = [(half.T, torch.zeros(PROJECTED)) for half in self.projection]
        for convolution, norm in self.layers:
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            matrices.append((convolution.weight.permute(0, 2, 3, 1).flatten(1) * gain[:, None], norm.bias - gain * norm.running_mean))
        matrices.append((self.last.weight.flatten(1), self.last.bias))
        out = b""
        for weights, biases in matrices:
            scales = weights.abs().amax(1).clamp(min=1e-9) / 127
            out += struct.pack(f"<{2 * len(scales)}f", *scales.tolist(), *biases.tolist())
            out += (weights / scales[:, None]).round().to(torch.int8).numpy().tobytes()
        return out


def uncropped(w: Window) -> dict[str, np.ndarray]:
    parts = {name: getattr(w, name) for name in ("colours", "templates", "patches", "descriptors", "boxes")}
    return parts | {"context": np.float32(w.header["context"]), "turn": np.eye(PROJECTED, dtype=np.float32)}


def cropped(w: Window, rng: random.Random) -> dict[str, np.ndarray]:
    """A random square of the window, mirrored and transposed at random, with its targets."""
    crop, (rows, columns) = uncropped(w), w.patches.shape[:2]
    x, y = rng.uniform(0, columns), rng.uniform(0, rows)
    if len(w.boxes) and rng.random() < 0.65:
        x, y = rng.choice(w.boxes)[:2] + [rng.uniform(-5, 8), rng.uniform(-5, 8)]
    x, y = (max(0, min(int(at) - CROP // 2, length - CROP)) for at, length in ((x, columns), (y, rows)))
    crop["seen"] = np.ones((2 * rows, 2 * columns, 1), bool)
    grids = {"colours": 4, "templates": 2, "patches": 1, "descriptors": 1, "seen": 2}
    for name, k in grids.items():
        part = crop[name][k * y : k * (y + CROP), k * x : k * (x + CROP)]
        crop[name] = np.zeros((k * CROP, k * CROP, part.shape[2]), part.dtype)
        crop[name][: part.shape[0], : part.shape[1]] = part
    boxes, turn = w.boxes - np.float32([x, y, x, y]), crop["turn"]
    for _ in range(2):
        if rng.random() < 0.5:
            crop |= {name: crop[name][:, ::-1] for name in grids}
            boxes = boxes[:, [2, 1, 0, 3]] * np.float32([-1, 1, -1, 1]) + np.float32([CROP, 0, CROP, 0])
            crop["patches"][..., 2] *= -1
            crop["patches"][..., 7] = np.roll(crop["patches"][..., 7], -1, 1)
            turn[:, [0, 2]] *= -1
        if _ == 0 or rng.random() < 0.5:
            crop |= {name: crop[name].transpose(1, 0, 2) for name in grids}
            boxes, turn = boxes[:, [1, 0, 3, 2]], turn[:, [1, 0, 3, 2, 4, 5]]
            crop["patches"] = crop["patches"][..., [0, 1, 3, 2, 4, 5, 6, 8, 7]]
            crop["templates"][..., 2] *= -1
    # No one map may be relied on: another light or another camera spoils each in its own way.
    for name, channels, chance, fall in (("colours", [3], 0.3, 45), ("colours", [1], 0.1, 0), ("colours", [7], 0.3, 25),
                                         ("templates", [0, 1, 2, 3], 0.2, 0), ("patches", [0, 1, 4, 5], 0.15, 0)):  # fmt: skip
        if rng.random() < chance * (1 if w.learned else 0.5):
            gain = rng.uniform(0.45 if name == "patches" else 0, 0.8)
            crop[name][..., channels] = gain * crop[name][..., channels] - rng.uniform(0, fall) * (1 - gain)
    if rng.random() < 0.5:
        crop["colours"][..., 0] = ~crop["colours"][..., 0]
    return crop | {"turn": turn * (rng.random() < 0.7)} | targets(boxes, crop["seen"][..., 0])


CENTRES = (np.arange(2 * CROP, dtype=np.float32) + 0.5) / 2


def targets(boxes: np.ndarray, seen: np.ndarray) -> dict[str, np.ndarray]:
    """For each cell: the distances to the sides of the box that it is in, how central it is, and whether it counts."""
    boxes = boxes[(boxes[:, :2] < CROP).all(1) & (boxes[:, 2:] > 0).all(1)]
    sizes = boxes[:, 2:] - boxes[:, :2]
    spans = np.sqrt(sizes.prod(1))
    boxes, sizes, spans = (part[spans < 1.25 * MOST] for part in (boxes, sizes, spans))
    if not len(boxes):
        return {"sides": np.ones((*seen.shape, 4), np.float32), "central": np.zeros(seen.shape, np.float32), "counts": seen}
    middles, reach = (boxes[:, :2] + boxes[:, 2:]) / 2, np.maximum(sizes / 2, 0.62)
    across, down = (((CENTRES - middles[:, [k]]) / reach[:, [k]]) ** 2 for k in (0, 1))
    distances = across[:, None, :] + down[:, :, None]
    owner, distance = distances.argmin(0), distances.min(0)
    box, x, y = boxes[owner], CENTRES[None, :], CENTRES[:, None]
    sides = np.stack([x - box[..., 0], y - box[..., 1], box[..., 2] - x, box[..., 3] - y], 2)
    is_cut = ((boxes[:, :2] < -0.5) | (boxes[:, 2:] > CROP + 0.5)).any(1)
    is_moot = (distance < 1) & (is_cut | (spans < LEAST) | (spans > MOST))[owner]
    return {"sides": sides, "central": np.exp(-distance / 0.3) * (distance < 0.7) * ~is_moot * seen, "counts": seen & ~is_moot}


def loss(output: Tensor, crops: list[dict[str, np.ndarray]]) -> Tensor:
    """Quality focal loss (Li et al., 2020) on the scores, and generalised IoU on the boxes."""
    sides, central, counts = (torch.from_numpy(np.stack([crop[name] for crop in crops])).float() for name in ("sides", "central", "counts"))
    output, near = output.permute(0, 2, 3, 1), central > 0
    ours, theirs = output[near][:, 1:].clamp(max=3).exp() - 0.25, sides[near]
    area = lambda s: (s[:, 0] + s[:, 2]).clamp(min=0.01) * (s[:, 1] + s[:, 3]).clamp(min=0.01)
    both, hull = area(torch.minimum(ours, theirs)), area(torch.maximum(ours, theirs))
    union = area(ours) + area(theirs) - both
    wanted = torch.zeros_like(central)
    wanted[near] = (1.5 * central[near]).clamp(max=1) * ((both / union).detach() * 2.5 - 0.6).clamp(0.15, 1)
    # A crop of a hundred cells must not outweigh one of three animals.
    weight = (central.sum((1, 2), keepdim=True) + 25) ** -0.5
    errors = F.binary_cross_entropy_with_logits(output[..., 0], wanted, reduction="none") * (output[..., 0].sigmoid() - wanted).abs()
    misfit = (2 - both / union - union / hull) * (central * weight)[near]
    return ((errors * counts * weight).sum() + 1.5 * misfit.sum()) / len(crops) / 6


def train(decoder: Decoder, pools: list[tuple[float, list[Window]]], steps: int, rate: float) -> None:
    """Each pool is drawn from by its weight, and each of its windows by its objects."""
    rng, half = random.Random(steps), 8
    optimiser = torch.optim.AdamW([{"params": [decoder.projection], "lr": 6 * rate, "weight_decay": 0.03}, {"params": [*decoder.layers.parameters(), *decoder.last.parameters()]}], rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, [6 * rate, rate], total_steps=steps, pct_start=0.08, anneal_strategy="linear")

    def worth(w: Window) -> float:
        spans = np.sqrt((w.boxes[:, 2:] - w.boxes[:, :2]).prod(1))
        return min(1, w.patches[..., 0].size / 250) * (0.7 + np.sqrt(((spans > 1.3) & (spans < MOST)).sum()))

    draws = []
    for learned in (False, True):
        own = [(weight, [(w, worth(w)) for w in pool if w.learned == learned]) for weight, pool in pools]
        shares = [(w, weight * value / total) for weight, pool in own for total in [sum(v for _, v in pool)] for w, value in pool]
        draws.append(([w for w, _ in shares], np.cumsum([share for _, share in shares]).tolist()))
    decoder.train().to(memory_format=torch.channels_last)
    total = 0.0
    for step in range(1, steps + 1):
        halves = [[cropped(w, rng) for w in rng.choices(windows, cum_weights=shares, k=half - 2 + 4 * k)] for k, (windows, shares) in enumerate(draws)]
        inputs = [torch.cat(pair) for pair in zip(decoder.inputs(halves[0], False), decoder.inputs(halves[1], True))]
        with torch.autocast("cpu", torch.bfloat16):
            output = decoder(*inputs)
        error = loss(output, halves[0] + halves[1])
        optimiser.zero_grad()
        error.backward()
        nn.utils.clip_grad_norm_(decoder.parameters(), 2, foreach=True)
        optimiser.step()
        schedule.step()
        total += error.item()
        if step % 200 == 0:
            print(f"step {step}: loss {total / 200:.3f}", flush=True)
            total = 0
    decoder.eval()
