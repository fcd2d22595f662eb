"""The Slant Measure of Alonso-Fernandez et al.: how much of the ink has no one direction.

The paper leaves its structuring elements to another paper, so the rays are a reconstruction.
"""

from functools import cache

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from inkgate.signature.arrays import Integers
from inkgate.signature.ink import Ink
from inkgate.signature.tuning import RAY_LENGTH, SLANT_WIDTH, TRIM

DIRECTIONS = 32  # the paper's
MAX_HEIGHT = 2 * SLANT_WIDTH  # or one upright stroke would be stretched without bound
SAMPLE = 256  # ink pixels: enough to place a median to within about a third of a step

# A row of x + iy for each direction: the pixels from a ray's start to its end.
_RAYS = np.outer(
    np.exp(-2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS), range(RAY_LENGTH)
).round()


def preprocess(ink: Ink) -> NDArray[np.uint8]:
    """The paper's steps: binarise, close, cut the outer traces, fix the width. Ink is 1."""
    binary = cv2.threshold(ink.darkness, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    closed = cv2.morphologyEx(binary, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    body = closed[_inner(closed.sum(axis=1, dtype=np.uint16))]
    body = body[:, _inner(body.sum(axis=0, dtype=np.uint16))]
    height, width = body.shape
    scale = min(SLANT_WIDTH / width, MAX_HEIGHT / height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return np.asarray(cv2.resize(body, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def erosion_counts(binary: NDArray[np.uint8]) -> Integers:
    """The pixels left by each of the 32 erosions of a preprocessed signature."""
    return np.array([cv2.countNonZero(eroded) for eroded in _erosions(binary)])


def structuring_element(pixels: NDArray[np.complexfloating]) -> NDArray[np.uint8]:
    """The kernel that holds these pixels, each given as x + iy from its centre."""
    x, y = np.rint([pixels.real, pixels.imag]).astype(np.intp)
    kernel = np.zeros((2 * abs(y).max() + 1, 2 * abs(x).max() + 1), np.uint8)
    kernel[y + kernel.shape[0] // 2, x + kernel.shape[1] // 2] = 1
    return kernel


def slant_map(ink: Ink) -> NDArray[np.uint8]:
    """For each pixel of preprocess(ink), how many of the 32 erosions leave it."""
    return np.asarray(np.sum(_erosions(preprocess(ink)), axis=0), np.uint8)


def slant_measure(ink: Ink) -> float:
    """Where the cumulative histogram of the slant map reaches half of the ink: 0 to 32."""
    counts = _sampled_map(preprocess(ink))
    cumulative = np.bincount(counts, minlength=DIRECTIONS + 1).cumsum()
    return float(np.interp(SAMPLE / 2, cumulative, np.arange(DIRECTIONS + 1)))


def _erosions(binary: NDArray[np.uint8]) -> list[MatLike]:
    return [
        cv2.erode(binary, kernel, borderType=cv2.BORDER_CONSTANT, borderValue=0)
        for kernel in _ray_kernels()
    ]


@cache
def _ray_kernels() -> list[NDArray[np.uint8]]:
    return [structuring_element(ray) for ray in _RAYS]


def _sampled_map(binary: NDArray[np.uint8]) -> Integers:
    """The slant map at SAMPLE inked pixels, evenly spread. Eroding them all costs far more."""
    margins = (RAY_LENGTH,) * 4
    padded = cv2.copyMakeBorder(binary, *margins, cv2.BORDER_CONSTANT).view(bool)
    inked = np.flatnonzero(padded)
    pixels = inked[np.arange(SAMPLE) * inked.size // SAMPLE]
    rays = (_RAYS.imag * padded.shape[1] + _RAYS.real).astype(np.intp)
    return np.asarray(padded.take(rays[..., None] + pixels).all(axis=1).sum(axis=0))


def _inner(profile: NDArray[np.generic]) -> slice:
    cumulative = profile.cumsum(dtype=np.int64)
    first, last = np.searchsorted(cumulative, cumulative[-1] * np.array([TRIM, 1 - TRIM]))
    return slice(first, last + 1)
