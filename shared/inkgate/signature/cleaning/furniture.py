"""What a form leaves once its lines are gone: corners, ticks, punched holes, an X or a label."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkgate.signature.arrays import Flags
from inkgate.signature.cleaning.lines import Line
from inkgate.signature.cleaning.marks import Marks

# Set on the tuning writers.
MIN_SIZE = 14  # pixels: smaller marks are alike by chance
MAX_MARKS = 200  # bounds the work on a crowded page
PLAIN = 1.25  # runs a row: a bar, a corner or an arc has one
COPIES = 4
MIN_HOLE = 24  # pixels: 3 mm at 200 dpi
JOINT = 8  # pixels between a line's end and what it ran into
LABEL_FILL = 0.28
LABEL_HEIGHT = 0.25  # of its line's length


def without_furniture(marks: Marks, lines: Sequence[Line]) -> Marks:
    """The same marks, with these no longer counted as solid."""
    plain = marks.solid & (marks.runs <= PLAIN * marks.heights)
    sizeable = plain & (marks.lengths >= MIN_SIZE)
    found = _copies(marks, sizeable) | _holes(marks, sizeable) if sizeable.any() else sizeable
    for line in lines if marks.solid.any() else ():
        for end, outwards in ((line.start, -1), (line.stop, 1)):
            found |= _joined(marks, plain, line, end, outwards)
            found |= _label(marks, marks.solid & ~found, line, end, outwards)
    return replace(marks, solid=marks.solid & ~found) if found.any() else marks


def _copies(marks: Marks, plain: Flags) -> Flags:
    """A comb's ticks or a field's corner marks, which match to a pixel as no hand's strokes do."""
    found = np.zeros_like(plain)
    some = np.flatnonzero(plain)[:MAX_MARKS]
    if some.size >= COPIES:
        sizes = np.array([marks.widths, marks.heights, marks.areas / marks.lengths])[:, some]
        alike = (np.abs(sizes[:, None] - sizes[..., None]) <= 1).all(axis=0)
        found[some] = alike[alike.sum(axis=1) >= COPIES].any(axis=0)
    return found


def _holes(marks: Marks, plain: Flags) -> Flags:
    round_ = (np.abs(marks.fills - np.pi / 4) < 0.04) & (marks.lengths >= MIN_HOLE)
    return np.asarray(plain & round_ & (np.abs(marks.widths - marks.heights) < marks.lengths / 10))


def _joined(marks: Marks, plain: Flags, line: Line, end: int, outwards: int) -> Flags:
    """A box's rounded corner, or a side too short to be found as a line."""
    tip = np.array([end, line.row_at(end)])
    gaps = np.maximum(marks.boxes[:, :2] - tip, tip - marks.boxes[:, 2:]).max(axis=1)
    outside = (marks.centres[:, 0] - end) * outwards > -JOINT
    return np.asarray(plain & outside & (gaps < JOINT + line.thickness))


def _label(marks: Marks, among: Flags, line: Line, end: int, outwards: int) -> Flags:
    """Stout little marks level with a line, at or past its end, where no stroke is."""
    x, y = marks.centres.T
    inner_edge = (x - end) * outwards - marks.widths / 2
    level = np.abs(y - line.row_at(x)) < marks.heights + line.thickness + 2 * JOINT
    for mark in np.flatnonzero(among & level & (np.abs(inner_edge) < 2.5 * marks.heights)):
        if _is_printed_x(marks, int(mark)):  # it may stand on the line itself, as may an initial
            return np.asarray(np.arange(among.size) == mark)
    label = among & level & (inner_edge > -JOINT)
    if not label.any():
        return np.asarray(label)
    height = marks.heights[label].max()
    strokes = among & ~label & (inner_edge + marks.widths > 0) & (marks.heights > height)
    stout = marks.areas[label].sum() >= LABEL_FILL * (marks.widths * marks.heights)[label].sum()
    printed = (stout and not strokes.any()) or not (among & ~label).any()
    return np.asarray(label & (printed and height < LABEL_HEIGHT * (line.stop - line.start)))


def _is_printed_x(marks: Marks, mark: int) -> bool:
    """Squarish, with a narrow waist, and with ink in all four corners."""
    width, height = marks.widths[mark], marks.heights[mark]
    two_strokes = marks.compact[mark] and marks.runs[mark] > 1.3 * height
    if not (two_strokes and MIN_SIZE / 2 < height < 1.7 * width < 2.5 * height):
        return False
    down, across = np.divmod(marks.pixels[marks.owners == mark], marks.shape[1])
    x, y = (np.array([across, down]).T + 0.5 - marks.centres[mark]).T / [[width], [height]]
    waist, ends = np.abs(x[np.abs(y) < 0.1]), (np.abs(x) > 0.15) & (np.abs(y) > 0.3)
    corners = np.bincount(((x > 0) + 2 * (y > 0))[ends], minlength=4)
    return bool(waist.max(initial=0) < 0.3 and corners.min() > 0.03 * x.size)
