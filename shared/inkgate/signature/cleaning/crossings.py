"""A sample of a sheet's columns, and where they meet thin marks: enough to find a line by."""

from dataclasses import dataclass

import numpy as np

from inkgate.signature.arrays import Flags, Floats, Grey, Integers, quantile, runs_of

PROBES = 96  # columns sampled
# Golden-ratio steps, because even ones could fall between all the dots of a dotted line.
_PROBE_PLACES = np.sort(np.arange(PROBES) * (5**0.5 - 1) / 2 % 1)
MAX_THICKNESS = 16
MIN_DARKNESS = 20  # of 255: anything paler is never taken for ink


@dataclass(frozen=True, eq=False)
class Crossings:
    """Each place where a sampled column passes through a thin mark."""

    column: Integers
    row: Floats
    thickness: Integers
    weight: Floats
    peak: Grey

    def distance(self, offset: float, slope: float) -> Floats:
        return np.abs(self.row - offset - slope * self.column)

    def unevenness(self, among: Flags) -> float:
        """How far their weights typically stray, as a share."""
        weights = self.weight[among]
        return quantile(np.abs(weights / quantile(weights, 0.5) - 1), 0.5)


def find_crossings(darkness: Grey, floor: int) -> Crossings:
    height, width = darkness.shape
    columns = (_PROBE_PLACES * width).astype(np.intp)
    probes = np.zeros((PROBES, height + 1), np.uint8)  # the spare row parts one from the next
    probes[:, :-1] = darkness.T[columns]
    inked = np.flatnonzero(probes > max(floor, MIN_DARKNESS))
    values = probes.ravel()[inked]
    starts, thickness = runs_of(inked)
    weight = np.add.reduceat(values, starts, dtype=np.float64)
    probe, row = np.divmod(np.add.reduceat(values * inked, starts) / weight, height + 1)
    peak = np.maximum.reduceat(values, starts)
    thin = thickness <= MAX_THICKNESS
    column = columns[probe.astype(np.intp)]
    return Crossings(column[thin], row[thin], thickness[thin], weight[thin], peak[thin])
