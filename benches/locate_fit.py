"""Fits the two fixed tables of Locate's dense detector. docs/methods/locate.md says what they are.

Usage: locate_fit.py decoder|prior DATA
It needs torch and torchvision, which the other benchmarks do not.
DATA is laid out as docs/results/locate.md says. Each run writes its table into src/, so run `decoder`, and then `prior`.
The decoder learns from generated scenes alone, so that the prior sees it as it is on images that it does not know.
"""

import subprocess
import sys
from itertools import chain
from pathlib import Path

import torch
from locate_data import decoder, episodes, prior

ROOT = Path(__file__).resolve().parent.parent
WORK = ROOT / "target/locate_fit"
# A video frame has one object, and many others like it: it counts for more than its share. `coco` is mostly noise.
WEIGHTS = {"track": 1.5, "coco": 0.4}


def measured(job: str, runs: chain[episodes.Episode]):
    subprocess.run(["cargo", "build", "--release", "--example", "locate_data"], cwd=ROOT, check=True)
    command = [ROOT / "target/release/examples/locate_data", job, ROOT / "target/release/dinov2-small.bin", WORK / "patches"]
    return episodes.measured(list(map(str, command)), ((run, learned) for run in runs for learned in (True, False)))


def fit_decoder(data: Path) -> None:
    windows = [
        decoder.window(run.group, learned, header, payload, [o["box"] for o in run.truth[header["file"]]])
        for run, learned, header, payload in measured("maps", chain(episodes.generated(data, WORK, range(730))))
    ]
    network = decoder.Decoder()
    decoder.train(network, [(1, windows)], steps=4000, rate=5e-3)
    (ROOT / "src/locate/proposals/dense/decoder.bin").write_bytes(network.to_bytes())


def fit_prior(data: Path) -> None:
    runs = chain(episodes.crowds(data, 1), episodes.classes(data, 16, 9, 2), episodes.frames(data))
    images = [
        prior.image(run.group, run.protocol, learned, id(run), header["proposals"], [o["box"] for o in run.truth[header["file"]]])
        for run, learned, header, _ in measured("proposals", runs)
        if header["proposals"]
    ]
    (ROOT / "src/locate/scoring/prior.bin").write_bytes(prior.train(images, WEIGHTS).to_bytes())


if __name__ == "__main__":
    torch.manual_seed(0)
    WORK.mkdir(parents=True, exist_ok=True)
    {"decoder": fit_decoder, "prior": fit_prior}[sys.argv[1]](Path(sys.argv[2]).resolve())
