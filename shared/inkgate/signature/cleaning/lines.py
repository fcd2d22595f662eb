"""Finding printed lines: solid, dashed or dotted, at any skew that a feeder gives.

A writer's own underline is told apart by what no hand can do: stay within a pixel of straight,
for most of the signature's width.
"""

from dataclasses import dataclass

import numpy as np

from inkgate.signature.arrays import Flags, Floats, Grey, Integers, quantile
from inkgate.signature.cleaning.crossings import PROBES, Crossings, find_crossings

_SLOPES = np.tan(np.radians(np.arange(-16.5, 16.6, 0.75)))
BAND = 3  # pixels: the width of a vote
MIN_LENGTH = 60
MIN_HITS = 14
MIN_VOTES = 0.38  # of the sampled columns that the marks span
MAX_LINES = 60  # a ruled A4 page has 40
MAX_MISSES = 3  # a signature's own long strokes also draw votes

ON_LINE = 0.7  # pixels
MIN_SPAN = 0.6  # of the width of all the marks
MIN_SPAN_ON_FORM = 0.25
LONG = 280  # pixels: enough, however widely dust or print is spread
OVERHANG = 0.12  # of its length: a headline or an underline passes the name by no more
ALIKE = 0.07  # in length
PARALLEL = 0.04  # in slope: about two degrees


@dataclass(frozen=True)
class Line:
    """Its middle is at row = offset + slope * column, from column start up to stop."""

    offset: float
    slope: float
    start: int
    stop: int
    thickness: float
    darkness: float

    def row_at(self, column: float | Floats | Integers) -> Floats:
        return np.asarray(self.offset + self.slope * column)


@dataclass(frozen=True)
class _Straightness:
    wobble: float  # pixels
    purity: float  # the share of nearby marks that are on the line
    unevenness: float  # of its weight
    cover: float  # the share of its length that is inked
    length: int  # pixels
    on_form: bool  # parallel to a line already found
    span: float  # that length over the width of all the marks

    @property
    def is_ruled(self) -> bool:
        """Set on the tuning writers, so that hardly any of their strokes pass."""
        if self.wobble <= 0.08:
            return self.purity >= 0.6 or self.cover >= 0.8  # a double line is impure
        if self.on_form and self.wobble <= 0.2 and self.purity >= 0.85 and self.cover >= 0.5:
            return True
        if self.purity >= 0.97 and self.cover >= 0.9 and self.unevenness <= 0.08:
            return self.length >= 100
        # A fax draws a skewed line as a staircase, and a steady hand can wobble as little.
        if self.wobble > 0.37 or self.length < 200:
            return False
        even = self.unevenness <= 0.02 and self.purity >= 0.85 and self.cover >= 0.5
        dashed = self.span >= 0.9 and self.purity >= 0.9 and self.cover >= 0.3
        solid = self.span >= 0.85 and self.purity >= 0.75 and self.cover >= 0.8
        return even or dashed or solid


