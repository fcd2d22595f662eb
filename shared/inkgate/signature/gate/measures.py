"""Measures of an ink's shape. All are ratios, so the scan's resolution does not move them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import Grey, Integers, as_grey
from inkgate.signature.ink import Ink
from inkgate.signature.tuning import BODY, FLAT_DASH, GRAZED, SHARP_EDGE, STEEPEST


@dataclass(frozen=True)
class Shape:
    travel: float  # the length of the pen's path, in diagonals of the signature
    crossings: float  # strokes met by an average inked row, plus by such a column: 2 for a dash
    softness: float  # the width of a stroke's edge in its most blurred direction, in diagonals
    density: float  # ink over the square of the diagonal


def measure(ink: Ink) -> Shape:
    height, width = ink.darkness.shape
    diagonal = math.hypot(height, width)
    padded = as_grey(cv2.copyMakeBorder(ink.darkness, 1, 1, 1, 1, cv2.BORDER_CONSTANT))
    body = np.flatnonzero(padded > BODY)
    if not body.size:
        return Shape(0, 0, 0, 0)
    row = padded.shape[1]
    left, right, above, below = (padded.take(body + step) <= BODY for step in (-1, 1, -row, row))
    outline = int(np.count_nonzero(left | right | above | below))
    steepness = _steepness(padded, body, rank=int(STEEPEST * outline))
    rows, columns = (np.count_nonzero(ink.darkness.max(axis)) for axis in (1, 0))
    return Shape(
        travel=outline / 2 / diagonal,
        crossings=float(np.count_nonzero(left) / rows + np.count_nonzero(above) / columns),
        softness=max(0, (255 - BODY) / max(1, steepness) - SHARP_EDGE) / diagonal,
        density=body.size / diagonal**2,
    )


def _steepness(image: Grey, body: Integers, rank: int) -> float:
    """How fast the steepest edges fall, in the direction where that is slowest.

    Motion blurs in one direction only. The few edges that are steeper than `rank` are left out.
    """
    darkness, slopes = image.take(body).astype(np.int16), []
    for across, down in (1, 0), (0, 1), (1, 1), (-1, 1):
        beside = image.take(body + (down * image.shape[1] + across))
        drops = darkness - beside.clip(BODY, 255)
        slopes.append(max(0, np.partition(drops, -1 - rank)[-1 - rank]) / math.hypot(across, down))
    return float(min(slopes))


def is_mere_mark(ink: Ink) -> bool:
    """Whether the ink is a wavy dash, or fits one conic as an X, a tick, an arc or a ring does."""
    places = np.argwhere(ink.darkness > BODY)
    narrow, wide = sorted(cv2.minAreaRect(places.astype(np.int32))[1])
    if narrow < FLAT_DASH * wide:
        return True
    y, x = (places / ink.darkness.shape - 0.5).T
    terms = np.array([x * x, x * y, y * y, x, y, np.ones_like(x)])
    a, b, c, d, e, _ = curve = np.linalg.eigh(terms @ terms.T).eigenvectors[:, 0]
    slopes = np.hypot(2 * a * x + b * y + d, b * x + 2 * c * y + e)
    return bool(np.mean(np.abs(curve @ terms) <= 0.03 * slopes) > 0.98)


def severed(ink: Ink, touches: Sequence[bool]) -> float:
    """How cut the ink looks at the worst of the sides that touch the page's edge."""
    darkness = ink.darkness
    sides = darkness.T, darkness, darkness.T[::-1], darkness[::-1]
    mean = cv2.mean(darkness)[0]
    return max(_cut(side, mean) for side, at in zip(sides, touches, strict=True) if at)


def _cut(darkness: Grey, mean: float) -> float:
    """Counts the strokes that end on the top edge, plus up to 2 if the ink is thick there."""
    edge = darkness[:2]
    if edge[0].mean() < GRAZED * mean:
        return 0
    inked = edge.max(axis=0) > BODY / 2
    strokes = int(inked[0]) + int((inked[1:] > inked[:-1]).sum())
    if strokes == 3 and np.ptp(np.flatnonzero(inked)) < inked.size / 3:
        strokes = 2  # close together, they are the edge of one letter, and little is lost
    return strokes + min(2, float(edge.mean()) / max(mean, 1))
