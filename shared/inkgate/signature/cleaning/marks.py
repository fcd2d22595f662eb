"""The connected marks on a sheet: strokes, letters and specks, not yet told apart."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Floats, Grey, Integers

FRINGE = 0.6  # of Otsu's level: a mark reaches out to here, but must pass the level itself
MIN_FILL = 0.2  # of its box, for a printed letter; a pen's thin line fills less
MIN_CORE = 3  # pixels above the level


@dataclass(frozen=True, eq=False)
class Marks:
    """Held as lists of pixels, since ink covers a few per cent of a page."""

    shape: tuple[int, ...]  # the sheet's
    level: float
    rows: Integers  # for each pixel
    columns: Integers
    values: Grey
    owners: Integers
    boxes: Integers  # for each mark: left, top, right, bottom
    areas: Integers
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


def ink_level(values: Grey) -> float:
    """Otsu's level in the limit of endless paper, so that the margin cannot move it."""
    counts = np.bincount(values, minlength=256)[::-1]
    darker = counts.cumsum()
    total = (counts * np.arange(255.0, -1, -1)).cumsum()
    best = (total * total / np.maximum(darker, 1)).argmax()
    return float(total[best] / max(darker[best], 1) / 2)


def find_marks(darkness: Grey, floor: int, level: float) -> Marks:
    inked = darkness > int(max(floor, FRINGE * level))
    pixels = np.flatnonzero(inked)
    rows = pixels // darkness.shape[1]
    columns = pixels - rows * darkness.shape[1]
    values = darkness.ravel()[pixels]
    top, bottom = (rows[0], rows[-1] + 1) if rows.size else (0, 1)  # the margins need no labels
    count, labels = cv2.connectedComponents(inked[top:bottom].view(np.uint8))
    owners = labels.take(pixels - top * darkness.shape[1]).astype(np.intp) - 1

    def most(measure: Integers) -> Integers:
        result = np.full(count - 1, -darkness.size, np.intp)
        np.maximum.at(result, owners, measure)
        return result

    boxes = np.stack([-most(-columns), -most(-rows), most(columns) + 1, most(rows) + 1], axis=1)
    areas = np.bincount(owners, minlength=count - 1)
    solid = np.bincount(owners[values > int(max(floor, level))], minlength=count - 1) >= MIN_CORE
    peaks = most(values.astype(np.intp))
    return Marks(darkness.shape, level, rows, columns, values, owners, boxes, areas, peaks, solid)
