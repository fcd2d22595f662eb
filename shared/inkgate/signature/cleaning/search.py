"""The cleaning steps in order, on a page of any size.

A large page is surveyed at low resolution, and only what might be writing gets a close look.
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Grey, Integers, quantile
from inkgate.signature.cleaning.erasing import erase_line
from inkgate.signature.cleaning.furniture import without_furniture
from inkgate.signature.cleaning.grouping import bounds, diagonal, find_groups
from inkgate.signature.cleaning.lettering import find_lettering
from inkgate.signature.cleaning.lighting import Sheet, flatten, floor_of
from inkgate.signature.cleaning.lines import Line, find_lines
from inkgate.signature.cleaning.marks import Marks, find_marks, ink_level
from inkgate.signature.cleaning.strays import TALL, find_strays
from inkgate.signature.cleaning.windows import Window

MINOR = 0.15  # a piece with less than this share of the largest one's ink gets no close look
MAX_DEPTH = 3
PATTERNED = 30  # of 255: a higher floor is more than grain
MUCH_CLUTTER = 0.15  # of the inked pixels
PEN_QUANTILE = 0.95
JOINT = 45  # pixels: a rounded corner may lie between a side and its line
STREAK_SLOPE = 0.1
PALER = 0.8  # ink this much paler than the print has been cut at too high a level


@dataclass(frozen=True, eq=False)
class Writing:
    """One piece of writing, cropped, on paper that is exactly 0."""

    darkness: Grey
    box: Integers  # on the page: left, top, right, bottom
    area: int  # page pixels inked
    pen: float  # the darkness of its dark parts
    floor: int
    skew: float  # degrees clockwise, if printed lines showed it

    @property
    def length(self) -> float:
        return diagonal(self.box)


def search(window: Window) -> tuple[list[Writing], float]:
    """Every piece of writing in the window, and the brightness of the paper."""
    sheet = flatten(window.view())
    if lines := _erase_lines(sheet):
        sheet = replace(sheet, floor=floor_of(sheet.darkness))
    marks, handwritten = _sort_marks(sheet, lines)

    found = []
    for group in _worth_a_look(marks, handwritten, window):
        closer = window.closer(window.on_page(bounds(marks.boxes[group])))
        if closer and closer.depth <= MAX_DEPTH:
            found += search(closer)[0]
        elif (piece := group & handwritten).any():
            left, top, right, bottom = box = bounds(marks.boxes[piece])
            inked = piece.take(marks.owners)
            writing = Writing(
                darkness=marks.drawn(inked)[top:bottom, left:right],
                box=window.on_page(box),
                area=int(np.count_nonzero(inked)) * window.step**2,
                pen=quantile(marks.values[inked], PEN_QUANTILE),
                floor=sheet.floor,
                skew=math.degrees(math.atan(lines[0].slope)) if lines else 0,
            )
            found.append(writing)
    return found, sheet.brightness


def _erase_lines(sheet: Sheet) -> list[Line]:
    """Returns those that run across the page, the clearest first."""
    darkness, floor = sheet.darkness, sheet.floor
    across = find_lines(darkness, floor)
    if not across and floor > PATTERNED:
        floor = round(0.7 * floor)  # squared paper raises the floor to just above its own lines
        across = find_lines(darkness, floor)
    upright = across or _may_be_streaked(sheet)
    down = find_lines(darkness.T, floor, -across[0].slope if across else None) if upright else []
    across = [erase_line(darkness, line) for line in across]
    for line in down:
        if _belongs(line, across, len(darkness)):
            erase_line(darkness.T, line)
    return across


def _may_be_streaked(sheet: Sheet) -> bool:
    """Something meets the top edge, and the bottom edge about straight below."""
    top, bottom = (sheet.darkness[[0, -1], None] > sheet.floor).view(np.uint8)
    lean = np.ones((1, 2 * int(STREAK_SLOPE * len(sheet.darkness)) + 1), np.uint8)
    return bool(top.any() and (cv2.dilate(top, lean) & bottom).any())


def _belongs(upright: Line, across: list[Line], height: int) -> bool:
    """A box's side meets a line, and a streak runs straight down. A letter's stem does neither."""
    rows = [line.row_at(upright.row_at(upright.start)) for line in across]
    meets = any(upright.start - JOINT <= row <= upright.stop + JOINT for row in rows)
    whole = upright.stop - upright.start > 0.9 * height
    return meets or (whole and abs(upright.slope) < STREAK_SLOPE)


def _sort_marks(sheet: Sheet, lines: list[Line]) -> tuple[Marks, Flags]:
    """Black print sets the level too high for a pale pen, so it is set again without the print."""
    darkness, floor = sheet.darkness, sheet.floor
    marks = without_furniture(find_marks(darkness, floor), lines)
    handwritten = _handwritten(marks, lines)
    clutter = ~handwritten & (marks.peaks > marks.level / PALER)
    if marks.areas @ clutter > MUCH_CLUTTER * marks.pixels.size:
        covered = cv2.dilate(marks.drawn(clutter[marks.owners]), np.ones((3, 3), np.uint8))
        rest = darkness * (covered == 0)
        level = ink_level(rest[rest > floor])
        if floor < level < PALER * marks.level:
            marks = without_furniture(find_marks(rest, floor, level), lines)
            handwritten = _handwritten(marks, lines)
    return marks, handwritten


def _handwritten(marks: Marks, lines: list[Line]) -> Flags:
    unprinted = marks.solid & ~find_lettering(marks)
    return unprinted & ~find_strays(marks, unprinted, lines)


def _worth_a_look(marks: Marks, handwritten: Flags, window: Window) -> list[Flags]:
    among = handwritten
    if window.step > 1:  # from afar, a small signature can pass for print
        among = among | marks.solid & (marks.heights >= TALL * marks.heights.max(initial=0))
    if window.depth:
        among = among & ~window.intruders(marks.boxes)
    groups = find_groups(marks, among)
    areas = [marks.areas[group].sum() for group in groups]
    major = [group for group, area in zip(groups, areas, strict=True) if area >= MINOR * max(areas)]
    # A close look follows up fewer pieces, which bounds the work on a crowded page.
    return major[:2] if window.depth else major
