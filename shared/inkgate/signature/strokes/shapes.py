"""The shape round each point: which way the strokes run in a small grid, and in a large one."""

import cmath

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.strokes.directions import DIRECTIONS, DirectionMap
from inkgate.signature.strokes.tracing import Points, Tracing

_GRID = np.array([complex(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)])
LENGTH = 2 * len(_GRID) * DIRECTIONS

# A shape has unit length, and is held as bytes that count steps of this size.
Shapes = NDArray[np.uint8]
STEP = 0.0048
_ZERO = 12  # steps. Turning a shape takes some of its elements a little below nought
_MOST_STEPS = 127  # so that it is a signed byte too, and pairs of products fit in 16 bits
_STORED_STEP = 5  # steps. Half a byte then reaches 0.36, and hardly any element is larger

_BIN_GAPS = np.pi / DIRECTIONS * (np.arange(DIRECTIONS) - np.arange(DIRECTIONS)[:, None])
_WAVES = np.arange(DIRECTIONS)[:, None, None] - DIRECTIONS // 2


def shapes_at(tracing: Tracing, maps: tuple[DirectionMap, ...], angle: float) -> Shapes:
    """Returns the shape round each point, as if the signature had been turned by this angle."""
    turn = cmath.exp(-1j * angle)
    cells = np.concatenate([_cells(each, tracing.points, turn) for each in maps], axis=1)
    turned = cells.reshape(-1, DIRECTIONS) @ _turning(angle)
    return _in_steps(turned.reshape(-1, LENGTH // 2)).reshape(-1, LENGTH)


def _cells(directions: DirectionMap, points: Points, turn: complex) -> Floats:
    """The edges in each cell of a grid round each point."""
    height, width, _ = directions.edges.shape
    centres = points[:, None] + (_GRID * (directions.cell * turn) + (0.5 + 0.5j))
    rows = (centres.imag / directions.pitch).clip(0, height - 1).astype(np.intp)
    columns = (centres.real / directions.pitch).clip(0, width - 1).astype(np.intp)
    return np.asarray(directions.edges.reshape(-1, DIRECTIONS).take(rows * width + columns, axis=0))


def _in_steps(grids: Floats) -> Shapes:
    """Rounds the grids to bytes, each scaled to half of a shape's squared length."""
    scales = 1 / (np.sqrt(2 * (np.vecdot(grids, grids) + 1e-9)) * STEP)
    return np.asarray((grids * scales[:, None] + (_ZERO + 0.5)).clip(0, _MOST_STEPS), np.uint8)


def upside_down(shapes: Shapes) -> Shapes:
    """Turns shapes by half a turn, which only reverses the order of each grid's cells."""
    cells = shapes.view(f"V{DIRECTIONS}").reshape(-1, len(_GRID))
    return cells[:, ::-1].copy().view(np.uint8).reshape(shapes.shape)


def compress(shapes: Shapes) -> NDArray[np.uint8]:
    """Packs two elements into each byte."""
    steps = np.maximum(shapes, _ZERO) - _ZERO
    levels = np.minimum((steps + _STORED_STEP // 2) // _STORED_STEP, 15)
    return np.asarray(levels[..., : LENGTH // 2] << 4 | levels[..., LENGTH // 2 :])


def expand(packed: NDArray[np.uint8]) -> Shapes:
    levels = np.concatenate([packed // 16, packed & 15], axis=-1)
    return np.asarray(levels * _STORED_STEP + _ZERO, np.uint8)


def _turning(angle: float) -> Floats:
    """The matrix that shifts a histogram of directions by any angle, through its Fourier series."""
    return np.asarray(np.cos(2 * (_BIN_GAPS - angle) * _WAVES).sum(axis=0) / DIRECTIONS, np.float32)
