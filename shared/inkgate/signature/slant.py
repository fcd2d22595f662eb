"""The Slant Measure of Alonso-Fernandez et al.: how much of the ink has no one direction.

The paper leaves its structuring elements to another paper, so the rays are a reconstruction.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Integers
from inkgate.signature.bits import Bits, offsets_of
from inkgate.signature.compiled import Row, Table, compiled
from inkgate.signature.ink import Ink

DIRECTIONS = 32  # the paper's
WIDTH = 512  # this, the ray and the trim give error rates like the paper's
RAY_LENGTH = 10
TRIM = 0.01
MAX_HEIGHT = 2 * WIDTH  # or one upright stroke would be stretched without bound
SAMPLE = 256  # ink pixels: enough to place a median to within about a third of a step

_RAYS = np.outer(np.exp(-2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS), range(1, RAY_LENGTH))


def preprocess(ink: Ink) -> NDArray[np.uint8]:
    """The paper's steps: binarise, close, cut the outer traces, fix the width. Ink is 1."""
    binary = cv2.threshold(ink.darkness, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    closed = cv2.morphologyEx(binary, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    body = closed[_inner(closed.sum(axis=1, dtype=np.uint16))]
    body = body[:, _inner(body.sum(axis=0, dtype=np.uint16))]
    height, width = body.shape
    scale = min(WIDTH / width, MAX_HEIGHT / height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return np.asarray(cv2.resize(body, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def erosion_counts(binary: NDArray[np.uint8]) -> Integers:
    """The pixels left by each of the 32 erosions of a preprocessed signature."""
    return Bits.of(binary).eroded(_RAYS).areas()


def slant_map(ink: Ink) -> NDArray[np.uint8]:
    """For each pixel of preprocess(ink), how many of the 32 erosions leave it."""
    binary = preprocess(ink)
    counts = np.zeros_like(binary)
    counts[binary > 0] = _survivals(binary, cv2.countNonZero(binary))
    return counts


def slant_measure(ink: Ink) -> float:
    """Where the cumulative histogram of the slant map reaches half of the ink: 0 to 32."""
    counts = _survivals(preprocess(ink), SAMPLE)
    cumulative = np.bincount(counts, minlength=DIRECTIONS + 1).cumsum()
    return float(np.interp(SAMPLE / 2, cumulative, np.arange(DIRECTIONS + 1)))


def _survivals(binary: NDArray[np.uint8], sample: int) -> Integers:
    """The slant map at so many inked pixels, evenly spread. For a few, eroding all costs more."""
    margins = (RAY_LENGTH,) * 4
    padded = cv2.copyMakeBorder(binary, *margins, cv2.BORDER_CONSTANT).view(bool)
    inked = np.flatnonzero(padded)
    pixels = inked[np.arange(sample) * inked.size // sample]
    return _whole_rays(padded.ravel(), pixels, offsets_of(_RAYS, padded.shape[1]))


@compiled
def _whole_rays(inked: Row[np.bool_], pixels: Row[np.intp], rays: Table[np.intp]) -> Integers:
    counts = np.zeros(len(pixels), np.intp)
    for index, pixel in enumerate(pixels):
        for ray in range(DIRECTIONS):
            whole = True
            for step in range(RAY_LENGTH - 1):
                whole &= inked[np.uint64(pixel + rays[ray, step])]
            counts[index] += whole
    return counts


def _inner(profile: NDArray[np.generic]) -> slice:
    cumulative = profile.cumsum(dtype=np.int64)
    first, last = np.searchsorted(cumulative, cumulative[-1] * np.array([TRIM, 1 - TRIM]))
    return slice(first, last + 1)
