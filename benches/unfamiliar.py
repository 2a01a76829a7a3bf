"""How often a classifier is unsure of unrelated photos, and of held-out images of its own classes.

Usage: ./build.sh bench unfamiliar METHOD FOLDS TASK OTHER...

TASK holds class folders, of which FOLDS quarters are held out in turn. Each OTHER is an image or a folder.
"""

import sys
import tempfile
from pathlib import Path

from probe import shells

QUARTERS = 4

method, folds, task, *others = sys.argv[1:]
images = sorted(Path(task).resolve().glob("*/*"))
added, unsure = [], []
for fold in range(int(folds)):
    held_out = images[fold::QUARTERS]
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        for image in set(images) - set(held_out):
            link = Path(folder, "classes", image.parent.name, image.name)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(image)
        shells.command("train", "images", Path(folder, "classes"), "--method", method, "--out", model)
        own, other = (shells.command("predict", model, *files)[1]["predictions"] for files in (held_out, others))
    added += [answer["unfamiliar"] and answer["score"] >= 0.75 for answer in own]
    unsure += [(answer["unsure"], answer["score"] < 0.75) for answer in other]
now, by_score = (100 * sum(column) / len(unsure) for column in zip(*unsure))
print(f"{Path(task).name}, {method}: {now:.1f}% of {len(unsure) // int(folds)} other photos are unsure ({by_score:.1f}% by score alone);")
print(f"  {100 * sum(added) / len(added):.1f}% more of its own {len(added)} held-out images are")
