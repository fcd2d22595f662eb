"""Marks that no pen made: dust, slivers of border, and print that does not show as a row."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, quantile
from inkgate.signature.cleaning.lines import Line
from inkgate.signature.cleaning.marks import Marks

# Set on the tuning writers.
SPECK = 0.04  # of the longest mark, and at least MIN_SPECK pixels
MIN_SPECK = 11
MAX_DOTS = 6  # lone specks; with more, none can be trusted as the dot of an i
CRUMB = 0.75  # of the dust's darkness: paler specks on a stroke are a dry pen's crumbs
TALL = 0.55  # of the tallest mark: surely the pen's
DARKER = 1.35  # than the pen's dark parts, over a quarter of the mark: another ink
MAX_FORM_LINES = 3  # a box and a signing line; more are ruled paper
MIN_CAPTION = 3  # letters
STOUT = 0.4  # of its box: print fills this much, and a flourish does not
CORNER = 0.2  # of a line, at each end: a box has its caption here
MAX_WORD = 8  # letter heights
SLIVER = 8  # pixels: the most that a scrap of border reaches in from the edge


def find_strays(marks: Marks, among: Flags, lines: Sequence[Line]) -> Flags:
    slivers = among & _slivers(marks)
    among = among & ~slivers
    least = min(MIN_SPECK, max(marks.shape) // 20)  # a thumbnail's letters are no larger than dust
    speck = max(least, int(SPECK * marks.lengths[among].max(initial=0)))
    specks = among & (marks.lengths <= speck)
    strokes = among & ~specks
    if not strokes.any():
        return slivers | specks
    tall = strokes & (marks.heights >= TALL * marks.heights[strokes].max())
    strays = slivers | _in_darker_ink(marks, among & ~tall & marks.compact, tall)
    if len(lines) <= MAX_FORM_LINES:
        for line in lines:
            strays |= _caption(marks, among, tall, line)
    if np.count_nonzero(specks) > MAX_DOTS:
        lone = _alone(marks, strokes, specks)
        if np.count_nonzero(lone) > MAX_DOTS:
            strays |= lone | specks & (marks.peaks > CRUMB * quantile(marks.peaks[lone], 0.5))
    return strays


def _in_darker_ink(marks: Marks, small: Flags, tall: Flags) -> Flags:
    if not (small & (marks.peaks > 2 * marks.level)).any():
        return np.zeros_like(small)
    pen = quantile(marks.values[tall.take(marks.owners)], 0.9)
    darker = np.bincount(marks.owners[marks.values > int(DARKER * pen)], minlength=small.size)
    return np.asarray(small & (darker > marks.areas / 4))


def _slivers(marks: Marks) -> Flags:
    near_start = marks.boxes[:, 2:] <= SLIVER
    near_end = marks.boxes[:, :2] >= np.subtract(marks.shape[::-1], SLIVER)
    return np.asarray((near_start | near_end).any(axis=1) & (marks.lengths > 2 * SLIVER))


def _caption(marks: Marks, among: Flags, tall: Flags, line: Line) -> Flags:
    """Several letter-shaped marks beyond a line from the writing, or tucked in by its end."""
    x, y = marks.centres.T
    below = y - line.row_at(x)
    stout, clear = marks.fills >= STOUT, np.abs(below) - (marks.heights + line.thickness) / 2
    beyond = below * (below[tall] @ marks.areas[tall]) < 0
    corner = CORNER * (line.stop - line.start)
    at_end = (np.minimum(x - line.start, line.stop - x) < corner) & (marks.heights < corner / 3)
    tucked = stout & at_end & (clear < 2 * marks.heights)
    words = among & marks.compact & (clear > 0) & (beyond & ~tall | tucked)
    letters = words & (marks.heights > line.thickness + 2)
    # Small print runs together into words, but an underline is longer and flatter than any word.
    lengths = np.where(stout, np.maximum(1, marks.widths / marks.heights), 1)[letters]
    return np.asarray(words & (lengths[lengths < MAX_WORD].sum() >= MIN_CAPTION))


def _alone(marks: Marks, strokes: Flags, specks: Flags) -> Flags:
    """Specks with nothing else in their cell of a coarse grid, nor in the cells around it."""
    grid = np.zeros([side // MIN_SPECK + 1 for side in marks.shape], np.float32)
    columns, rows = (marks.centres // MIN_SPECK).astype(np.intp).T
    np.add.at(grid, (rows[specks], columns[specks]), 1)
    down, across = np.divmod(marks.pixels[strokes[marks.owners]], marks.shape[1])
    grid[down // MIN_SPECK, across // MIN_SPECK] = 2
    around = cv2.boxFilter(grid, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)
    return np.asarray(specks & (around[rows, columns] == 1))
