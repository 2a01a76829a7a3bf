"""The prior on a proposal's cues in PyTorch, and its training. `src/locate/scoring/prior.rs` runs it."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.ops import box_iou

CUES, HIDDEN = 30, 24
# The last four cues, where there was no search for exemplars.
UNSEARCHED = torch.tensor([np.log(0.02 / 0.98)] * 2 + [0, 0]).float()
# Noise added in training, in standard deviations. Cosines mean something else in each set, and would tell sets apart.
NOISE = torch.tensor([0.0] * 12 + [0.7] * 7 + [0.0, 0.2, 0.3, 0.2, 0.0, 0.7, 0.0] + [0.0] * 4)


@dataclass
class Image:
    """The proposals in one image of one episode."""

    group: str
    protocol: str
    learned: bool
    episode: int
    cues: Tensor
    # The dense source's boxes, and the exemplars'. Where one has none, it has the other's.
    boxes: Tensor
    exemplars: Tensor
    truth: Tensor

    def unsearched(self) -> "Image":
        """As a saved detector would see it."""
        kept = self.cues[:, -1] == 0
        cues = torch.cat([self.cues[kept, :-4], UNSEARCHED.expand(int(kept.sum()), 4)], 1)
        return Image(self.group, self.protocol, self.learned, self.episode, cues, self.boxes[kept], self.boxes[kept], self.truth)


def image(group: str, protocol: str, learned: bool, episode: int, proposals: list[dict[str, Any]], truth: list[list[float]]) -> Image:
    rows = [[p["bounds"] for p in proposals], [p["of_exemplar"] or p["bounds"] for p in proposals], truth]
    cues = torch.tensor([p["cues"] for p in proposals]).float().reshape(-1, CUES)
    return Image(group, protocol, learned, episode, cues, *(torch.tensor(boxes).float().reshape(-1, 4) for boxes in rows))


class Prior(nn.Module):
    def __init__(self, cues: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = cues.mean(0), cues.std(0) + 1e-3
        self.hidden, self.out = nn.Linear(CUES, HIDDEN), nn.Linear(CUES + HIDDEN, 2)

    def forward(self, cues: Tensor) -> tuple[Tensor, Tensor]:
        """The log odds, and the share of the way from the dense box to the exemplars'."""
        x = (cues - self.mean) / self.spread
        log_odds, blend = self.out(torch.cat([x, self.hidden(x).relu()], 1)).T
        return log_odds, blend.sigmoid()

    def to_bytes(self) -> bytes:
        """Each unit's weights and then its bias, as `f32`, for cues that are not standardised."""
        rows = []
        for layer in (self.hidden, self.out):
            own = layer.weight[:, :CUES] / self.spread
            rows.append(torch.cat([own, layer.weight[:, CUES:], (layer.bias - own @ self.mean)[:, None]], 1).flatten())
        return torch.cat(rows).detach().numpy().astype("<f4").tobytes()


def paired_iou(a: Tensor, b: Tensor) -> Tensor:
    both = (torch.minimum(a[:, 2:], b[:, 2:]) - torch.maximum(a[:, :2], b[:, :2])).clamp(min=0).prod(1)
    return both / ((a[:, 2:] - a[:, :2]).prod(1) + (b[:, 2:] - b[:, :2]).prod(1) - both + 1e-6)


def train(images: list[Image], weights: dict[str, float], steps: int = 1000, decay: float = 7e-4) -> Prior:
    """Each group counts by its weight, however many objects it has."""
    torch.manual_seed(0)
    objects: Counter[str] = Counter()
    for one in images:
        objects[one.group] += len(one.truth) ** 0.7
    parts = []
    for one, share in [(one, 1.0) for one in images] + [(one.unsearched(), 0.4) for one in images if one.group != "track"]:
        truth = one.truth if len(one.truth) else torch.tensor([[-2.0, -2, -1, -1]])
        nearest = truth[box_iou((one.boxes + one.exemplars) / 2, truth).argmax(1)]
        weight = share * weights.get(one.group, 1) / objects[one.group] / max(1, len(one.truth)) ** 0.3
        parts.append((one.cues, one.boxes, one.exemplars, nearest, torch.full((len(nearest),), weight)))
    cues, boxes, exemplars, nearest, weight = (torch.cat(column) for column in zip(*parts))
    # Most proposals are plainly nothing, so they are drawn less often and count for more.
    rarity = torch.where((torch.maximum(cues[:, 0], cues[:, -4]) < -2) & (paired_iou(boxes, nearest) < 0.4), 0.25, 1.0)
    draws = torch.multinomial(weight * rarity, steps * 512, replacement=True).view(steps, -1)
    prior = Prior(cues[draws[:20].flatten()])
    optimiser = torch.optim.Adam(prior.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.015, total_steps=steps)
    for batch in draws:
        log_odds, blend = prior(cues[batch] + NOISE * prior.spread * torch.randn(len(batch), CUES))
        iou = paired_iou(torch.lerp(boxes[batch], exemplars[batch], blend[:, None]), nearest[batch])
        wanted = ((iou.detach() - 0.42) / 0.2).clamp(0, 1)
        errors = F.binary_cross_entropy_with_logits(log_odds, wanted, reduction="none") / rarity[batch] - 2 * iou * (iou > 0.3)
        optimiser.zero_grad()
        (errors.mean() + decay * (prior.hidden.weight.square().sum() + prior.out.weight.square().sum())).backward()
        optimiser.step()
        schedule.step()
    return prior
