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
from inkgate.training.fitting import fit
from inkgate.training.folding import folded
from inkgate.training.lettering import Fonts
from inkgate.training.network import Network
from inkgate.training.pages import CropSource

REPORTS = 60
CALIBRATION_CROPS = 300


def train(fonts: Path, output: Path, steps: int = 50_000, seed: int = 0) -> None:
    """Train the pen finder on pages drawn with the fonts under FONTS, and write it to OUTPUT."""
    # One thread, so that sums come out the same on every run.
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    threadpool_limits(1)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network, source = Network(), CropSource(Fonts(fonts), rng)
    losses, done = fit(network, source, steps, rng), 0
    while recent := list(islice(losses, max(1, steps // REPORTS))):
        done += len(recent)
        print(f"step {done} of {steps}: loss {fmean(recent):.4f}", flush=True)
    model = quantised(network, source, min(steps, CALIBRATION_CROPS))
    output.write_bytes(folded(model).SerializeToString())


typer.run(train)
