"""From each pixel's chance of pen to whole strokes.

Seen closely, a long flat sweep is much like a ruled line. So doubtful ink goes with what it is
joined to, and a signature that is alone comes through untouched.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgate.signature.arrays import NEIGHBOURS, Flags, Grey, as_grey
from inkgate.signature.cleaning.lighting import MIN_FLOOR, ground_brush
from inkgate.signature.cleaning.pen_finder import PenMap
from inkgate.signature.cleaning.preparing import grey_of
from inkgate.signature.cleaning.regions import Hull, Regions
from inkgate.signature.cleaning.ruling import ruled
from inkgate.signature.cleaning.view import MAX_RUN, View
from inkgate.signature.runs import Levels

SURELY_NOT, UNLIKELY, EVEN, SURE = 12, 50, 128, 215  # chances of pen, of 255
FRINGE = 0.25  # of the pen's darkness
# Of the pen's ink. With more print than this, clear of any stroke, doubt counts against a mark.
PRINT_WITHIN, PRINT_AROUND = 0.015, 0.1
# The shares of a doubtful stretch that must be unlikely among print, or surely not pen alone. A
# printed line is sure right up to the stroke that it meets. A sweep fades into doubt and out again.
UNLIKELY_SHARE, SURE_SHARE = 0.35, 0.6
MIN_SURE_PIXELS, SCRAP_PIXELS, OUTLYING_PIXELS = 4, 80, 160
THREAD_LENGTHS, THREAD_WIDTH = (22, 240), 6.5  # pixels
OWN_SHADES = 0.5, 1.15  # of the pen's darkness
HULL_MARGIN, BLOT_REACH = 16, 20  # pixels
BLOT = 150  # of 255: no stroke shows on a ground this dark
CONTEXT = 160  # pixels round the handwriting: what lies further off is no concern of its strokes
MARKER_COVER = 0.12  # of the page


@dataclass(frozen=True, eq=False)
class InkMap:
    """For each pixel of the view."""

    pen: Flags
    other: Flags  # the rest of the ink
    unsure: Flags  # of the pen's pixels, those that other ink crosses or that may not be the pen's
    near_blot: Flags


def find_strokes(view: View, found: PenMap) -> InkMap:
    grey = grey_of(view.darkness)
    relief = as_grey(cv2.morphologyEx(grey, cv2.MORPH_TOPHAT, ground_brush(view.run)))
    pen, other, unsure = np.zeros((3, *relief.shape), bool)
    sure = (found.pen > SURE) & (relief > MIN_FLOOR)
    if np.count_nonzero(sure) >= MIN_SURE_PIXELS and not _is_marker(view, relief):
        left, top, width, height = cv2.boundingRect(sure.view(np.uint8))
        rows = slice(max(0, top - CONTEXT), top + height + CONTEXT)
        near = rows, slice(max(0, left - CONTEXT), left + width + CONTEXT)
        pen[near], other[near], unsure[near] = _sort(
            relief[near], found.pen[near], found.other[near]
        )
    elif _is_marker(view, relief):
        pen = relief > relief.max() / 2
    blots = grey - relief > BLOT
    return InkMap(pen, other, unsure, widened(blots, BLOT_REACH) if blots.any() else blots)


def _is_marker(view: View, relief: Grey) -> bool:
    """The page is full of strokes too broad for the pen finder. The gate will name that cause."""
    return bool(view.run >= MAX_RUN and np.mean(relief > max(50, relief.max() / 2)) > MARKER_COVER)


def _sort(relief: Grey, chance: Grey, other_chance: Grey) -> tuple[Flags, Flags, Flags]:
    sure, unlikely = (chance > SURE) & (relief > MIN_FLOOR), chance < UNLIKELY
    shades = Levels(relief, sure)
    inked = relief > max(MIN_FLOOR, int(FRINGE * shades.quantile(0.75)))
    if not (inked & unlikely).any():  # no step below would drop anything
        return inked, np.zeros_like(inked), np.zeros_like(inked)
    marks = Regions(inked)
    against = marks.holding(unlikely)
    printed = marks.pixels_of((against > 0.6 * marks.sizes) & (marks.holding(sure) == 0))
    outline = Hull(sure)
    hull, written = outline.pixels(), np.count_nonzero(inked & ~unlikely)
    within, around = np.count_nonzero(printed & hull), np.count_nonzero(printed)
    among_print = bool(within > PRINT_WITHIN * written or around > PRINT_AROUND * written)

    suspect = unlikely & ~hull | (chance < (SURELY_NOT if among_print else 0))
    rest = inked & ~ruled(relief, inked, suspect)
    if among_print:  # doubtful ink that is far darker or paler than the pen's is not the pen's
        pale, dark = np.multiply(OWN_SHADES, shades.quantile(0.9))
        rest &= (relief < dark) & ((relief > pale) | (chance > EVEN)) | sure
    else:  # an underline or a headline runs just outside the letters
        hull = outline.pixels(HULL_MARGIN)
    rest &= ~_printed_stretches(rest, chance, hull, among_print)
    of_print = marks.pixels_of(against > marks.sizes / 2)
    pen = _written_marks(Regions(rest), sure, unlikely, of_print, among_print)

    other = inked & ~pen
    if among_print:
        return pen, other, pen & ((other_chance > EVEN) | (chance < SURE))
    return pen, other, pen & (other_chance > EVEN) & widened(other, 2)


def _printed_stretches(inked: Flags, chance: Grey, hull: Flags, among_print: bool) -> Flags:
    stretches = Regions(inked & (chance < (EVEN if among_print else SURE)))
    unlikely = stretches.holding(chance < UNLIKELY) / np.maximum(1, stretches.sizes)
    outside = stretches.holding(~hull)
    plain = stretches.holding(chance < SURELY_NOT) > SURE_SHARE * stretches.sizes
    if among_print:
        sweep = _are_threads(stretches) & ~plain & (outside < stretches.sizes / 3)
        gone = (unlikely > UNLIKELY_SHARE) & ~sweep
    else:
        gone = plain & (outside > stretches.sizes / 3)
        gone |= (unlikely > UNLIKELY_SHARE) & (outside > OUTLYING_PIXELS)
    return stretches.pixels_of(gone) & (chance < EVEN)


def _are_threads(stretches: Regions) -> Flags:
    """Longer than a letter, shorter than a form's line, and no thicker than two strokes."""
    lengths, (shortest, longest) = np.hypot(*stretches.boxes()[1].T), THREAD_LENGTHS
    long = (lengths > shortest) & (lengths < longest)
    return np.asarray(long & (stretches.sizes < THREAD_WIDTH * lengths))


def _written_marks(
    marks: Regions, sure: Flags, unlikely: Flags, of_print: Flags, among_print: bool
) -> Flags:
    for_it, against = marks.holding(sure), marks.holding(unlikely)
    if among_print:
        kept = for_it >= np.maximum(MIN_SURE_PIXELS, marks.sizes / 10)
    else:
        kept = (against < 3 * for_it + marks.sizes / 8) | (for_it == for_it.max(initial=0))
    # What is left of a mark that was mostly print, such as a box's corner, must earn its place.
    enough = np.minimum(0.7 * marks.sizes, SCRAP_PIXELS) if among_print else SCRAP_PIXELS
    scraps = (marks.holding(of_print) > 0) & (for_it < enough)
    return marks.pixels_of(kept & ~scraps)


def widened(pixels: Flags, by: int = 1) -> Flags:
    return cv2.dilate(pixels.view(np.uint8), NEIGHBOURS, iterations=by).view(bool)
