"""`likeness convert` against Datumaro, supervision and globox, on images with ten boxes each.

Usage: ./build.sh bench convert IMAGES...

Each tool runs once in a process of its own. The time is that process's, in user and system mode together, and the
memory is its peak. Peers run on the first size only; the others show how Likeness grows.
"""

import io
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

COMMAND = Path("target/release/likeness")
WIDTH, HEIGHT, BOXES, CLASSES = 640, 480, 10, 20

# Each takes the source's folder and the export's path.
PEERS = {
    ("coco", "yolo"): {
        "globox": "from globox import *; AnnotationSet.from_coco(source / 'annotations/instances_train.json').save_yolo_v5(out, label_to_id={f'class{n}': n for n in range(20)})",
        "supervision": "import supervision as sv; sv.DetectionDataset.from_coco(str(source / 'images'), str(source / 'annotations/instances_train.json')).as_yolo(annotations_directory_path=str(out))",
        "Datumaro": "import datumaro as dm; dm.Dataset.import_from(str(source / 'annotations/instances_train.json'), 'coco_instances').export(str(out), 'yolo')",
    },
    ("yolo", "coco"): {
        "globox": "from globox import *; AnnotationSet.from_yolo_v5(source / 'labels', image_folder=source / 'images', image_extension='.png').save_coco(out.with_suffix('.json'), auto_ids=True)",
        "supervision": "import supervision as sv; sv.DetectionDataset.from_yolo(str(source / 'images'), str(source / 'labels'), str(source / 'data.yaml')).as_coco(annotations_path=str(out))",
        "Datumaro": "import datumaro as dm; dm.Dataset.import_from(str(source), 'yolo').export(str(out), 'coco_instances')",
    },
}


def make(folder: Path, count: int) -> None:
    """One set as COCO and as YOLO. Images are blank, since only their headers are read."""
    photo, draw = io.BytesIO(), random.Random(1).uniform
    Image.new("1", (WIDTH, HEIGHT)).save(photo, "PNG")
    for name in ["coco", "yolo"]:
        (folder / name / "images").mkdir(parents=True)
    (folder / "coco/annotations").mkdir()
    for number in range(count):
        (folder / f"coco/images/{number:06}.png").write_bytes(photo.getvalue())
        os.link(folder / f"coco/images/{number:06}.png", folder / f"yolo/images/{number:06}.png")
    with (folder / "coco/annotations/instances_train.json").open("w") as file:
        images = [{"id": at + 1, "file_name": f"{at:06}.png", "width": WIDTH, "height": HEIGHT} for at in range(count)]
        categories = [{"id": at + 1, "name": f"class{at}"} for at in range(CLASSES)]
        file.write(json.dumps({"images": images, "categories": categories})[:-1] + ', "annotations": [')
        # Written as they are made, since a child's peak memory starts from this process's.
        for at in range(count * BOXES):
            box = [round(draw(*span), 2) for span in [(0, 500), (0, 350), (8, 120), (8, 120)]]
            ids = {"id": at + 1, "image_id": at // BOXES + 1, "category_id": at % CLASSES + 1}
            file.write(", " * (at > 0) + json.dumps({**ids, "bbox": box, "area": round(box[2] * box[3], 2), "iscrowd": 0, "segmentation": []}))
        file.write("]}")
    subprocess.run([COMMAND, "convert", folder / "coco", "--export", "yolo", "--out", folder / "yolo"], check=True, stdout=subprocess.DEVNULL)
    (folder / "yolo/classes.txt").rename(folder / "yolo/obj.names")


def boxes_in(folder: Path) -> int:
    def count(path: Path) -> int:
        data = path.read_bytes()
        return len(data.splitlines()) if path.stem.isdigit() else data.count(b'"bbox"')

    return sum(count(Path(parent, name)) for parent, _, names in os.walk(folder) for name in names)


def measure(arguments: list[str | Path], out: Path, boxes: int) -> tuple[float, str]:
    out.parent.mkdir()
    _, status, usage = os.wait4(subprocess.Popen(arguments, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0 and boxes_in(out.parent) == boxes, f"{arguments} did not write {boxes} boxes"
    shutil.rmtree(out.parent)
    seconds = usage.ru_utime + usage.ru_stime
    return seconds, f"{seconds:.1f} s ({usage.ru_stime:.1f} in the system), {usage.ru_maxrss / 1000:.0f} MB"


for place, count in enumerate(map(int, sys.argv[1:])):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        make(folder, count)
        for (source, target), peers in PEERS.items():
            out = folder / "export/out"
            ours, figures = measure([COMMAND, "convert", folder / source, "--export", target, "--out", out, "--threads", "1"], out, count * BOXES)
            print(f"{count} images, {source} to {target}: {figures}", flush=True)
            for peer, script in peers.items() if place == 0 else []:
                start = "import sys, pathlib; source, out = map(pathlib.Path, sys.argv[1:]); "
                theirs, figures = measure([sys.executable, "-c", start + script, folder / source, out], out, count * BOXES)
                print(f"  {peer}: {figures}; {theirs / ours:.1f}x", flush=True)
