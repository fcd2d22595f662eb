"""Finding printed words: captions, names and headings, at any skew and either way up.

Type has letters of exactly one height on exactly one line. Even neat capitals by hand do not.
"""

import numpy as np

from inkgate.signature.arrays import Flags, Integers
from inkgate.signature.cleaning.marks import Marks, find_marks

MIN_HEIGHT = 6  # pixels; a lower mark is a dot
MAX_LETTERS = 600  # bounds the work on a page full of text
MAX_SLOPE = 0.32  # 18 degrees
REACH = 14  # letter heights within which a twin is sought
WORD_GAP = 2.0  # letter heights
DOT_GAP = 25  # pixels
# Set on the tuning writers.
MIN_TWINS = 4
BOLD = 0.33  # letters that fill this much of their boxes need fewer twins, as in "Date"
BLACK = 0.42  # and these are surely print, and get more leeway still
MIN_LETTERS = 4
MIN_DOTS = 14  # a dotted line too sparse for lines.py is a row of full stops
TINY = 10  # pixels: smaller marks line up by chance, so twice as many must
CORE = 0.62  # of a mark's darkest pixel
TOLERANCE = 0.05  # of a letter's height, from one to three pixels
MIN_STEM = 0.15  # mean run over height: a pen draws neat Chinese characters much finer
LARGE, MIN_LARGE_STEM = 50, 0.19  # pixels: a caption is seldom this high
MIN_ALIGNED = 0.7  # share of a row's letters that stand on its line


def find_lettering(marks: Marks) -> Flags:
    printed = _rows(marks)
    # Small or serif letters run together at their pale edges, and part again at their cores.
    unsure = marks.solid & ~printed & (marks.fills >= BOLD) & (marks.heights >= MIN_HEIGHT)
    if (marks.widths / marks.heights)[unsure].sum() >= MIN_LETTERS:
        core = unsure[marks.owners] & (marks.values > CORE * marks.peaks[marks.owners])
        cores = find_marks(np.sign(marks.drawn(core)), floor=0, level=0)
        printed[marks.owners[core][_rows(cores)[cores.owners]]] = True  # same pixels, same order
    return printed


def _rows(marks: Marks) -> Flags:
    printed = np.zeros(marks.areas.size, bool)
    candidates = marks.solid & marks.compact
    dots = candidates & (marks.heights < MIN_HEIGHT)
    letters = np.flatnonzero(candidates if dots.sum() >= MIN_DOTS else candidates & ~dots)
    if letters.size < MIN_LETTERS:
        return printed
    letters = letters[np.argsort(-marks.areas[letters])[:MAX_LETTERS]]
    heights = marks.heights[letters]
    x, y = marks.centres[letters].T
    across, down = x - x[:, None], y - y[:, None]
    tolerances = np.clip(TOLERANCE * heights, 1, 3)
    twins = (
        (np.abs(heights - heights[:, None]) <= tolerances[:, None])
        & (np.abs(across) < REACH * heights[:, None])
        & (np.abs(down) <= MAX_SLOPE * np.abs(across))
    )
    for seed in np.flatnonzero(twins.sum(axis=1) >= 2):
        if printed[letters[seed]]:
            continue
        dx, dy = across[seed, twins[seed]], down[seed, twins[seed]]
        slopes = dy[dx != 0] / dx[dx != 0]
        in_line = np.abs(dy - slopes[:, None] * dx) <= 0.75 * tolerances[seed]
        support = in_line.sum(axis=1)
        if support.max(initial=0) >= 2:
            slope = float(np.median(slopes[support == support.max()]))
            printed[_row(marks, letters[seed], slope, tolerances[seed])] = True
    return printed


def _row(marks: Marks, seed: np.intp, slope: float, slack: float) -> Integers:
    """The marks in the seed's row, dots and commas too, or none if the row is ragged."""
    height = marks.heights[seed]
    x, y = (marks.centres - marks.centres[seed]).T
    tops = y - slope * x - marks.heights / 2
    bottoms = tops + marks.heights
    row = np.flatnonzero(marks.solid & (tops > -1.3 * height) & (bottoms < 1.3 * height))
    row = row[np.argsort(marks.boxes[row, 0])]
    gaps = marks.boxes[row[1:], 0] - np.maximum.accumulate(marks.boxes[row[:-1], 2])
    phrases = np.append(0, (gaps > max(DOT_GAP, WORD_GAP * height)).cumsum())
    row = row[phrases == phrases[row == seed]]

    letters = row[marks.heights[row] > 0.65 * height]
    fill = marks.fills[letters].mean()
    tolerance = slack + (fill >= BLACK) / 2 + abs(slope) * marks.widths[letters] / 4
    standing = np.abs(bottoms[letters] - height / 2) <= tolerance
    hanging = np.abs(tops[letters] + height / 2) <= tolerance
    twins = np.count_nonzero(standing & hanging)
    aligned = max(standing.mean(), hanging.mean())
    enough = MIN_DOTS if height < MIN_HEIGHT else MIN_LETTERS * (2 if height < TINY else 1)
    alike = twins + (fill >= BOLD) * (1 + int(aligned == 1 or fill >= BLACK)) >= MIN_TWINS
    stem = marks.areas[letters].sum() / marks.runs[letters].sum() / height
    stout = stem >= (MIN_LARGE_STEM if height > LARGE else MIN_STEM)
    printed = alike and stout and letters.size >= enough and aligned >= MIN_ALIGNED
    return np.asarray(row if printed else [], np.intp)
