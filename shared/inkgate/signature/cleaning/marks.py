"""The connected marks on a sheet: strokes, letters and specks, not yet told apart."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Floats, Grey, Integers, runs_of

FRINGE = 0.6  # of Otsu's level: a mark reaches out to here, but must pass the level itself
MIN_FILL = 0.2  # of its box, for a printed letter; a pen's thin line fills less
MIN_CORE = 3  # pixels above the level


@dataclass(frozen=True, eq=False)
class Marks:
    """Held as lists of pixels, since ink covers a few per cent of a page."""

    shape: tuple[int, ...]  # the sheet's
    level: float
    pixels: Integers  # each one's place in the flattened sheet
    values: Grey
    owners: Integers
    boxes: Integers  # for each mark: left, top, right, bottom
    areas: Integers
    runs: Integers  # unbroken stretches of its rows
    peaks: Integers
    solid: Flags  # dark enough somewhere to be more than grain

    @cached_property
    def widths(self) -> Integers:
        return self.boxes[:, 2] - self.boxes[:, 0]

    @cached_property
    def lengths(self) -> Integers:
        return np.maximum(self.widths, self.heights)

    @cached_property
    def heights(self) -> Integers:
        return self.boxes[:, 3] - self.boxes[:, 1]

    @cached_property
    def centres(self) -> Floats:
        return (self.boxes[:, :2] + self.boxes[:, 2:]) / 2

    @cached_property
    def fills(self) -> Floats:
        return self.areas / (self.widths * self.heights)

    @cached_property
    def compact(self) -> Flags:
        return self.fills >= MIN_FILL

    def drawn(self, chosen: Flags) -> Grey:
        """The sheet with only these of the pixels."""
        sheet = np.zeros(self.shape, np.uint8)
        sheet.ravel()[self.pixels] = self.values * chosen
        return sheet


def ink_level(values: Grey) -> float:
    """Otsu's level in the limit of endless paper, so that the margin cannot move it."""
    counts = np.bincount(values, minlength=256)[::-1]
    darker = counts.cumsum()
    total = (counts * np.arange(255.0, -1, -1)).cumsum()
    best = (total * total / np.maximum(darker, 1)).argmax()
    return float(total[best] / max(darker[best], 1) / 2)


def find_marks(darkness: Grey, floor: int, level: float | None = None) -> Marks:
    pixels = np.flatnonzero(darkness > floor)
    values = darkness.take(pixels)
    level = ink_level(values) if level is None else level
    fringe = int(max(floor, FRINGE * level))
    kept = np.flatnonzero(values > fringe)
    pixels, values = pixels[kept], values[kept]

    # Whatever can be is worked out on runs along the rows, which are several times fewer.
    rows = pixels // darkness.shape[1]
    starts, lengths = runs_of(pixels + rows)
    row = rows[starts]
    left = pixels[starts] - row * darkness.shape[1]
    count, owner = _label(darkness, fringe, row, left, left + lengths)

    def most(measure: Integers) -> Integers:
        result = np.full(count, -darkness.size, np.intp)
        np.maximum.at(result, owner, measure)
        return result

    owners = owner.repeat(lengths)
    peaks = np.zeros(count, np.uint8)
    np.maximum.at(peaks, owners, values)
    return Marks(
        darkness.shape,
        level,
        pixels,
        values,
        owners,
        boxes=np.array([-most(-left), -most(-row), most(left + lengths), most(row) + 1]).T,
        areas=np.bincount(owner, lengths, count).astype(np.intp),
        runs=np.bincount(owner, minlength=count),
        peaks=peaks.astype(np.intp),
        solid=np.bincount(owners, values > int(level), count) >= MIN_CORE,
    )


def _label(
    darkness: Grey, fringe: int, row: Integers, left: Integers, right: Integers
) -> tuple[int, Integers]:
    """How many marks there are, and which one each run is part of."""
    if not row.size:
        return 0, row
    top, first = row[0], left.min()  # the margins need no labels
    inked = darkness[top : row[-1] + 1, first : right.max()] > fringe
    count, labels = cv2.connectedComponents(inked.view(np.uint8))
    return count - 1, labels[row - top, left - first].astype(np.intp) - 1
