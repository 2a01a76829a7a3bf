"""Fits the weights of Locate's cues, and measures what each kind of evidence and each stage adds.

    ./build.sh bench locate_fit DATA [MODEL]

DATA is laid out as docs/results/locate.md describes. With MODEL the method is `learned`, else `classic`.
Every figure in the table is for classes and videos that its weights were not fitted on.
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from locate_data.runs import FOLDS, Run, all_runs
from scipy.optimize import minimize

ORIGIN, STAGE, FIRST_CUE = 4, 5, 6
SHAPE = ["FineParts", "Clutter", "CoarseParts", "LooseParts"]
COLOUR = ["Colours", "ColourOutline", "ColourSpill", "ColourBlend", "Pixels", "SeenAgain"]
PATCHES = ["Likeness", "Heat", "Silhouette", "Reach", "Overflow", "Misplaced", "Ordered", "CutOff", "FewPatches"]
WITHOUT_CUES = {
    "relaxed parts": SHAPE,
    "colour cues": COLOUR,
    "edge cues": ["Gradients", "EdgesInside", "EdgesAround"],
    "size cues": ["Size", "SizeChange"],
    "patch cues": PATCHES,
}
WITHOUT_POSES = {
    "gradient guesses": (ORIGIN, 0),
    "colour guesses": (ORIGIN, 1),
    "keypoint guesses": (ORIGIN, 2),
    "patch guesses": (ORIGIN, 3),
    "settling": (STAGE, 1),
    "nudging": (STAGE, 2),
}


@dataclass
class Searched:
    run: Run
    truth: np.ndarray
    rows: np.ndarray


def shared(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of boxes, their intersection over their union and over the smaller."""
    a, b = a[:, None, :4], b[None, :, :4]
    both = np.clip(np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2]), 0, None).prod(-1)
    first, second = ((box[..., 2:] - box[..., :2]).prod(-1) for box in (a, b))
    return both / (first + second - both), both / np.minimum(first, second)


def search(runs: list[Run], model: list[str]) -> tuple[list[str], list[Searched]]:
    jobs = [{"example": str(run.example), "box": run.box, "images": list(map(str, run.truth))} for run in runs]
    command = ["cargo", "run", "--quiet", "--release", "--example", "locate_data", "candidates", *model]
    tables = map(json.loads, subprocess.check_output(command, input=json.dumps(jobs).encode()).splitlines())
    images = []
    for (run, truth), (header, rows) in zip(((run, truth) for run in runs for truth in run.truth.values()), tables):
        images.append(Searched(run, np.reshape(truth, (-1, 4)), np.array(rows, np.float32)))
    return header[FIRST_CUE:], images


def contests(image: Searched) -> list[tuple[np.ndarray, np.ndarray, float]]:
    """Sets of poses of which one, or none, should win: all of them, those near each object, and those near none."""
    overlap, nesting = shared(image.rows, image.truth)
    near, best = (overlap > 0.3) | (nesting > 0.8), overlap.max(1, initial=0)
    merit, weight = np.where(best > 0.5, best**6, 0), {"track": 4.0, "pasted": 0.5}.get(image.run.group, 1.0)
    sets = [(np.full(len(best), not len(image.truth) or merit.any()), weight)]
    if len(image.truth) and image.run.group != "track":
        sets.append((~near.any(1), 0.7 * weight))
    if len(image.truth) > 1:
        sets += [(chosen, 0.7 * weight) for chosen in near.T if merit[chosen].any()]
    return [(image.rows[chosen, FIRST_CUE:], merit[chosen], weight) for chosen, weight in sets if chosen.any()]


