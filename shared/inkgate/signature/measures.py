"""Measures of an ink's shape. All are ratios, so the scan's resolution does not move them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import Grey, Integers, as_grey
from inkgate.signature.compiled import Table, compiled
from inkgate.signature.ink import Ink
from inkgate.signature.runs import Runs, runs_of

BODY = 96  # of 255: the darkness at which a stroke's outline is drawn
SHARP_EDGE = 1.4  # pixels: sampling alone leaves an edge this wide
STEEPEST = 0.06  # of the outline
GRAZED = 0.3  # of the mean row's ink: with less, a crop only grazes the letters
FLAT = 0.15  # a dash's breadth over its length
_STEPS = 1.0, 1.0, 2**0.5, 2**0.5  # pixels to the next one across, down and on each diagonal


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
    runs = runs_of(padded > BODY)
    if not len(runs):
        return Shape(0, 0, 0, 0)
    body, outline, tops, drops = _survey(padded, runs)
    # Motion blurs in one direction only, so each of four has its own steepest edges.
    steeper = drops[:, ::-1].cumsum(axis=1) <= int(STEEPEST * outline)
    steepness = float(((255 - steeper.sum(axis=1)) / _STEPS).min())
    rows, columns = (np.count_nonzero(ink.darkness.max(axis)) for axis in (1, 0))
    return Shape(
        travel=outline / 2 / diagonal,
        crossings=float(len(runs) / rows + tops / columns),
        softness=max(0, (255 - BODY) / max(1, steepness) - SHARP_EDGE) / diagonal,
        density=body / diagonal**2,
    )


@compiled
def _survey(image: Table[np.uint8], runs: Runs) -> tuple[int, int, int, Integers]:
    """Counts the body's pixels, those on its outline, those with paper above them, and for each
    of four neighbours, how often it is lighter by each amount."""
    body = outline = tops = 0
    drops = np.zeros((len(_STEPS), 256), np.intp)
    for run in range(len(runs)):
        y, start, end = runs[run, 0], runs[run, 1], runs[run, 2]
        for x in range(start, end):
            above, below = image[y - 1, x], image[y + 1, x]
            body += 1
            tops += above <= BODY
            outline += (x == start) | (x == end - 1) | (min(above, below) <= BODY)
            around = image[y, x + 1], below, image[y + 1, x + 1], image[y + 1, x - 1]
            for way in range(len(_STEPS)):
                drops[way, image[y, x] - min(max(around[way], BODY), image[y, x])] += 1
    return body, outline, tops, drops


def could_be_a_signature(ink: Ink) -> bool:
    """More than a scrap of a line, a corner or a tick."""
    return measure(ink).crossings >= 3


def is_mere_mark(ink: Ink) -> bool:
    """A wavy dash, or what one curve of the second degree fits: an X, a tick, an arc or a ring."""
    places = np.argwhere(ink.darkness > BODY)
    narrow, wide = sorted(cv2.minAreaRect(places.astype(np.int32))[1])
    if narrow < FLAT * wide:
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
    """Strokes that end on the top edge, plus up to 2 for ink as thick there as in the middle."""
    edge = darkness[:2]
    if edge[0].mean() < GRAZED * mean:
        return 0
    inked = edge.max(axis=0) > BODY / 2
    strokes = int(inked[0]) + int((inked[1:] > inked[:-1]).sum())
    if strokes == 3 and np.ptp(np.flatnonzero(inked)) < inked.size / 3:
        strokes = 2  # close together, they are the edge of one letter, and little is lost
    return strokes + min(2, float(edge.mean()) / max(mean, 1))
