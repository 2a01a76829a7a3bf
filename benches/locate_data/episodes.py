"""Episodes, each a few boxes to learn from and some images to search, and the process that measures them."""

import json
import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from . import scenes

Object = dict[str, Any]
Truth = dict[str, list[Object]]


@dataclass
class Episode:
    group: str
    # For each training image: its `file`, its `boxes` and whether those are all (`whole`).
    taught: list[dict[str, Any]]
    truth: Truth
    # "1", "3" or "teach" for the runs whose figures are reported, else empty.
    protocol: str = ""


def few(examples: list[tuple[str, Object]]) -> list[dict[str, Any]]:
    return [{"file": file, "boxes": [{"box": o["box"], "label": o["label"]}], "whole": False} for file, o in examples]


def whole(truth: Truth, files: list[str]) -> list[dict[str, Any]]:
    return [{"file": f, "boxes": [{"box": o["box"], "label": o["label"]} for o in truth[f]], "whole": True} for f in files]


def typical(rng: random.Random, truth: Truth, files: list[str], label: str, count: int) -> list[tuple[str, Object]]:
    """Boxes such as people choose: not among the smallest or the largest."""
    found = [(file, o) for file in files for o in truth[file] if o["label"] == label]
    found.sort(key=lambda pair: (pair[1]["box"][2] - pair[1]["box"][0]) * (pair[1]["box"][3] - pair[1]["box"][1]))
    found = found[len(found) // 3 : len(found) - len(found) // 10]
    return rng.sample(found, min(count, len(found)))


def crowds(data: Path, extra: int) -> Iterator[Episode]:
    """Each set's three protocols, and `extra` runs from other boxes in the same training images."""
    for folder in sorted((data / "crowds").iterdir()):
        task, rng = json.loads((folder / "task.json").read_text()), random.Random(folder.name)
        truth = {str(folder / file): objects for file, objects in task["objects"].items()}
        taught = [str(folder / file) for file in task["taught"]]
        rest = {file: objects for file, objects in truth.items() if file not in taught}
        for count in (1, 3):
            chosen = [(str(folder / e["file"]), e | {"label": label}) for label, all in task["examples"].items() for e in all[:count]]
            yield Episode(folder.name, few(chosen), rest, str(count))
        yield Episode(folder.name, whole(truth, taught), rest, "teach")
        for turn in range(extra):
            labels = rng.sample(list(task["examples"]), min(len(task["examples"]), 1 + turn // 2))
            chosen = [pair for label in labels for pair in typical(rng, truth, taught, label, [1, 3, 2][turn % 3])]
            some = {f: [o for o in rest[f] if o["label"] in labels] for f in rng.sample(list(rest), 5)}
            yield Episode(folder.name, few(chosen), some)


def classes(data: Path, present: int, absent: int, extra: int) -> Iterator[Episode]:
    """One large object to a photo: each class's listed examples, and `extra` runs from more boxes."""
    root = data / "locate"
    for name, task in json.loads((root / "tasks.json").read_text()).items():
        rng = random.Random(name)
        truth = {str(root / f): [{"box": box, "label": "object"} for box in boxes] for f, boxes in task["boxes"].items()}
        runs = [[str(root / file)] for file in task["examples"]] + [rng.sample(list(truth), 3) for _ in range(extra)]
        for turn, files in enumerate(runs):
            others = [file for file in truth if file not in files]
            searched = {file: truth[file] for file in rng.sample(others, min(present, len(others)))}
            searched |= {str(root / file): [] for file in rng.sample(task["absent"], absent)}
            taught = whole(truth, files) if turn == 3 else few([(file, truth[file][0]) for file in files])
            yield Episode(name, taught, searched, "locate" if turn < 3 else "")


def frames(data: Path) -> Iterator[Episode]:
    root = data / "track"
    for pair in json.loads((root / "pairs.json").read_text()):
        example, target = ({"box": pair[key], "label": "object"} for key in ("example_box", "target_box"))
        yield Episode("track", few([(str(root / pair["example"]), example)]), {str(root / pair["target"]): [target]}, "track")


def generated(data: Path, made: Path, seeds: range) -> Iterator[Episode]:
    """For each seed, three scenes of one world. The first teaches, by a few boxes or by all."""
    made.mkdir(parents=True, exist_ok=True)
    photos = [Image.open(path).convert("RGB") for path in sorted((data / "classify").glob("[pst]*/*/*"))[::3]]
    tasks = json.loads((data / "locate/tasks.json").read_text()).values()
    cuts = [[scenes.oval_cut(data / "locate" / f, boxes[0]) for f, boxes in list(t["boxes"].items())[:20]] for t in tasks]
    for seed in seeds:
        rng, listing = random.Random(seed), made / f"{seed}.json"
        if not listing.exists():
            world, truth = scenes.world(rng, photos, cuts), {}
            for number in range(3):
                image, boxes = scenes.scene(rng, world, 232)
                image.save(made / f"{seed}-{number}.jpg", quality=rng.choice([70, 92]))
                truth[str(made / f"{seed}-{number}.jpg")] = [{"box": box, "label": "object"} for box in boxes]
            listing.write_text(json.dumps(truth))
        truth, rng = json.loads(listing.read_text()), random.Random(seed)
        first = next(iter(truth))
        if chosen := typical(rng, truth, [first], "object", rng.choice([1, 1, 2, 3, 3])):
            is_whole = seed % 4 == 0
            searched = {file: objects for file, objects in truth.items() if file != first or not is_whole}
            yield Episode("generated", whole(truth, [first]) if is_whole else few(chosen), searched)


def measured(job: list[str], runs: Iterator[tuple[Episode, bool]]) -> Iterator[tuple[Episode, bool, dict[str, Any], bytes]]:
    """Each answer of `locate_data` to each episode, by `learned` or by `classic`."""
    with subprocess.Popen(job, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        for episode, learned in runs:
            request = {"learned": learned, "taught": episode.taught, "images": list(episode.truth)}
            request["most_patches"] = 900 if episode.group == "generated" else 10**6
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            while "file" in (header := json.loads(process.stdout.readline())):
                yield episode, learned, header, process.stdout.read(header["bytes"])
