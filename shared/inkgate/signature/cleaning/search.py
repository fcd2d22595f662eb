"""The cleaning steps in order, on a page of any size.

A large page is surveyed at low resolution, and only what might be writing gets a close look.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Grey, Integers, above, as_grey
from inkgate.signature.cleaning.erasing import erase_line
from inkgate.signature.cleaning.grouping import bounds, diagonal, find_groups
from inkgate.signature.cleaning.lettering import find_lettering
from inkgate.signature.cleaning.lighting import Sheet, flatten, floor_of
from inkgate.signature.cleaning.lines import Line, find_lines
from inkgate.signature.cleaning.marks import Marks, find_marks, ink_level
from inkgate.signature.cleaning.strays import TALL, find_strays

VIEW_PIXELS = 560_000  # the most that is cleaned at once: an A4 page at 75 dpi
CONTEXT = 0.35  # of a piece's length, added all round for a close look
CRAMPED = 0.25  # with less room than this, the window may have cut off another word
MIN_CONTEXT = 48  # pixels of the survey
MINOR = 0.15  # a piece with less than this share of the largest one's ink gets no close look
MAX_DEPTH = 3
PATTERNED = 30  # of 255: a higher floor is more than grain
PALER = 0.8  # ink this much paler than the print has been cut at too high a level


@dataclass(frozen=True, eq=False)
class Writing:
    """One piece of writing, cropped, on paper that is exactly 0."""

    darkness: Grey
    box: Integers  # on the page: left, top, right, bottom
    area: int  # page pixels inked
    floor: int
    skew: float  # degrees clockwise, if printed lines showed it

    @property
    def length(self) -> float:
        return diagonal(self.box)


def search(page: Grey) -> tuple[list[Writing], float]:
    """Every piece of writing on the page, and the brightness of the paper."""
    return _search(page, np.array([0, 0, *page.shape[::-1]]), depth=0)


def _search(page: Grey, window: Integers, depth: int) -> tuple[list[Writing], float]:
    step = _step(window)
    sheet = flatten(_view(page, window, step))
    lines = _erase_lines(sheet)
    if lines:
        sheet = replace(sheet, floor=floor_of(sheet.darkness))
    skew = math.degrees(math.atan(lines[0].slope)) if lines else 0
    marks, handwritten = _sort_marks(sheet, lines)
    candidates = handwritten
    if step > 1:  # from afar a small signature can pass for print, so the tallest marks get a look
        candidates = handwritten | marks.solid & (
            marks.heights >= TALL * marks.heights.max(initial=0)
        )
    groups = find_groups(marks, candidates)
    least = MINOR * max((marks.areas[group].sum() for group in groups), default=0)
    groups = [group for group in groups if marks.areas[group].sum() >= least]

    def on_page(group: Flags) -> Integers:
        return np.asarray(bounds(marks.boxes[group]) * step + window[[0, 1, 0, 1]])

    found = []
    # A close look follows up fewer pieces, which bounds the work on a crowded page.
    for group in groups[:2] if depth else groups:
        if depth < MAX_DEPTH and (closer := _closer(on_page(group), window, page)) is not None:
            found += _search(page, closer, depth + 1)[0]
        elif (piece := group & handwritten).any():
            area = int(marks.areas[piece].sum()) * step**2
            found.append(Writing(_crop(marks, piece), on_page(piece), area, sheet.floor, skew))
    return found, sheet.brightness


def _step(window: Integers) -> int:
    """Page pixels to a side of a view's pixel. A power of two, because halving is fast."""
    size = window[2:] - window[:2]
    step = 1
    while size.prod() > VIEW_PIXELS * step**2 and size.min() >= 2 * step:
        step *= 2
    return step


def _view(page: Grey, window: Integers, step: int) -> Grey:
    left, top = window[:2]
    width, height = (window[2:] - window[:2]) // step * step
    view = page[top : top + height, left : left + width]
    for _ in range(step.bit_length() - 1):
        view = as_grey(cv2.resize(view, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return view


def _closer(box: Integers, window: Integers, page: Grey) -> Integers | None:
    """A better window for this writing: one with more detail, or one that does not cut it."""
    step, whole = _step(window), np.array([0, 0, *page.shape[::-1]])
    cut = ((np.abs(box - window) < CRAMPED * diagonal(box)) & (window != whole)).any()
    if step == 1 and not cut:
        return None
    context = max(MIN_CONTEXT * step, round(CONTEXT * diagonal(box)))
    closer: Integers = (box + context * np.array([-1, -1, 1, 1])).clip(0, whole[[2, 3, 2, 3]])
    return closer if cut or _step(closer) < step else None


def _erase_lines(sheet: Sheet) -> list[Line]:
    """Returns those that run across the page, the clearest first."""
    darkness, floor = sheet.darkness, sheet.floor
    across = find_lines(darkness, floor)
    if not across and floor > PATTERNED:
        floor = round(0.7 * floor)  # squared paper raises the floor to just above its own lines
        across = find_lines(darkness, floor)
    # An upright line is the side of a box, or a streak from top to bottom.
    upright = across or min(darkness[0].max(), darkness[-1].max()) > sheet.floor
    down = find_lines(darkness.T, floor, -across[0].slope if across else None) if upright else []
    for line in across:
        erase_line(darkness, line)
    for line in down:
        erase_line(darkness.T, line)
    return across


def _sort_marks(sheet: Sheet, lines: list[Line]) -> tuple[Marks, Flags]:
    """Black print sets the level too high for a pale pen, so it is set again without the print."""
    darkness, floor = sheet.darkness, sheet.floor
    marks = find_marks(darkness, floor, ink_level(above(darkness, floor)))
    handwritten = _handwritten(marks, lines)
    clutter = (~handwritten & (marks.peaks > marks.level / PALER))[marks.owners]
    if np.count_nonzero(clutter) > MINOR * clutter.size:
        covered = np.zeros_like(darkness)
        covered[marks.rows[clutter], marks.columns[clutter]] = 255
        rest = as_grey(cv2.subtract(darkness, cv2.dilate(covered, np.ones((3, 3), np.uint8))))
        level = ink_level(above(rest, floor))
        if floor < level < PALER * marks.level:
            marks = find_marks(rest, floor, level)
            handwritten = _handwritten(marks, lines)
    return marks, handwritten


def _handwritten(marks: Marks, lines: list[Line]) -> Flags:
    unprinted = marks.solid & ~find_lettering(marks)
    return unprinted & ~find_strays(marks, unprinted, lines)


def _crop(marks: Marks, group: Flags) -> Grey:
    left, top, right, bottom = bounds(marks.boxes[group])
    crop = np.zeros((bottom - top, right - left), np.uint8)
    kept = group[marks.owners]
    crop[marks.rows[kept] - top, marks.columns[kept] - left] = marks.values[kept]
    return crop
