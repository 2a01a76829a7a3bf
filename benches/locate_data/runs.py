"""The searches on which Locate's weights are fitted: classes, video frames, and objects pasted into other scenes."""

import json
import math
import random
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageEnhance, ImageOps

Box = list[float]
FOLDS = 4


@dataclass
class Run:
    group: str
    fold: int
    # Whether the run is part of the reported protocol, or only adds to the training data.
    reported: bool
    example: Path
    box: Box
    truth: dict[Path, list[Box]]


def class_runs(root: Path, rng: random.Random) -> list[Run]:
    """Each class's three listed examples against all its photos, and six others against a few."""
    tasks, runs = json.loads((root / "tasks.json").read_text()), []
    for number, (name, task) in enumerate(tasks.items()):
        others = rng.sample([file for file in task["boxes"] if file not in task["examples"]], 6)
        for example in task["examples"] + others:
            present, absent = [file for file in task["boxes"] if file != example], task["absent"]
            if example in others:
                present, absent = rng.sample(present, 14), rng.sample(absent, 8)
            truth = {root / file: task["boxes"].get(file, []) for file in present + absent}
            runs.append(Run(name, number % FOLDS, example not in others, root / example, task["boxes"][example][0], truth))
    return runs


def track_runs(root: Path, rng: random.Random) -> list[Run]:
    """Each pair of frames forwards, and backwards with a frame of another video. Pairs come three to a video."""
    pairs, runs = json.loads((root / "pairs.json").read_text()), []
    for number, pair in enumerate(pairs):
        (first, first_box), (last, last_box) = ((root / pair[end], pair[f"{end}_box"]) for end in ("example", "target"))
        elsewhere = root / rng.choice([other for k, other in enumerate(pairs) if abs(k - number) > 5])["target"]
        runs.append(Run("track", number // 3 % FOLDS, True, first, first_box, {last: [last_box]}))
        runs.append(Run("track", number // 3 % FOLDS, False, last, last_box, {first: [first_box], elsewhere: []}))
    return runs


def altered(crop: Image.Image, size: float, degrees: float, rng: random.Random) -> Image.Image:
    scale = size / math.sqrt(crop.width * crop.height)
    copy = crop.resize((round(crop.width * scale * rng.uniform(0.93, 1.07)), round(crop.height * scale)))
    copy = ImageEnhance.Color(ImageEnhance.Brightness(copy).enhance(rng.uniform(0.7, 1.25))).enhance(rng.uniform(0.7, 1.2))
    mask = Image.new("L", copy.size)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *copy.size), min(copy.size) * rng.uniform(0, 0.45), 255)
    copy.putalpha(mask)
    copy = (ImageOps.mirror(copy) if rng.random() < 0.3 else copy).rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    return copy.crop(copy.getbbox())


def pasted_runs(sources: list[Run], grounds: list[Path], out: Path, rng: random.Random) -> list[Run]:
    """Examples pasted anywhere into unrelated photos: once, once at any rotation, twice, and not at all."""
    runs = []
    for number, source in enumerate(sources):
        crop, truth = Image.open(source.example).convert("RGB").crop(source.box), {}
        for kind, turns in enumerate([[rng.gauss(0, 7)], [rng.uniform(0, 360)], [0, 0], []]):
            scene, boxes = Image.open(rng.choice(grounds)).convert("RGB").resize((640, 480)), []
            for slot, degrees in enumerate(turns):
                copy, room = altered(crop, 60 * (3.5 / len(turns)) ** rng.random(), degrees, rng), 640 // len(turns)
                x, y = slot * room + rng.randint(0, max(0, room - copy.width)), rng.randint(0, max(0, 480 - copy.height))
                scene.paste(copy, (x, y), copy)
                boxes.append([x, y, min(640, x + copy.width), min(480, y + copy.height)])
            scene.save(path := out / f"{number}-{kind}.jpg", quality=80)
            truth[path] = boxes
        runs.append(Run("pasted", source.fold, False, source.example, source.box, truth))
    return runs


def all_runs(data: Path, scratch: Path) -> list[Run]:
    rng = random.Random(1)
    classes, grounds = class_runs(data / "locate", rng), sorted(data.glob("classify/painters/*/*")) + sorted(data.glob("classify/scenes/*/*"))
    return classes + track_runs(data / "track", rng) + pasted_runs(classes[::2], grounds, scratch, rng)
