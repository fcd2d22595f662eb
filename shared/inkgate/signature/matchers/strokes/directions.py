"""Which way a signature's edges run, in each small cell of it and in each large one."""

from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike

from inkgate.signature.arrays import Floats, Integers
from inkgate.signature.compiled import Row, Table, compiled
from inkgate.signature.matchers.strokes.tracing import Tracing, slope_at
from inkgate.signature.runs import Runs, runs_of

DIRECTIONS = 6  # over half a turn; 8 and 12 measured no better
_PITCH = 3
_INKED = 12  # of 255


@dataclass(frozen=True, eq=False)
class DirectionMap:
    """The square root of how much edge runs in each direction, pooled over cells of one size."""

    edges: Floats  # rows, columns, DIRECTIONS
    pitch: int  # the image's pixels to one of this map's
    cell: int  # the image's pixels to a cell's side


def direction_maps(tracing: Tracing) -> tuple[DirectionMap, DirectionMap]:
    across, down, cells = _slopes(tracing.image, runs_of(tracing.image > _INKED))
    strength, angle = np.array(cv2.cartToPolar(across, down), np.float32).reshape(2, -1)
    height, width = (side // _PITCH + 1 for side in tracing.image.shape)
    # Strength counts to the power 3/4, so that faint edges count too.
    votes = _votes(cells, np.sqrt(strength * np.sqrt(strength)), angle, height * width)
    fine = _pool(votes.reshape(height, width, DIRECTIONS), 1.2)
    coarse = _pool(cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 1.4)
    small, large = np.sqrt(fine), np.sqrt(coarse)
    return DirectionMap(small, _PITCH, cell=9), DirectionMap(large, 2 * _PITCH, cell=25)


@compiled
def _slopes(image: Table[np.uint8], runs: Runs) -> tuple[Floats, Floats, Integers]:
    """At each pixel of these runs: the gradient across and down, and its cell of the fine map."""
    count = sum(runs[:, 2]) - sum(runs[:, 1])
    across, down = np.empty(count, np.float32), np.empty(count, np.float32)
    cells, index = np.empty(count, np.intp), 0
    for run in range(len(runs)):
        y = runs[run, 0]
        first = y // _PITCH * (image.shape[1] // _PITCH + 1)
        for x in range(runs[run, 1], runs[run, 2]):
            across[index], down[index] = slope_at(image, y, x)
            cells[index] = first + x // _PITCH
            index += 1
    return across, down, cells


@compiled
def _votes(
    cells: Row[np.intp], strength: Row[np.float32], angle: Row[np.float32], count: int
) -> Floats:
    """Each edge is shared between the two directions nearest its own."""
    votes = np.zeros((count, DIRECTIONS), np.float32)
    for index in range(len(cells)):
        direction = angle[index] * np.float32(DIRECTIONS / np.pi)
        lower = int(direction)
        upper_part = strength[index] * (direction - np.float32(lower))
        votes[cells[index], lower % DIRECTIONS] += strength[index] - upper_part
        votes[cells[index], (lower + 1) % DIRECTIONS] += upper_part
    return votes


def _pool(edges: MatLike, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(edges, (5, 5), sigma, borderType=cv2.BORDER_CONSTANT))
