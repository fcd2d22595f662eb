"""The shape round each point: which way the strokes run in a small grid, and in a large one."""

import cmath

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.compiled import Row, Stack, Table, compiled, vectorised
from inkgate.signature.matchers.strokes.directions import DIRECTIONS, DirectionMap
from inkgate.signature.matchers.strokes.tracing import Tracing

_GRID = np.array([complex(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)], np.complex64)
LENGTH = 2 * len(_GRID) * DIRECTIONS

# A shape has unit length, and is held as bytes that count steps of this size.
Shapes = NDArray[np.uint8]
STEP = 0.0048
_ZERO = 12  # steps. Turning a shape takes some of its elements a little below nought
_MOST_STEPS = 127  # so that it is a signed byte too, and pairs of products fit in 16 bits
_STORED_STEP = 5  # steps. Half a byte then reaches 0.36, and hardly any element is larger


def shapes_at(tracing: Tracing, maps: tuple[DirectionMap, ...], angle: float) -> Shapes:
    """A row for each point, as if the signature had been turned by this angle."""
    turn = cmath.exp(-1j * angle)
    cells = [_cells(each.edges, each.pitch, tracing.points, each.cell * turn) for each in maps]
    turned = np.concatenate(cells, axis=1).reshape(-1, DIRECTIONS) @ _turning(angle)
    return _in_steps(turned.reshape(-1, LENGTH // 2)).reshape(-1, LENGTH)


@compiled
def _cells(
    edges: Stack[np.float32], pitch: int, points: Row[np.complex64], step: complex
) -> Floats:
    """The edges in each cell of a grid round each point."""
    height, width, _ = edges.shape
    cells = np.empty((len(points), len(_GRID), DIRECTIONS), np.float32)
    for place in range(len(_GRID)):
        offset = _GRID[place] * step + (0.5 + 0.5j)
        for point in range(len(points)):
            y = min(max(int((points[point].imag + offset.imag) / pitch), 0), height - 1)
            x = min(max(int((points[point].real + offset.real) / pitch), 0), width - 1)
            for way in range(DIRECTIONS):
                cells[point, place, way] = edges[y, x, way]
    return cells


@vectorised
def _in_steps(grids: Table[np.float32]) -> Shapes:
    """Each of a shape's two grids makes up half of its squared length."""
    steps = np.empty(grids.shape, np.uint8)
    for row in range(len(grids)):
        length = np.float32(1e-9)
        for column in range(LENGTH // 2):
            length += grids[row, column] * grids[row, column]
        scale = np.float32(1 / (np.sqrt(2 * length) * STEP))
        for column in range(LENGTH // 2):
            count = np.int32(grids[row, column] * scale + np.float32(_ZERO + 0.5))
            steps[row, column] = min(max(count, np.int32(0)), np.int32(_MOST_STEPS))
    return steps


def upside_down(shapes: Shapes) -> Shapes:
    """Half a turn only reverses the order of each grid's cells."""
    cells = shapes.view(f"V{DIRECTIONS}").reshape(-1, len(_GRID))
    return cells[:, ::-1].copy().view(np.uint8).reshape(shapes.shape)


def compress(shapes: Shapes) -> NDArray[np.uint8]:
    """Two elements to a byte."""
    steps = np.maximum(shapes, _ZERO) - _ZERO
    levels = np.minimum((steps + _STORED_STEP // 2) // _STORED_STEP, 15)
    return np.asarray(levels[..., : LENGTH // 2] << 4 | levels[..., LENGTH // 2 :])


def expand(packed: NDArray[np.uint8]) -> Shapes:
    return _expand(packed.reshape(-1, LENGTH // 2)).reshape(*packed.shape[:-1], LENGTH)


@vectorised
def _expand(packed: Table[np.uint8]) -> Shapes:
    shapes = np.empty((len(packed), 2, LENGTH // 2), np.uint8)
    for row in range(len(packed)):
        for column in range(LENGTH // 2):
            shapes[row, 0, column] = (packed[row, column] >> 4) * _STORED_STEP + _ZERO
            shapes[row, 1, column] = (packed[row, column] & 15) * _STORED_STEP + _ZERO
    return shapes


@compiled
def _turning(angle: float) -> Floats:
    """Shifts a histogram of directions by part of a bin, through its Fourier series."""
    turning = np.empty((DIRECTIONS, DIRECTIONS), np.float32)
    for shift in range(DIRECTIONS):
        gap, share = 2 * (np.pi / DIRECTIONS * shift - angle), 0.0
        for wave in range(DIRECTIONS):
            share += np.cos(gap * (wave - DIRECTIONS // 2)) / DIRECTIONS
        for seen in range(DIRECTIONS):
            turning[seen, (seen + shift) % DIRECTIONS] = share
    return turning
