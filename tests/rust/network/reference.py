"""Writes reference.json with the publisher's implementation. Needs torch and transformers.

Usage: python reference.py [MODEL_FOLDER]
"""

import json
import sys
from pathlib import Path

import torch
import transformers

# Fewer patches than the learned 37 one way and more the other, so positions are both shrunk and stretched.
WIDTH, HEIGHT = 40 * 14, 9 * 14
KEPT = [0, 39, 100, 141, 187, 222, 290, 359]


def colour(x: int, y: int) -> list[int]:
    """The scene that the test paints too: a disc and a chequerboard on a gradient."""
    if (x - 200) ** 2 + (y - 60) ** 2 < 2500:
        return [230, 60 + y, 40]
    if 380 < x < 500 and y > 30:
        return [(x // 9 + y // 9) % 2 * 200 + 20] * 3
    return [x // 4, 110 + x * y % 13, 250 - y]


model = transformers.Dinov2Model.from_pretrained(sys.argv[1] if sys.argv[1:] else "facebook/dinov2-small")
pixels = torch.tensor([[colour(x, y) for x in range(WIDTH)] for y in range(HEIGHT)]) / 255
pixels = (pixels - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
with torch.no_grad():
    tokens = (model(pixels.permute(2, 0, 1)[None]).last_hidden_state[0] * 100).round().int().tolist()
reference = {"class": tokens[0], "patches": {index: tokens[1 + index] for index in KEPT}}
Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
