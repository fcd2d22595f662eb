"""The Slant Measure of Alonso-Fernandez et al.: how much of the ink has no one direction.

The paper leaves its structuring elements to another paper, so the rays are a reconstruction.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from inkgate.signature.ink import Ink

DIRECTIONS = 32  # the paper's
WIDTH = 512  # this, the ray and the trim give error rates like the paper's
RAY_LENGTH = 10
TRIM = 0.01
MAX_HEIGHT = 2 * WIDTH  # or one upright stroke would be stretched without bound
SAMPLE = 256  # ink pixels: enough to place a median to within about a third of a step

_BATCH = 1000  # pixels: their windows then stay in the processor's cache
_REACH = RAY_LENGTH - 1
_SIDE = 2 * _REACH + 1


def _rays() -> NDArray[np.intp]:
    """A column for each direction: its ray's places in a flattened window round the anchor."""
    angles = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    steps = np.arange(RAY_LENGTH)[:, None]
    rows = _REACH - np.rint(steps * np.sin(angles)).astype(np.intp)
    return np.asarray(rows * _SIDE + _REACH + np.rint(steps * np.cos(angles)).astype(np.intp))


_RAYS = _rays()


def preprocess(ink: Ink) -> NDArray[np.uint8]:
    """The paper's steps: binarise, close, cut the outer traces, fix the width. Ink is 1."""
    binary = cv2.threshold(ink.darkness, 0, 1, cv2.THRESH_BINARY | cv2.THRESH_OTSU)[1]
    closed = cv2.morphologyEx(binary, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    body = closed[_inner(cv2.reduce(closed, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel())]
    body = body[:, _inner(cv2.reduce(body, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel())]
    height, width = body.shape
    scale = min(WIDTH / width, MAX_HEIGHT / height)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return np.asarray(cv2.resize(body, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def erosion_counts(binary: NDArray[np.uint8]) -> NDArray[np.int64]:
    """The pixels left by each of the 32 erosions of a preprocessed signature."""
    return np.asarray(_survivals(binary, _inked(binary)).sum(axis=1), np.int64)


def slant_map(ink: Ink) -> NDArray[np.uint8]:
    """For each pixel of preprocess(ink), how many of the 32 erosions leave it."""
    binary = preprocess(ink)
    pixels = _inked(binary)
    counts = np.zeros_like(binary)
    counts.flat[pixels] = _survivals(binary, pixels).sum(axis=0)
    return counts


def slant_measure(ink: Ink) -> float:
    """Where the cumulative histogram of the slant map reaches half of the ink: 0 to 32."""
    binary = preprocess(ink)
    pixels = _inked(binary)
    sample = pixels[np.arange(SAMPLE) * pixels.size // SAMPLE]
    counts = _survivals(binary, sample).sum(axis=0)
    cumulative = np.bincount(counts, minlength=DIRECTIONS + 1).cumsum()
    return float(np.interp(SAMPLE / 2, cumulative, np.arange(DIRECTIONS + 1)))


def _inner(profile: NDArray[np.generic]) -> slice:
    cumulative = profile.cumsum(dtype=np.int64)
    first, last = np.searchsorted(cumulative, cumulative[-1] * np.array([TRIM, 1 - TRIM]))
    return slice(first, last + 1)


def _inked(binary: NDArray[np.uint8]) -> NDArray[np.intp]:
    return np.flatnonzero(binary.view(bool))


def _survivals(binary: NDArray[np.uint8], pixels: NDArray[np.intp]) -> NDArray[np.bool_]:
    """A row for each erosion and a column for each of these pixels: a ray must meet no paper."""
    padded = cv2.copyMakeBorder(binary, _REACH, _REACH, _REACH, _REACH, cv2.BORDER_CONSTANT)
    windows = as_strided(padded, (*binary.shape, _SIDE, _SIDE), padded.strides * 2)
    survivals = np.empty((DIRECTIONS, pixels.size), bool)
    for start in range(0, pixels.size, _BATCH):
        batch = slice(start, start + _BATCH)
        around = windows[np.divmod(pixels[batch], binary.shape[1])].reshape(-1, _SIDE**2)
        survivals[:, batch] = cv2.transpose(around).view(bool)[_RAYS].all(axis=0)
    return survivals
