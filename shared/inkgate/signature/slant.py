"""The Slant Measure of Alonso-Fernandez et al.: how much of the ink has no one direction.

The paper leaves its structuring elements to another paper, so the rays are a reconstruction.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Flags, Integers
from inkgate.signature.compiled import Row, compiled
from inkgate.signature.ink import Ink

DIRECTIONS = 32  # the paper's
WIDTH = 512  # this, the ray and the trim give error rates like the paper's
RAY_LENGTH = 10
TRIM = 0.01
MAX_HEIGHT = 2 * WIDTH  # or one upright stroke would be stretched without bound
SAMPLE = 256  # ink pixels: enough to place a median to within about a third of a step

_WORD = 64  # pixels that are eroded at once, as the bits of one number
_STRIDE = WIDTH + _WORD  # of a padded row
_STEPS = np.outer(np.exp(-2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS), np.arange(RAY_LENGTH))
# For each direction, how far each pixel of its ray lies from the anchor, in the padded image.
_RAYS = np.rint(_STEPS.imag).astype(np.intp) * _STRIDE + np.rint(_STEPS.real).astype(np.intp)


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


def erosion_counts(binary: NDArray[np.uint8]) -> NDArray[np.int64]:
    """The pixels left by each of the 32 erosions of a preprocessed signature."""
    words = _packed(_padded(binary))
    left = _eroded(words, np.flatnonzero(words))
    return np.asarray(np.bitwise_count(left).sum(axis=0), np.int64)


def slant_map(ink: Ink) -> NDArray[np.uint8]:
    """For each pixel of preprocess(ink), how many of the 32 erosions leave it."""
    binary = preprocess(ink)
    padded, counts = _padded(binary), np.zeros_like(binary)
    counts[binary > 0] = _survivals(padded, np.flatnonzero(padded))
    return counts


def slant_measure(ink: Ink) -> float:
    """Where the cumulative histogram of the slant map reaches half of the ink: 0 to 32."""
    padded = _padded(preprocess(ink))
    pixels = np.flatnonzero(padded)
    counts = _survivals(padded, pixels[np.arange(SAMPLE) * pixels.size // SAMPLE])
    cumulative = np.bincount(counts, minlength=DIRECTIONS + 1).cumsum()
    return float(np.interp(SAMPLE / 2, cumulative, np.arange(DIRECTIONS + 1)))


def _inner(profile: NDArray[np.generic]) -> slice:
    cumulative = profile.cumsum(dtype=np.int64)
    first, last = np.searchsorted(cumulative, cumulative[-1] * np.array([TRIM, 1 - TRIM]))
    return slice(first, last + 1)


def _padded(binary: NDArray[np.uint8]) -> Flags:
    margins = RAY_LENGTH, RAY_LENGTH, 0, _STRIDE - binary.shape[1]
    return cv2.copyMakeBorder(binary, *margins, cv2.BORDER_CONSTANT).view(bool)


def _packed(padded: Flags) -> NDArray[np.uint64]:
    return np.packbits(padded, bitorder="little").view("<u8")


def _survivals(padded: Flags, pixels: Integers) -> Integers:
    """How many of the erosions leave each of these pixels."""
    bits = np.uint64(1) << (pixels % _WORD).astype(np.uint64)
    left = _eroded(_packed(padded), pixels // _WORD) & bits[:, None]
    return np.asarray(np.count_nonzero(left, axis=1))


@compiled
def _eroded(words: Row[np.uint64], chosen: Row[np.intp]) -> NDArray[np.uint64]:
    """What each erosion leaves of each chosen word: a ray must meet no paper."""
    eroded = np.empty((len(chosen), DIRECTIONS), np.uint64)
    for index in range(len(chosen)):
        for ray in range(DIRECTIONS):
            left = words[chosen[index]]
            for step in range(1, RAY_LENGTH):
                first, shift = chosen[index] + _RAYS[ray, step] // _WORD, _RAYS[ray, step] % _WORD
                rest = words[first + 1] << np.uint64(1) << np.uint64(_WORD - 1 - shift)
                left &= words[first] >> np.uint64(shift) | rest
            eroded[index, ray] = left
    return eroded
