"""Darkness against the paper nearby, which takes out its colour, shadows and highlighter."""

import cv2
import numpy as np

from inkgate.signature.arrays import NEIGHBOURS, Flags, Grey, as_grey
from inkgate.signature.cleaning.levels import Levels

BROADEST = 6  # usual runs of ink: anything broader is the ground, not a stroke
EVEN_LIGHT = 0.92  # dim paper over the usual, on clean scans
DIMMEST = 0.4  # of the usual paper: a darker patch is a blot
MIN_FLOOR = 9  # of 255: JPEG ripples on flawless paper stay below it


def against_paper(grey: Grey, bare: Flags, run: float) -> tuple[Grey, int]:
    """Returns each pixel's darkness against the paper, and the darkness of the paper's own grain.

    `bare` marks plain paper, on a coarser grid.
    """
    size, bare = bare.shape[::-1], bare[::2, ::2] | ~bare[::2, ::2].any()

    def of_the_paper(image: Grey) -> Levels:
        coarse = cv2.resize(image, size, interpolation=cv2.INTER_NEAREST_EXACT)
        return Levels(as_grey(coarse)[::2, ::2], bare)

    light = of_the_paper(grey)
    usual = max(1, light.quantile(0.6))
    if light.quantile(0.01) > EVEN_LIGHT * usual:
        # Saturating arithmetic: whatever is brighter than the paper becomes 0.
        darkness = as_grey(cv2.addWeighted(grey, -255 / usual, grey, 0, 255))
    else:
        darkness = ~as_grey(cv2.divide(grey, _paper(grey, run, usual), scale=255))
    grain = of_the_paper(darkness)
    # A closing rides on the brightest grain, which leaves plain paper a little dark.
    if bias := grain.quantile(0.4):
        darkness = as_grey(cv2.addWeighted(darkness, 1, darkness, 0, -bias))
    return darkness, max(MIN_FLOOR, round(1.5 * (grain.quantile(0.97) - bias)))


def ground_brush(run: float) -> Grey:
    """Returns a kernel so broad that an opening by it leaves no stroke."""
    return np.ones((round(BROADEST * run) | 1,) * 2, np.uint8)


def _paper(grey: Grey, run: float, usual: float) -> Grey:
    """Estimates the paper's light under the ink.

    A closing follows the edge of a shadow exactly, where a blur would leave a rim.
    """
    closed = cv2.morphologyEx(cv2.blur(grey, (3, 3)), cv2.MORPH_CLOSE, ground_brush(run))
    # At a sharp edge, the darker side's light is the safe guess.
    return np.maximum(as_grey(cv2.erode(closed, NEIGHBOURS)), np.uint8(DIMMEST * usual + 1))