def find_lines(darkness: Grey, floor: int, form_slope: float | None = None) -> list[Line]:
    """The lines that run roughly along the rows. Transpose the image for the others.

    Once one line shows that this is a form, shorter ones at the form's slope are believed.
    """
    crossings = find_crossings(darkness, floor)
    if crossings.row.size < MIN_HITS:
        return []
    width = darkness.shape[1]
    heights = crossings.row - _SLOPES[:, None] * (crossings.column - width / 2) + width / 4
    bands = (heights * (1 / BAND)).astype(np.intp)
    stride = int(bands.max()) + 2
    cells = bands + stride * np.arange(_SLOPES.size)[:, None]
    votes = np.bincount(cells.ravel(), minlength=stride * _SLOPES.size)

    # Most signatures stop at this count, which spares them the fitting.
    convincing = MIN_VOTES * PROBES * (crossings.column[-1] - crossings.column[0]) / width
    lines: list[Line] = []
    unspent = np.ones(crossings.row.size, bool)
    crowding = 1 + crossings.row.size // (5 * PROBES)  # rows of print draw votes too
    patience = MAX_MISSES * crowding + 2 * (form_slope is not None)
    while patience and len(lines) < MAX_LINES:
        pairs = votes[:-1] + votes[1:]  # a line may straddle two bands
        best = int(pairs.argmax())
        slope = lines[0].slope if lines else form_slope
        if pairs[best] < max(MIN_HITS, convincing if slope is None else 0):
            break
        cell = cells[best // stride]
        voters = unspent & ((cell == best) | (cell == best + 1))
        line = _fit(crossings, voters, width, slope)
        if line and (its_own := voters & (crossings.distance(line.offset, line.slope) < 1.5)).any():
            lines.append(line)
            patience += 1
            voters = its_own  # the rest may be the other half of a double line
        else:
            patience -= 1
        unspent &= ~voters
        np.subtract.at(votes, cells[:, voters].ravel(), 1)
    return [line for line in lines if not _by_hand(line, lines, crossings)]


def _fit(crossings: Crossings, voters: Flags, width: int, form_slope: float | None) -> Line | None:
    column = crossings.column
    extent = column[-1] - column[0]
    offset, slope = _consensus(crossings, voters)
    on_form = form_slope is not None and abs(slope - form_slope) < PARALLEL
    shortest = min(max(MIN_LENGTH, (MIN_SPAN_ON_FORM if on_form else MIN_SPAN) * extent), LONG)
    distance = crossings.distance(offset, slope)
    hits = distance < ON_LINE
    x = column[hits]
    if x.size < MIN_HITS or x[-1] - x[0] < shortest:
        return None

    thickness = quantile(crossings.thickness[hits], 0.6)
    # Where a stroke crosses the line the mark is thicker, and says nothing about straightness.
    near = (distance < BAND) & (crossings.thickness <= thickness + 1)
    length = x[-1] - x[0]
    straightness = _Straightness(
        wobble=quantile(distance[hits], 0.6),
        purity=float(hits[near].mean()),
        unevenness=crossings.unevenness(hits),
        cover=x.size / PROBES * width / length,
        length=length,
        on_form=on_form,
        span=length / extent,
    )
    if not straightness.is_ruled:
        return None
    overrun = 4 * length // x.size  # its true ends lie somewhere between probes
    start, stop = max(0, x[0] - overrun), min(width, x[-1] + overrun)
    return Line(offset, slope, start, stop, thickness, quantile(crossings.peak[hits], 0.7))


def _by_hand(line: Line, lines: list[Line], crossings: Crossings) -> bool:
    """A steady underline, or the headline of Devanagari or Bengali: in the name's own pen."""
    length = line.stop - line.start
    if sum(abs(other.stop - other.start - length) < ALIKE * length for other in lines) > 1:
        return False  # a box, or ruled paper
    distance = crossings.distance(line.offset, line.slope)
    hits = distance < ON_LINE
    writing = np.all([crossings.distance(each.offset, each.slope) > BAND for each in lines], axis=0)
    if np.count_nonzero(writing) < MIN_HITS or quantile(distance[hits], 0.6) < 0.06:
        return False
    x, reach = crossings.column[hits], crossings.column[writing]
    flush = max(reach[0] - x[0], x[-1] - reach[-1]) < OVERHANG * length
    # A column meets most strokes aslant, so the lighter crossings show the pen's true weight.
    near = writing & (distance <= quantile(distance[writing], 0.5))
    weight = quantile(crossings.weight[hits], 0.5) / quantile(crossings.weight[near], 0.3)
    peak = quantile(crossings.peak[hits], 0.5) / quantile(crossings.peak[near], 0.5)
    same_pen = 0.7 < weight < 2.5 and 0.8 < peak < 1.25
    along = distance[writing].max() < length  # or it is a border at the name's end
    hanging = np.mean(crossings.row[writing] > line.row_at(reach)) > 0.7
    return bool(flush and along and same_pen and (hanging or crossings.unevenness(hits) > 0.06))


def _consensus(crossings: Crossings, voters: Flags) -> tuple[float, float]:
    """Offset and slope. Least squares alone would be pulled aside by the strokes nearby."""
    x, y = crossings.column[voters], crossings.row[voters]
    half = x.size // 2
    far = np.arange(x.size - half, x.size) - np.arange(half) % 2  # or a double line's never pair up
    slopes = (y[far] - y[:half]) / np.maximum(x[far] - x[:half], 1)
    offsets = y[:half] - slopes * x[:half]
    misfits = np.minimum(np.abs(y - offsets[:, None] - slopes[:, None] * x), ON_LINE).sum(axis=1)
    offset, slope = offsets[misfits.argmin()], slopes[misfits.argmin()]
    for _ in range(2):  # the second round takes in ends that the first brought within reach
        hits = crossings.distance(offset, slope) < ON_LINE
        x, y = crossings.column[hits], crossings.row[hits]
        middle = x.sum() / x.size
        spread = x - middle
        slope = spread @ y / max(spread @ spread, 1)
        offset = y.sum() / y.size - slope * middle
    return float(offset), float(slope)
