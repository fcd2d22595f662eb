"""One piece of writing, lifted off the page with the scan's own detail and greys."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import NEIGHBOURS, Flags, Grey, Integers, as_grey, quantile
from inkgate.signature.cleaning.lighting import against_paper
from inkgate.signature.cleaning.pen_finder import LIKELY, SURE, PenMap, seeded
from inkgate.signature.cleaning.preparing import grey_of
from inkgate.signature.cleaning.view import View, shrunk_to

MARGIN = 0.08  # of the piece's length, all round: a pale tail may run on past what was found
MAX_PIXELS = 700_000
FRINGE = 0.6  # of Otsu's level: a stroke reaches out to here, but must pass the level itself
PEN_QUANTILE = 0.95
SURELY_NOT, UNLIKELY, EVEN, UNSURE = 12, 75, 128, 190  # chances of pen, of 255
MUCH_PRINT = 0.1  # of the ink: among so much, doubt counts against a mark


@dataclass(frozen=True, eq=False)
class Writing:
    darkness: Grey  # against the paper nearby, which is exactly 0
    removed: Grey  # what else was there, in the same frame
    box: Integers  # of the strokes on the page: left, top, right, bottom
    pen: float  # the darkness of its dark parts
    floor: int  # the paper's grain is no darker than this
    hidden: float  # the share of the strokes that other ink crosses, or that may not be a pen's

    @property
    def length(self) -> float:
        return math.dist(self.box[:2], self.box[2:])


def lift(view: View, found: PenMap, outlines: Sequence[np.ndarray]) -> Writing | None:
    """None if what the pen finder saw does not stand out from the paper."""
    window = _window(outlines)
    own = np.zeros_like(found.pen[window])
    cv2.fillPoly(own, outlines, (1,), offset=_origin(window))
    pen, other, strokes = found.pen[window], found.other[window], found.strokes[window]
    pen = pen * (
        cv2.dilate(strokes & ~own, NEIGHBOURS) == 0
    )  # another piece's strokes are not this one's

    to_page = np.divide(view.page.shape[1::-1], found.pen.shape[::-1])
    left, top = corner = np.rint(np.negative(_origin(window)) * to_page).astype(int)
    right, bottom = corner + np.rint(pen.shape[::-1] * to_page).astype(int)
    crop = view.page[top:bottom, left:right]
    grey = grey_of(shrunk_to(crop, MAX_PIXELS))

    detail = grey.shape[1] / own.shape[1]
    bare = cv2.dilate(np.maximum(found.pen[window], other), NEIGHBOURS) < LIKELY / 2
    darkness, floor = against_paper(grey, bare, view.run * detail)
    pen, other = (as_grey(cv2.resize(each, grey.shape[::-1])) for each in (pen, other))
    level = _ink_level(darkness[(pen > LIKELY) & (other < LIKELY) & (darkness > floor)])
    inked = darkness > max(floor, FRINGE * level)
    kept = _whole_strokes(inked, darkness > level, pen, detail)
    if not (level and kept.any()):
        return None

    crossed = kept & (other > LIKELY)
    x, y, width, height = cv2.boundingRect(kept.view(np.uint8))
    box = np.array([x, y, x + width, y + height]) * crop.shape[1] / grey.shape[1]
    removed = darkness * (inked & ~kept)
    lifted = _mended(darkness * kept, crossed, detail)
    return Writing(
        darkness=lifted,
        removed=removed,
        box=np.rint(box).astype(np.intp) + np.tile(corner, 2),
        pen=quantile(lifted[kept], PEN_QUANTILE),
        floor=floor,
        hidden=float(np.count_nonzero(crossed | kept & (pen < UNSURE)) / np.count_nonzero(kept)),
    )


def _window(outlines: Sequence[np.ndarray]) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(np.vstack(outlines))
    margin = 4 + round(MARGIN * max(width, height))
    rows = slice(max(0, top - margin), top + height + margin)
    return rows, slice(max(0, left - margin), left + width + margin)


def _origin(window: tuple[slice, slice]) -> tuple[int, int]:
    return -window[1].start, -window[0].start


def _ink_level(values: Grey) -> float:
    """Otsu's level in the limit of endless paper, so that the margin cannot move it."""
    counts = np.bincount(values, minlength=256)[::-1]
    darker = counts.cumsum()
    total = (counts * np.arange(255.0, -1, -1)).cumsum()
    best = (total * total / np.maximum(darker, 1)).argmax()
    return float(total[best] / max(darker[best], 1) / 2)


def _whole_strokes(inked: Flags, dark: Flags, pen: Grey, detail: float) -> Flags:
    """Doubtful ink goes with what it is joined to, so a signature alone comes through untouched."""
    doubtful, surely_not = inked & (pen < EVEN), inked & (pen < SURELY_NOT)
    among_print = np.count_nonzero(surely_not) > MUCH_PRINT * np.count_nonzero(inked)
    seeds = inked & (pen < UNLIKELY) if among_print else surely_not
    printed = seeded(doubtful, seeds, math.ceil(3 * detail**2))
    rest = inked & ~printed
    return seeded(rest, rest & dark & (pen > (LIKELY + SURE) / 2), 3)


def _mended(darkness: Grey, crossed: Flags, detail: float) -> Grey:
    """Where other ink crosses a stroke the grey is not the pen's, so it takes the grey nearby."""
    if not crossed.any():
        return darkness
    clear = (darkness > 0) & ~crossed
    size = (round(5 * detail) | 1,) * 2
    total, count = (cv2.blur(each.astype(np.float32), size) for each in (darkness * clear, clear))
    usual = darkness[clear if clear.any() else crossed].mean()
    nearby = (total[crossed] + 0.02 * usual) / (count[crossed] + 0.02)
    darkness[crossed] = np.minimum(darkness[crossed], 1.2 * nearby + 1)
    return darkness
