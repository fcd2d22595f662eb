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
OTHER_INK = 0.12  # of the pen's darkness
LABEL_HEIGHT = 0.25  # of its line's length


def without_furniture(marks: Marks, lines: Sequence[Line]) -> Marks:
    """The same marks, with these no longer counted as solid."""
    plain = marks.solid & (marks.runs <= PLAIN * marks.heights) & (marks.lengths >= MIN_SIZE)
    found = _copies(marks, plain) | _holes(marks, plain) if plain.any() else plain.copy()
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
    # An X may stand on the line itself, but so may an initial: there it must be in another ink.
    pen = marks.peaks[np.where(among, marks.lengths, 0).argmax()]
    other_ink = (np.abs(marks.peaks - pen) > OTHER_INK * pen) & (marks.fills >= LABEL_FILL)
    label = among & level & (inner_edge > np.where(other_ink, -1.5 * marks.heights, -JOINT))
    if not label.any():
        return label
    height = marks.heights[label].max()
    strokes = among & ~label & (inner_edge + marks.widths > 0) & (marks.heights > height)
    stout = marks.areas[label].sum() >= LABEL_FILL * (marks.widths * marks.heights)[label].sum()
    printed = (stout and not strokes.any()) or not (among & ~label).any()
    return label & (printed and height < LABEL_HEIGHT * (line.stop - line.start))
