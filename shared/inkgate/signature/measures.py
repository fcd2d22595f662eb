"""Measures of an ink's shape. All are ratios, so the scan's resolution does not move them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import Grey, quantile
from inkgate.signature.ink import Ink

BODY = 96  # of 255: the darkness at which a stroke's outline is drawn


@dataclass(frozen=True)
class Measures:
    travel: float  # the length of the pen's path, in diagonals of the signature
    crossings: float  # strokes met by an average row, plus by an average column: 2 for a dash
    softness: float  # the width of a stroke's edge, in diagonals
    density: float  # ink over the square of the diagonal


def measure(ink: Ink) -> Measures:
    height, width = ink.darkness.shape
    diagonal = math.hypot(height, width)
    flat = cv2.copyMakeBorder(ink.darkness, 1, 1, 1, 1, cv2.BORDER_CONSTANT).ravel()
    body = np.flatnonzero(flat > BODY)
    if not body.size:
        return Measures(0, 0, 0, 0)
    left, right, above, below = (flat[body + step] for step in (-1, 1, -width - 2, width + 2))
    lightest = np.minimum(np.minimum(left, right), np.minimum(above, below))
    outline = np.flatnonzero(lightest <= BODY)
    steepness = quantile(flat[body[outline]] - lightest[outline], 0.75)
    return Measures(
        travel=outline.size / 2 / diagonal,
        crossings=int((left <= BODY).sum()) / height + int((above <= BODY).sum()) / width,
        softness=255 / steepness / diagonal,
        density=body.size / diagonal**2,
    )


def is_cross(ink: Ink) -> bool:
    """Nearly all of the ink lies along the diagonals of its box."""
    down, across = np.abs(np.argwhere(ink.darkness > BODY) / ink.darkness.shape - 0.5).T
    return bool(np.mean(np.abs(down - across) < 0.12) > 0.95)


def severed(ink: Ink, touches: Sequence[bool]) -> float:
    """How cut the ink looks at the worst of the sides that touch the page's edge."""
    darkness = ink.darkness
    sides = darkness.T, darkness, darkness.T[::-1], darkness[::-1]
    return max((_cut(side) for side, at in zip(sides, touches, strict=True) if at), default=0)


def _cut(darkness: Grey) -> float:
    """Strokes that end on the top edge, plus up to 2 for ink as thick there as in the middle."""
    edge = darkness[:2]
    inked = edge.max(axis=0) > BODY / 2
    strokes = int(inked[0]) + int((inked[1:] > inked[:-1]).sum())
    if strokes == 3 and np.ptp(np.flatnonzero(inked)) < inked.size / 3:
        strokes = 2  # close together, they are the edge of one letter, and little is lost
    return strokes + min(2, float(edge.mean()) / max(cv2.mean(darkness)[0], 1))
