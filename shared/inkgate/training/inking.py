"""How a nib and paper turn a pen's centre line into strokes."""

import cv2
import numpy as np
from numpy.random import Generator

from inkgate.signature.arrays import Grey, as_grey
from inkgate.training.chance import between, noise


def inked(line: np.ndarray, letter_height: float, rng: Generator) -> Grey:
    """Spreads ink round a centre line, which is about 1 where the pen flowed fully."""
    nib = min(between(rng, 0.8, 2.4 if rng.random() < 0.82 else 6), max(0.9, letter_height / 7))
    across, down = (nib * between(rng, 0.8, 1.25) for _ in range(2))
    spread = cv2.GaussianBlur(line, (0, 0), across, sigmaY=down) * np.float32(2.5 * nib)
    grain = noise(rng, line.shape, between(rng, 1.2, 5)) * np.float32(between(rng, 0.015, 0.3))
    spread *= 1 + grain
    edge, softness = rng.uniform(0.04, 0.25), between(rng, 0.08, 0.9)
    return as_grey(cv2.convertScaleAbs(np.maximum(spread - edge, 0), alpha=255 / softness))
