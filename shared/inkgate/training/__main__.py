"""python -m inkgate.training FONTS OUTPUT"""

from itertools import islice
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
import torch
import typer
from threadpoolctl import threadpool_limits

from inkgate.training.export import quantised
from inkgate.training.fitting import RATE, fit
from inkgate.training.folding import folded
from inkgate.training.lettering import Fonts
from inkgate.training.network import Network
from inkgate.training.pages import CropSource

# Each round's share of the steps, its learning rate, and its share of sparse pages.
ROUNDS = (5 / 6, RATE, 0.0), (1 / 6, RATE / 3, 0.4)
STEPS_A_REPORT = 1000
CALIBRATION_CROPS = 300


def train(fonts: Path, output: Path, steps: int = 60_000, seed: int = 0) -> None:
    """Train the pen finder on pages drawn with the fonts under FONTS, and write it to OUTPUT."""
    # One thread, so that sums come out the same on every run.
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    threadpool_limits(1)
    torch.manual_seed(seed)
    network = Network()
    for number, (share, rate, sparse) in enumerate(ROUNDS):
        rng, count = np.random.default_rng(seed + number), max(1, round(share * steps))
        source = CropSource(Fonts(fonts), rng, sparse)
        losses, done = fit(network, source, count, rng, rate), 0
        while recent := list(islice(losses, STEPS_A_REPORT)):
            done += len(recent)
            print(
                f"round {number + 1}, step {done} of {count}: loss {fmean(recent):.4f}", flush=True
            )
    model = quantised(network, source, min(steps, CALIBRATION_CROPS))
    output.write_bytes(folded(model).SerializeToString())


typer.run(train)
