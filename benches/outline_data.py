"""The overlap of outlines with labelled masks, from tight boxes, loose boxes and single clicks.

Usage: ./build.sh bench outline_data taught|rest FOLDER...
Each folder's task.json has `taught`, a list of its images, and `objects`: for each image, a list of {box, mask}.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from pycocotools import mask
from scipy.ndimage import distance_transform_edt

random = np.random.default_rng(0)


def tight(truth: dict) -> str:
    return "--box=" + ",".join(map(str, truth["box"]))


def loose(truth: dict) -> str:
    """Each edge moves out by up to 15% of the box."""
    box = np.array(truth["box"])
    return tight({"box": box + np.array([-1, -1, 1, 1]) * np.tile(box[2:] - box[:2], 2) * random.uniform(0, 0.15, 4)})


def click(truth: dict) -> str:
    """On the pixel that lies deepest in the mask."""
    depth = distance_transform_edt(np.pad(mask.decode(truth["mask"]), 1))
    y, x = np.unravel_index(depth.argmax(), depth.shape)
    return f"--point={x - 0.5},{y - 0.5}"


def overlap(outline: list[list[float]], truth: dict) -> float:
    return mask.iou([mask.merge(mask.frPyObjects(outline, *truth["size"]))], [truth], [0])[0, 0] if outline else 0


for folder in map(Path, sys.argv[2:]):
    task = json.loads((folder / "task.json").read_text())
    for prompt in (tight, loose, click):
        overlaps, areas = [], []
        for file, objects in task["objects"].items():
            objects = [truth for truth in objects if "mask" in truth]
            if objects and (file in task["taught"]) == (sys.argv[1] == "taught"):
                said = subprocess.check_output(["target/release/likeness", "outline", folder / file, "--json", *map(prompt, objects)])
                for found, truth in zip(json.loads(said)["outlines"], objects):
                    overlaps.append(overlap(found["outline"], truth["mask"]))
                    areas.append(found["area"] / mask.area(truth["mask"]))
        figures = f"overlap {100 * np.mean(overlaps):.1f}, median area {np.median(areas):.2f} of the truth"
        print(f"{folder.name}, {len(overlaps)} objects, {prompt.__name__}: {figures}", flush=True)
