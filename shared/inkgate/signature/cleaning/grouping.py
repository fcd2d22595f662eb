"""Which strokes belong together. Writing is cut along lanes of bare paper, at any angle."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from inkgate.signature.arrays import NEIGHBOURS, Flags, Floats, Grey, Integers
from inkgate.signature.cleaning.regions import Regions
from inkgate.signature.compiled import Row, Table, compiled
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
MAX_MARKS, MAX_LANES = 400, 48  # the largest; these bound the work on a crowded page
NARROWEST_LANE = 2  # pixels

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
        counts = np.array([len(each) for each in outlines])
        edges = cv2.countNonZero(cv2.subtract(strokes, cv2.erode(strokes, NEIGHBOURS)))
        stroke_width = 2 * cv2.countNonZero(strokes) / max(1, edges)
        return cls(
            outlines,
            *_measure(np.concatenate(outlines, dtype=np.int32)[:, 0], counts),
            stroke_width,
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


@compiled
def _measure(corners: Table[np.int32], counts: Row[np.intp]) -> tuple[Floats, Floats, Floats]:
    """The starts, ends and lengths of outlines with so many of these corners each."""
    starts = np.full((len(counts), len(_ANGLES)), np.float32(1e9))
    ends = np.full((len(counts), len(_ANGLES)), np.float32(-1e9))
    lengths, first = np.ones(len(counts), np.float32), 0
    for mark in range(len(counts)):
        last = first + counts[mark] - 1
        for corner in range(first, last + 1):
            x, y = np.float32(corners[corner, 0]), np.float32(corners[corner, 1])
            before = corner - 1 if corner > first else last
            lengths[mark] += ((x - corners[before, 0]) ** 2 + (y - corners[before, 1]) ** 2) ** 0.5
            for way in range(len(_ANGLES)):
                along = x * _DIRECTIONS[0, way] + y * _DIRECTIONS[1, way]
                starts[mark, way] = min(starts[mark, way], along)
                ends[mark, way] = max(ends[mark, way], along + np.float32(1))
        first = last + 1
    return starts, ends, lengths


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
        wide = lanes(marks, some, BELOW * float((marks.ends[some] - marks.starts[some]).max()))
        if lane := next((each for each in wide if _divides(marks, each)), None):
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
    inked = ink.darkness > 0
    if span <= MAX_SPAN_OF_MANY and len(Regions(inked).sizes) <= MANY_MARKS:
        return False  # as below, but sooner
    marks = Marks.of(inked.view(np.uint8))
    major = marks.major()
    whole, lengths = marks.extents(major), (marks.ends - marks.starts).max(axis=1)
    usual = np.average(lengths[major], weights=marks.ink[major])
    if span > (MAX_SPAN_OF_MANY if len(major) > FEW_MARKS else MAX_SPAN):
        return True
    most = ROOM_IN_A_ROW if whole.min() < ROW * usual else ROOM_IN_ROWS
    return bool(len(major) > MANY_MARKS and whole.max() * whole.min() > most * usual**2)


def lanes(marks: Marks, some: Integers, wider_than: float = 0) -> list[Lane]:
    """Each straight lane through these marks, at the angle where it is widest. Widest first."""
    order = some[marks.starts[some].argsort(axis=0)]
    columns = np.arange(len(_ANGLES))
    gaps = marks.starts[order[1:], columns] - np.maximum.accumulate(marks.ends[order[:-1], columns])
    count = min(MAX_LANES, np.count_nonzero(gaps > max(NARROWEST_LANE, wider_than)))
    found: dict[frozenset[int], Lane] = {}
    for place in np.argsort(-gaps, axis=None)[:count]:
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
