"""The training loop."""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from inkgate.training.network import Network
from inkgate.training.pages import Crop, CropSource

BATCH = 8
FRESH = 2  # new crops a step: drawing one costs as much as learning from it
KEPT = 3000  # recent crops that batches are drawn from
RATE, DECAY = 0.004, 0.05
WARM_UP = 100  # steps


def fit(
    network: Network, source: CropSource, steps: int, rng: Generator, rate: float = RATE
) -> Iterator[float]:
    """Trains the network, and yields each step's loss."""
    matrices = [each for each in network.parameters() if each.ndim == 2]
    rest = [each for each in network.parameters() if each.ndim != 2]
    optimisers = (
        torch.optim.Muon(matrices, rate, DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(rest, rate, weight_decay=0),
    )
    schedules = [torch.optim.lr_scheduler.LambdaLR(each, _schedule(steps)) for each in optimisers]
    recent: deque[Crop] = deque((source.crop() for _ in range(BATCH)), KEPT)
    for _ in range(steps):
        recent.extend(source.crop() for _ in range(FRESH))
        network.zero_grad()
        loss = _loss(network, [recent[index] for index in rng.integers(len(recent), size=BATCH)])
        loss.backward()
        for step in (*optimisers, *schedules):
            step.step()
        yield loss.item()


def _schedule(steps: int) -> Callable[[int], float]:
    """Returns a rate that rises, stays level, then falls to nothing over the last two thirds."""
    return lambda step: min((step + 1) / WARM_UP, 1, 1.5 * (1 - step / steps))


def _loss(network: Network, crops: list[Crop]) -> torch.Tensor:
    seen, truth, weights = (
        torch.from_numpy(np.stack(part)).permute(0, 3, 1, 2) / 255
        for part in zip(*((crop.seen, crop.truth, crop.weights) for crop in crops), strict=True)
    )
    with torch.autocast("cpu", torch.bfloat16):
        odds = network(seen)
    return 20 * functional.binary_cross_entropy_with_logits(odds.float(), truth, weights)
