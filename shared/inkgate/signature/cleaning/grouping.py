"""Which strokes belong together. Writing is cut along lanes of bare paper, at any angle."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from inkgate.signature.arrays import NEIGHBOURS, Flags, Floats, Grey, Integers
from inkgate.signature.ink import Ink

# The widest lane within one name, as shares of the larger part's length, by the tuning writers.
BESIDE, BELOW = 0.38, 0.2
CHARACTER_SPACE = 1.3  # of their height: initials and Chinese characters stand well apart,
MAX_SPACE = 60  # but no further than this many widths of a stroke: about 2 cm
UPRIGHT = 2.2  # the most that a character is taller than it is wide
MARKS_LONG = 2.5  # a name's length counts up to this many of its longest mark
DOT = 0.08  # of the longest mark or piece: a smaller mark bridges no lane, and is kept if this near
MINOR = 0.12  # of the largest piece's ink: a piece with less is a tick or a crumb
# The room that a name takes, in squares of its usual mark, on one row and on several.
ROOM_IN_A_ROW, ROOM_IN_ROWS = 40, 13
ROW = 1.9  # usual marks high
FEW_MARKS, MANY_MARKS = 6, 13
MAX_SPAN_OF_MANY, MAX_SPAN = 680, 1000  # about 11 and 16 cm for a ballpoint
MAX_MARKS = 400  # the largest; this bounds the work on a crowded page

_ANGLES = np.arange(16) * np.pi / 16
_DIRECTIONS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)], np.float32)


@dataclass(frozen=True, eq=False)
class Marks:
    """Connected strokes, a row each. Columns are directions over half a turn."""

    outlines: list[np.ndarray]
    starts: Floats
    ends: Floats
    ink: Floats  # the length of each one's outline, which a pen's width does not change
    stroke_width: float

    @classmethod
    def of(cls, strokes: Grey) -> Self:
        found = cv2.findContours(strokes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        outlines = sorted(found, key=len, reverse=True)[:MAX_MARKS]
        firsts = np.cumsum([0, *map(len, outlines[:-1])])
        along = np.vstack(outlines)[:, 0].astype(np.float32) @ _DIRECTIONS
        edges = cv2.countNonZero(cv2.subtract(strokes, cv2.erode(strokes, NEIGHBOURS)))
        return cls(
            outlines,
            np.minimum.reduceat(along, firsts),
            np.maximum.reduceat(along, firsts) + 1,
            np.array([cv2.arcLength(each, True) + 1 for each in outlines], np.float32),
            stroke_width=2 * cv2.countNonZero(strokes) / max(1, edges),
        )

    def extents(self, some: Integers) -> Floats:
        return np.asarray(self.ends[some].max(axis=0) - self.starts[some].min(axis=0))

    def major(self) -> Integers:
        lengths = (self.ends - self.starts).max(axis=1)
        return np.flatnonzero(lengths >= DOT * lengths.max())

    def with_dots(self, some: Integers, among: Flags) -> list[np.ndarray]:
        """The outlines of these, and of any of those that are near them."""
        past = np.maximum(
            self.starts - self.ends[some].max(0), self.starts[some].min(0) - self.ends
        )
        near = among & (past.max(axis=1) < DOT * self.extents(some).max())
        return [self.outlines[mark] for mark in {*some, *np.flatnonzero(near)}]


@dataclass(frozen=True, eq=False)
class Lane:
    width: float
    direction: int
    sides: tuple[Integers, Integers]


def find_pieces(strokes: Grey) -> list[list[np.ndarray]]:
    """The outlines in each piece of writing, the piece with most ink first."""
    if not strokes.any():
        return []
    marks = Marks.of(strokes)
    waiting, pieces = [marks.major()], []
    while waiting:
        some = waiting.pop()
        if lane := next((each for each in lanes(marks, some) if _divides(marks, each)), None):
            waiting += lane.sides
        else:
            pieces.append(some)
    pieces.sort(key=lambda some: -marks.ink[some].sum())
    kept = [some for some in pieces if marks.ink[some].sum() >= MINOR * marks.ink[pieces[0]].sum()]
    spare = np.ones(len(marks.ink), bool)
    spare[np.concatenate(kept)] = False
    return [marks.with_dots(some, spare) for some in kept]


def is_too_much_writing(ink: Ink, span: float = 0) -> bool:
    """Rows of words, as on a cheque, which no lane happened to divide.

    `span` is the ink's length in the pen finder's view, where a stroke is about two pixels wide.
    """
    marks = Marks.of((ink.darkness > 0).view(np.uint8))
    major = marks.major()
    whole, lengths = marks.extents(major), (marks.ends - marks.starts).max(axis=1)
    usual = np.average(lengths[major], weights=marks.ink[major])
    if span > (MAX_SPAN_OF_MANY if len(major) > FEW_MARKS else MAX_SPAN):
        return True
    most = ROOM_IN_A_ROW if whole.min() < ROW * usual else ROOM_IN_ROWS
    return bool(len(major) > MANY_MARKS and whole.max() * whole.min() > most * usual**2)


def lanes(marks: Marks, some: Integers) -> list[Lane]:
    """Each straight lane through these marks, at the angle where it is widest. Widest first."""
    order = some[marks.starts[some].argsort(axis=0)]
    starts, ends = (np.take_along_axis(each, order, 0) for each in (marks.starts, marks.ends))
    gaps = starts[1:] - np.maximum.accumulate(ends[:-1])
    found: dict[frozenset[int], Lane] = {}
    for place in np.argsort(-gaps, axis=None)[: min(48, np.count_nonzero(gaps > 2))]:
        last, direction = divmod(int(place), len(_ANGLES))
        sides = order[: last + 1, direction], order[last + 1 :, direction]
        with_first = frozenset(sides[some[0] in sides[1]].tolist())
        found.setdefault(with_first, Lane(float(gaps[last, direction]), direction, sides))
    return list(found.values())


def _divides(marks: Marks, lane: Lane) -> bool:
    """Whether it is wider than any lane within one signature."""
    sizes = [marks.extents(side) for side in lane.sides]
    larger = max(sizes, key=np.max)
    lengthwise = float(larger[lane.direction] / larger.max()) ** 2
    both = np.concatenate(lane.sides)
    # A line of words is long, but stands no further from the next than a name does.
    length = min(larger.max(), MARKS_LONG * (marks.ends[both] - marks.starts[both]).max())
    widest = length * (BELOW + (BESIDE - BELOW) * lengthwise)
    heights = [size[lane.direction - len(_ANGLES) // 2] for size in sizes]
    widths = [size[lane.direction] for size in sizes]
    if max(np.divide(heights, widths)) < UPRIGHT:  # so these are not words, one above the other
        widest = max(widest, min(CHARACTER_SPACE * min(heights), MAX_SPACE * marks.stroke_width))
    return bool(lane.width > widest)
