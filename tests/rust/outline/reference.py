"""Writes reference.json with other people's implementations: transformers' SAM, pycocotools and scikit-image.

Usage: python reference.py [MODEL_FOLDER]
"""

import json
import sys
from pathlib import Path

import numpy as np
import pycocotools.mask
import torch
import transformers
from PIL import Image
from skimage.measure import regionprops

SAMPLES = Path(__file__).parents[3] / "www/public/samples"
# astronaut.jpg is encoded at its own size, since no two libraries resize alike.
SIDE = 512
PROMPTS = [
    {"points": [{"at": [225, 120], "inside": True}]},
    {"points": [{"at": [360, 420], "inside": True}]},
    {"points": [{"at": [150, 300], "inside": True}, {"at": [225, 120], "inside": False}]},
    {"box": [355, 0, 470, 290]},
    {"box": [20, 15, 365, 511], "points": [{"at": [200, 300], "inside": True}]},
]


def run_lengths(mask: np.ndarray) -> list[int]:
    """As in COCO: down the columns, starting outside."""
    changes = np.flatnonzero(np.diff(mask.T.ravel().astype(int), prepend=0))
    return np.diff(changes, prepend=0).tolist()


def segment(model: transformers.Sam2Model, features: list[torch.Tensor], prompt: dict) -> dict:
    """A lone click's three readings, or else the first mask."""
    points, inputs = prompt.get("points", []), {}
    if points:
        inputs["input_points"] = torch.tensor([[[point["at"] for point in points]]]).float()
        inputs["input_labels"] = torch.tensor([[[int(point["inside"]) for point in points]]])
    if "box" in prompt:
        inputs["input_boxes"] = torch.tensor([[prompt["box"]]]).float()
    out = model(image_embeddings=features, multimask_output=len(points) == 1 and "box" not in prompt, **inputs)
    masks = [run_lengths(logits.numpy() > 0) for logits in out.pred_masks[0, 0]]
    return {"prompt": prompt, "masks": masks, "qualities": out.iou_scores[0, 0].double().round(decimals=3).tolist()}


def shape(polygons: list[list[float]], pixels: np.ndarray) -> dict:
    mask = pycocotools.mask.decode(pycocotools.mask.merge(pycocotools.mask.frPyObjects(polygons, *pixels.shape[:2])))
    [r] = regionprops(mask, pixels)
    numbers = [r.area, r.perimeter, r.axis_major_length, r.axis_minor_length, (np.degrees(r.orientation) + 90) % 180]
    numbers += [r.centroid[1] + 0.5, r.centroid[0] + 0.5, *r.intensity_mean]
    return {"outline": polygons, "mask": run_lengths(mask), "numbers": np.round(numbers, 4).tolist()}


torch.set_grad_enabled(False)
model = transformers.Sam2Model.from_pretrained(sys.argv[1] if sys.argv[1:] else "facebook/sam2.1-hiera-tiny")
model.mask_decoder.dynamic_multimask_via_stability = False
model.prompt_encoder.input_image_size, model.prompt_encoder.image_embedding_size = SIDE, (SIDE // 16,) * 2
model.backbone_feature_sizes = [[SIDE // step] * 2 for step in (4, 8, 16)]
photo = torch.tensor(np.array(Image.open(SAMPLES / "astronaut.jpg"))) / 255
photo = (photo - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
features = model.get_image_embeddings(photo.permute(2, 0, 1)[None])

# Polygons that cross themselves, each other and the image's edge, on the colours that the test paints too.
random = np.random.default_rng(1)
y, x = np.mgrid[:30, :40]
painted = np.dstack([6 * x, 8 * y, x * y % 256])
outlines = [[random.uniform(-6, 44, 2 * random.integers(3, 8)).round(n % 3).tolist() for _ in range(1 + n % 2)] for n in range(12)]
reference = {"readings": [segment(model, features, p) for p in PROMPTS], "shapes": [shape(o, painted) for o in outlines]}
Path(__file__).with_suffix(".json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
