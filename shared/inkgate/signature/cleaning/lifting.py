"""Some of the marks, lifted off the page with the scan's own detail and greys."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Grey
from inkgate.signature.cleaning.handwriting import MIN_PIXELS, TAIL, Handwriting
from inkgate.signature.cleaning.levels import Levels
from inkgate.signature.cleaning.marks import Cluster, Marks
from inkgate.signature.cleaning.strokes import EVEN, SURE, joined_to
from inkgate.signature.images import enlarged, widened, window_round

FRINGE = 0.6  # of Otsu's level: a stroke reaches out to here, but must pass the level itself
MIN_CORE = 3  # pixels above the level
PEN_QUANTILE = 0.95
UNSEEN = 0.3  # a guess at the share that lies under a blot, or between the dots of a broken line
BROKEN = 80  # marks
SCRAPS = 0.12  # of all the ink: if less is surely this writing, it may be scraps of a stamp


@dataclass(frozen=True, eq=False)
class Writing:
    darkness: Grey  # a tight crop, on paper that is exactly 0
    corner: tuple[int, int]  # its left and top in the handwriting's darkness
    pen: float  # the darkness of its dark parts
    hidden: float  # the share of the strokes that other ink crosses, or that may not be a pen's
    share: float  # of all the ink in and round the handwriting


def lift(handwriting: Handwriting, marks: Marks, cluster: Cluster) -> Writing | None:
    """Takes a cluster's strokes from the scan. Returns None if they are too faint."""
    window = window_round(cluster.box, 2 * TAIL, marks.labels.shape)
    chances = handwriting.chances[window]
    labels, chosen = marks.labels[window], np.zeros(marks.count, bool)
    chosen[cluster.labels] = True
    own = labels > 0 if chosen[1:].all() else chosen.take(labels)
    if np.count_nonzero(own & (chances > EVEN)) < MIN_PIXELS:
        return None
    other = (chances > 0) & ~own
    other &= np.count_nonzero(other) >= MIN_PIXELS  # less is the strokes' own fringe, or dust
    unsure = own & (handwriting.crossed[window] | (chances < EVEN)) & widened(other, 2)

    detail = np.divide(handwriting.darkness.shape, marks.labels.shape)
    (top, bottom), (left, right) = (
        (round(side.start * by), round(side.stop * by))
        for side, by in zip(window, detail, strict=True)
    )
    darkness = handwriting.darkness[top:bottom, left:right]
    # The fringe of a stroke is the pen's, unless other ink is nearer.
    free, core, crossed = (
        enlarged(each, darkness.shape) for each in (own | ~widened(other), own, unsure)
    )
    level = _ink_level(Levels(darkness, core & ~crossed & (darkness > 0)))
    inked = free & (darkness > int(FRINGE * level))
    kept = joined_to(core & (darkness > int(level)), inked, MIN_CORE)
    if not (level and kept.any()):
        return None

    lifted = _mended(darkness * kept, crossed & kept, detail[0])
    x, y, width, height = cv2.boundingRect(lifted)
    hidden = _hidden(own, unsure, other & (labels == 0))
    gappy = len(cluster.labels) > BROKEN or handwriting.near_blot[window][own].any()
    all_ink = np.count_nonzero(handwriting.chances)
    scraps = np.count_nonzero(own & (chances > SURE)) < SCRAPS * all_ink < np.count_nonzero(other)
    return Writing(
        darkness=lifted[y : y + height, x : x + width],
        corner=(left + x, top + y),
        pen=Levels(lifted, kept).quantile(PEN_QUANTILE),
        hidden=max(hidden, UNSEEN * bool(gappy or scraps)),
        share=np.count_nonzero(own) / all_ink,
    )


def _ink_level(levels: Levels) -> float:
    """Otsu's level in the limit of endless paper, so that the margin cannot move it."""
    counts = levels.counts[::-1]
    darker = counts.cumsum()
    total = (counts * np.arange(255.0, -1, -1)).cumsum()
    best = (total * total / np.maximum(darker, 1)).argmax()
    return float(total[best] / max(darker[best], 1) / 2)


def _hidden(own: Flags, unsure: Flags, printed: Flags) -> float:
    """Returns the share of the strokes that is crossed, or of their hull that is print."""
    if not printed.any():
        return 0
    outlines, _ = cv2.findContours(own.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    corners = cv2.convexHull(np.concatenate(outlines))
    hull = cv2.fillConvexPoly(np.zeros(own.shape, np.uint8), corners, (1,)).view(bool)
    return max(_share(unsure, own), _share(printed, hull))


def _share(pixels: Flags, of: Flags) -> float:
    return float(np.count_nonzero(pixels & of) / np.count_nonzero(of))


def _mended(darkness: Grey, crossed: Flags, detail: float) -> Grey:
    """Gives crossed strokes the grey nearby, since their own is not the pen's."""
    if not crossed.any():
        return darkness
    clear = (darkness > 0) & ~crossed
    size, usual = (round(5 * detail) | 1,) * 2, darkness[clear if clear.any() else crossed].mean()
    total, count = (
        cv2.blur(each, size)[crossed] for each in (darkness * clear, clear * np.uint8(255))
    )
    nearby = (255.0 * total + 5 * usual) / (count + 5.0)
    darkness[crossed] = np.minimum(darkness[crossed], 1.2 * nearby + 1)
    return darkness
