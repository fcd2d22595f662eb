"""One piece of writing, lifted off the page with the scan's own detail and greys."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Grey, Integers
from inkgate.signature.cleaning.lighting import against_paper
from inkgate.signature.cleaning.preparing import grey_of
from inkgate.signature.cleaning.regions import Hull, Regions
from inkgate.signature.cleaning.strokes import InkMap, widened
from inkgate.signature.cleaning.view import View, shrunk_to
from inkgate.signature.runs import Levels

MARGIN = 0.08  # of the piece's length, all round: a pale tail may run on past what was found
MIN_PIXELS = 60  # of the view
SOLID = 0.65  # of the square round it, which a disc fills to 0.79
MAX_PIXELS = 700_000
FRINGE = 0.6  # of Otsu's level: a stroke reaches out to here, but must pass the level itself
PEN_QUANTILE = 0.95
UNDER_A_BLOT = 0.3  # a guess, since nothing shows how far a stroke runs on under one
MIN_CORE = 3  # pixels above the level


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


def lift(view: View, strokes: InkMap, outlines: Sequence[np.ndarray]) -> Writing | None:
    """None if the piece does not stand out from the paper."""
    window = _window(outlines)
    pen, other, unsure = (each[window] for each in (strokes.pen, strokes.other, strokes.unsure))
    inside = np.zeros(pen.shape, np.uint8)
    cv2.fillPoly(inside, outlines, (1,), offset=_origin(window))
    own, foreign = pen & (inside > 0), other | pen & (inside == 0)

    # A speck, a scrap of print that the pen finder was not sure of, or a punched hole.
    solid = np.count_nonzero(own) > SOLID * max(cv2.boundingRect(inside)[2:]) ** 2
    if solid or np.count_nonzero(own & ~unsure) < MIN_PIXELS:
        return None

    to_page = np.divide(view.page.shape[1::-1], strokes.pen.shape[::-1])
    left, top = corner = np.rint(np.negative(_origin(window)) * to_page).astype(int)
    right, bottom = corner + np.rint(pen.shape[::-1] * to_page).astype(int)
    crop = view.page[top:bottom, left:right]
    grey = grey_of(shrunk_to(crop, MAX_PIXELS))

    detail = grey.shape[1] / pen.shape[1]
    darkness, floor = against_paper(grey, ~widened(pen | other), view.run * detail)
    # The fringe of a stroke is the pen's, unless other ink is nearer.
    free = _enlarged(own | ~widened(foreign), grey)
    core, crossed = _enlarged(own, grey), _enlarged(own & unsure, grey)
    level = _ink_level(Levels(darkness, core & ~crossed & (darkness > floor)))
    inked = darkness > max(floor, int(FRINGE * level))
    kept = _joined_to(core & (darkness > int(level)), inked & free)
    if not (level and kept.any()):
        return None

    x, y, width, height = cv2.boundingRect(kept.view(np.uint8))
    box = np.array([x, y, x + width, y + height]) * crop.shape[1] / grey.shape[1]
    removed = darkness * (inked & ~kept).view(np.uint8)
    lifted = _mended(darkness * kept.view(np.uint8), crossed & kept, detail)
    return Writing(
        darkness=lifted,
        removed=removed,
        box=np.rint(box).astype(np.intp) + np.tile(corner, 2),
        pen=Levels(lifted, kept).quantile(PEN_QUANTILE),
        floor=floor,
        hidden=_hidden(own, unsure, other, strokes.near_blot[window]),
    )


def _window(outlines: Sequence[np.ndarray]) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(np.vstack(outlines))
    margin = 4 + round(MARGIN * max(width, height))
    rows = slice(max(0, top - margin), top + height + margin)
    return rows, slice(max(0, left - margin), left + width + margin)


def _origin(window: tuple[slice, slice]) -> tuple[int, int]:
    return -window[1].start, -window[0].start


def _ink_level(levels: Levels) -> float:
    """Otsu's level in the limit of endless paper, so that the margin cannot move it."""
    counts = levels.counts[::-1]
    darker = counts.cumsum()
    total = (counts * np.arange(255.0, -1, -1)).cumsum()
    best = (total * total / np.maximum(darker, 1)).argmax()
    return float(total[best] / max(darker[best], 1) / 2)


def _enlarged(pixels: Flags, like: Grey) -> Flags:
    if pixels.all() or not pixels.any():
        return np.full(like.shape, pixels[0, 0])
    return cv2.resize(pixels.view(np.uint8) * np.uint8(255), like.shape[::-1]) > 127


def _joined_to(seeds: Flags, ink: Flags) -> Flags:
    marks = Regions(ink)
    return marks.pixels_of(marks.holding(seeds) >= MIN_CORE)


def _hidden(own: Flags, unsure: Flags, other: Flags, near_blot: Flags) -> float:
    """By the strokes that are crossed, or by how much of their outline's area other ink fills."""
    shares = [_share(unsure, own), _share(other, Hull(own).pixels())] if other.any() else [0]
    return float(max(*shares, UNDER_A_BLOT * (near_blot & own).any()))


def _share(pixels: Flags, of: Flags) -> float:
    return float(np.count_nonzero(pixels & of) / np.count_nonzero(of))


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