def fit(images: list[Searched], used: np.ndarray) -> np.ndarray:
    """Maximum likelihood for a softmax over each contest's poses and "nothing here". Each group counts alike."""
    sizes = {group: sum(image.run.group == group for image in images) for group in {image.run.group for image in images}}
    cues, merits, weights = zip(*((x, m, w * 400 / sizes[image.run.group]) for image in images for x, m, w in contests(image)))
    counts = np.array([len(merit) for merit in merits])
    starts, contest = counts.cumsum() - counts, np.repeat(np.arange(len(counts)), counts)
    cues, merit, weights = np.concatenate(cues), np.concatenate(merits), np.array(weights)
    # The first cue is the bias, which is neither standardised nor penalised.
    centre, spread = cues.mean(0), cues.std(0) + 1e-6
    centre[0], spread[0] = 0, 1
    cues, penalty, winnable = (cues - centre) / spread * used, np.r_[0, np.full(len(used) - 1, 2.0)], np.add.reduceat(merit, starts) > 0

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.clip(cues @ w.astype(np.float32), -60, 60))
        # The square root asks for all the good poses to score well, not only one.
        right = merit * np.sqrt(odds)
        total, total_right = np.add.reduceat(odds, starts) + 1, np.where(winnable, np.add.reduceat(right, starts), 1)
        slope = odds * (weights / total)[contest] - right * (weights / total_right)[contest]
        return weights @ np.log(total.astype(float) / total_right**2) + penalty @ w**2, slope.astype(np.float32) @ cues + 2 * penalty * w

    w = minimize(loss, np.r_[-5, np.zeros(len(used) - 1)], jac=True, method="L-BFGS-B", options={"ftol": 1e-6}).x / spread
    return np.r_[w[0] - w @ centre, w[1:]]


def best_box(image: Searched, weights: np.ndarray, pooled: bool) -> tuple[float, float]:
    """The top box's log odds and its overlap with the truth, by the rule of src/locate/vote.rs."""
    if not len(image.rows):
        return -np.inf, 0.0
    closeness = np.clip((shared(image.rows, image.rows)[0] - 0.3) / 0.7, 0, None) ** 0.5 if pooled else np.eye(len(image.rows))
    backing = closeness * np.exp(image.rows[:, FIRST_CUE:] @ weights)
    odds = backing[backing.sum(1).argmax()]
    return np.log(odds.sum()), shared((odds @ image.rows[:, :4] / odds.sum())[None], image.truth)[0].max(initial=0)


def report(name: str, images: list[Searched], weights: list[np.ndarray], false_alarms: float, pooled: bool = True) -> None:
    results: dict[str, list[tuple[float, float]]] = {}
    for image in images:
        if image.run.reported or image.run.group == "pasted" and len(image.truth):
            results.setdefault(image.run.group if len(image.truth) else "absent", []).append(best_box(image, weights[image.run.fold], pooled))
    tables = {group: np.array(found).T for group, found in results.items()}
    threshold, track, pasted = np.quantile(tables.pop("absent")[0], 1 - false_alarms), tables.pop("track")[1], tables.pop("pasted")[1]
    rate = np.mean([np.mean(overlap > 0.5) for _, overlap in tables.values()])
    kept = np.mean([np.mean((overlap > 0.5) & (score > threshold)) for score, overlap in tables.values()])
    auc = np.mean(track[:, None] > np.arange(20) / 20)
    print(f"| {name} | {100 * rate:.1f} | {100 * kept:.1f} | {auc:.3f} | {100 * np.mean(pasted > 0.5):.0f} |", flush=True)


def main(data: str, *model: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        names, images = search(all_runs(Path(data), Path(scratch)), list(model))
    unused, false_alarms = (["Gradients", "EdgesInside", "ColourOutline"], 0.02) if model else (PATCHES, 0.08)

    def using(left_out: list[str]) -> np.ndarray:
        return np.array([name not in unused + left_out for name in names], np.float32)

    def held_out(left_out: list[str]) -> list[np.ndarray]:
        return [fit([image for image in images if image.run.fold != fold], using(left_out)) for fold in range(FOLDS)]

    fitted, weights = fit(images, using([])), held_out([])
    print(*(f"{name} = {weight:.3g}" for name, weight in zip(names, fitted)), sep="\n")
    print(f"\n| | Rate | Kept at {false_alarms:.0%} false alarms | Track | Pasted |\n|---|---|---|---|---|")
    report("Everything, fitted on all classes", images, [fitted] * FOLDS, false_alarms)
    report("Everything", images, weights, false_alarms)
    for name, cues in WITHOUT_CUES.items():
        if set(cues) - set(unused):
            report(f"No {name}", images, held_out(cues), false_alarms)
    for name, (column, value) in WITHOUT_POSES.items():
        if any(value in image.rows[:, column] for image in images):
            report(f"No {name}", [replace(i, rows=i.rows[i.rows[:, column] != value]) for i in images], weights, false_alarms)
    report("No pooling of odds", images, weights, false_alarms, pooled=False)


main(*sys.argv[1:])
