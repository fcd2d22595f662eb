"""A date or a second signature may stand as close to a name as its own words do."""

import cv2
import numpy as np

from inkgate.signature.cleaning.finishing import tight
from inkgate.signature.cleaning.grouping import Marks, lanes
from inkgate.signature.ink import Ink
from inkgate.signature.measures import could_be_a_signature

MIN_LANE = 0.04  # of the larger side's length
MIN_SIDE = 0.12  # of the ink: less does little to a score
MIN_PART = 0.25
MAX_LANES = 2


def parts_of(ink: Ink) -> list[Ink]:
    """What lies on either side of the widest lanes of bare paper, the widest first."""
    marks = Marks.of((ink.darkness > 0).view(np.uint8))
    major, parts = marks.major(), []
    dots = np.isin(np.arange(len(marks.ink)), major, invert=True)
    for lane in lanes(marks, major):
        shares = [marks.ink[side].sum() / marks.ink[major].sum() for side in lane.sides]
        length = max(marks.extents(side).max() for side in lane.sides)
        if lane.width >= MIN_LANE * length and min(shares) >= MIN_SIDE:
            sides = zip(lane.sides, shares, strict=True)
            parts.append(
                [marks.with_dots(side, dots) for side, share in sides if share >= MIN_PART]
            )
    inks = (_only(outlines, ink) for sides in parts[:MAX_LANES] for outlines in sides)
    return [each for each in inks if could_be_a_signature(each)]


def _only(outlines: list[np.ndarray], ink: Ink) -> Ink:
    inside = np.zeros_like(ink.darkness)
    cv2.fillPoly(inside, outlines, (1,))
    return Ink(tight(ink.darkness * inside))
