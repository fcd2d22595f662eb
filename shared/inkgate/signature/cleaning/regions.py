"""The connected parts of a set of pixels, and its convex hull. Both are found from its runs."""

import cv2
import numpy as np

from inkgate.signature.arrays import Flags, Integers
from inkgate.signature.compiled import Row, Table, compiled
from inkgate.signature.runs import Runs, runs_of


class Regions:
    """Pixels that touch at a side or a corner. Arrays have a place for each region."""

    def __init__(self, inside: Flags) -> None:
        self._shape, self._runs = inside.shape, runs_of(inside)
        self._labels, self.sizes = _label(self._runs)

    def holding(self, pixels: Flags) -> Integers:
        return _count_by_label(self._runs, self._labels, len(self.sizes), pixels)

    def pixels_of(self, chosen: Flags) -> Flags:
        return _paint(self._runs, chosen[self._labels], *self._shape)

    def boxes(self) -> tuple[Integers, Integers]:
        """Each one's top and left, and its height and width."""
        return _boxes(self._runs, self._labels, len(self.sizes))

    def places_in(self, chosen: Flags) -> tuple[Integers, Integers]:
        """For each pixel of these regions: its region, and its row and column."""
        rows, starts, ends = self._runs[chosen[self._labels]].T
        run = np.repeat(np.arange(len(rows)), ends - starts)
        columns = np.arange(len(run)) + (ends - np.cumsum(ends - starts))[run]
        return self._labels[chosen[self._labels]][run], np.column_stack([rows[run], columns])


@compiled
def _label(runs: Runs) -> tuple[Integers, Integers]:
    """Union-find over the runs. Returns each run's region, and each region's size."""
    parents, above = np.empty(len(runs), np.intp), 0
    for run in range(len(runs)):
        row, start, end = runs[run, 0] - 1, runs[run, 1], runs[run, 2]
        while runs[above, 0] < row or (runs[above, 0] == row and runs[above, 2] < start):
            above += 1
        parents[run] = root = run
        for other in range(above, run):
            if runs[other, 0] > row or runs[other, 1] > end:
                break
            while parents[other] != other:
                parents[other] = parents[parents[other]]
                other = parents[other]
            parents[max(root, other)] = root = min(root, other)

    labels, sizes, count = np.empty(len(runs), np.intp), np.zeros(len(runs), np.intp), 0
    for run in range(len(runs)):  # a run's parent comes before it
        labels[run] = count if parents[run] == run else labels[parents[run]]
        count += parents[run] == run
        sizes[labels[run]] += runs[run, 2] - runs[run, 1]
    return labels, sizes[:count]


@compiled
def _count_by_label(
    runs: Runs, labels: Row[np.intp], regions: int, pixels: Table[np.bool_]
) -> Integers:
    counts = np.zeros(regions, np.intp)
    for run in range(len(runs)):
        for column in range(runs[run, 1], runs[run, 2]):
            counts[labels[run]] += pixels[runs[run, 0], column]
    return counts


@compiled
def _boxes(runs: Runs, labels: Row[np.intp], regions: int) -> tuple[Integers, Integers]:
    corners, sizes = np.full((regions, 2), 2**31), np.zeros((regions, 2), np.intp)
    for run, label in enumerate(labels):
        for axis in range(2):
            corners[label, axis] = min(corners[label, axis], runs[run, axis])
    for run, label in enumerate(labels):
        sizes[label, 0] = runs[run, 0] + 1 - corners[label, 0]
        sizes[label, 1] = max(sizes[label, 1], runs[run, 2] - corners[label, 1])
    return corners, sizes


@compiled
def _paint(runs: Runs, chosen: Row[np.bool_], height: int, width: int) -> Flags:
    pixels = np.zeros((height, width), np.bool_)
    for run in range(len(runs)):
        if chosen[run]:
            for column in range(runs[run, 1], runs[run, 2]):
                pixels[runs[run, 0], column] = True
    return pixels


class Hull:
    """The least convex outline round some pixels."""

    def __init__(self, pixels: Flags) -> None:
        self._shape, self._corners = pixels.shape, cv2.convexHull(_row_ends(runs_of(pixels)))

    def pixels(self, margin: int = 0) -> Flags:
        hull = np.zeros(self._shape, np.uint8)
        cv2.fillConvexPoly(hull, self._corners, (1,))
        cv2.polylines(hull, [self._corners], True, (1,), 2 * margin + 1)
        return hull.view(bool)


@compiled
def _row_ends(runs: Runs) -> Table[np.int32]:
    ends, count = np.empty((2 * len(runs), 2), np.int32), 0
    for run in range(len(runs)):
        if not run or runs[run, 0] != runs[run - 1, 0]:
            ends[count, 0], ends[count, 1] = runs[run, 1], runs[run, 0]
            count += 2
        ends[count - 1, 0], ends[count - 1, 1] = runs[run, 2] - 1, runs[run, 0]
    return ends[:count]
