"""The shape round each point: which way the strokes run in a small grid, and in a large one."""

from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.matchers.strokes.tracing import POINTS, Tracing

DIRECTIONS = 6  # over half a turn; 8 and 12 measured no better
_GRID = np.array([complex(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)], np.complex64)
LENGTH = 2 * len(_GRID) * DIRECTIONS
_REVERSED = np.arange(LENGTH).reshape(-1, len(_GRID), DIRECTIONS)[:, ::-1].ravel()
_PITCH = 3
_BRIGHTEST = 0.36  # hardly any element of a shape is larger
_LEVELS = 15  # half a byte


@dataclass(frozen=True, eq=False)
class DirectionMap:
    """How much edge runs in each direction, pooled over cells of one size."""

    edges: Floats  # rows, columns, DIRECTIONS
    pitch: int  # the image's pixels to one of this map's
    cell: int  # the image's pixels to a cell's side


def direction_maps(tracing: Tracing) -> tuple[DirectionMap, DirectionMap]:
    inked = np.flatnonzero(tracing.image > 12)
    across, down = (slope.take(inked).astype(np.float32) for slope in tracing.slopes)
    strength, angle = (np.ravel(part) for part in cv2.cartToPolar(across, down))
    strength = np.sqrt(strength * np.sqrt(strength))  # to the power 3/4, so faint edges count
    direction = angle * np.float32(DIRECTIONS / np.pi)
    share = direction - np.floor(direction)

    height, width = (side // _PITCH + 1 for side in tracing.image.shape)
    y, x = np.divmod(inked, tracing.image.shape[1])
    first, lower = (y // _PITCH * width + x // _PITCH) * DIRECTIONS, direction.astype(int)
    votes = np.zeros(height * width * DIRECTIONS, np.float32)
    np.add.at(votes, first + lower % DIRECTIONS, strength * (1 - share))
    np.add.at(votes, first + (lower + 1) % DIRECTIONS, strength * share)

    fine = _pool(votes.reshape(height, width, DIRECTIONS), 1.2)
    coarse = _pool(cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), 1.4)
    return DirectionMap(fine, _PITCH, cell=9), DirectionMap(coarse, 2 * _PITCH, cell=25)


def shapes_at(tracing: Tracing, maps: tuple[DirectionMap, ...], angle: float) -> Floats:
    """A row of unit length for each point, as if the signature had been turned by this angle."""
    grid, turning = _GRID * np.complex64(np.exp(-1j * angle)), _turning(angle)
    parts = []
    for pooled in maps:
        height, width, _ = pooled.edges.shape
        at = (tracing.points[:, None] + (grid * pooled.cell + (0.5 + 0.5j))).ravel() / pooled.pitch
        cells = _within(at.imag, height) * width + _within(at.real, width)
        edges = pooled.edges.reshape(-1, DIRECTIONS).take(cells, axis=0)
        part = (np.sqrt(edges) @ turning).reshape(POINTS, -1)
        parts.append(part / np.sqrt(len(maps) * np.vecdot(part, part) + 1e-9)[:, None])
    return np.hstack(parts)


def upside_down(shapes: Floats) -> Floats:
    """Half a turn only reverses the order of each grid's cells."""
    return shapes.take(_REVERSED, axis=1)


def compress(shapes: Floats) -> NDArray[np.uint8]:
    """Two elements to a byte."""
    levels = np.rint(shapes * (_LEVELS / _BRIGHTEST)).clip(0, _LEVELS).astype(np.uint8)
    return np.asarray(levels[..., : LENGTH // 2] << 4 | levels[..., LENGTH // 2 :])


def expand(packed: NDArray[np.uint8]) -> Floats:
    levels = np.concatenate([packed >> 4, packed & 15], axis=-1)
    return np.asarray(levels * np.float32(_BRIGHTEST / _LEVELS))


def _pool(edges: MatLike, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(edges, (5, 5), sigma, borderType=cv2.BORDER_CONSTANT))


def _within(coordinates: NDArray[np.floating], size: int) -> NDArray[np.intp]:
    return np.asarray(np.minimum(np.maximum(coordinates, 0), size - 1), np.intp)


def _turning(angle: float) -> Floats:
    """Shifts a histogram of directions by part of a bin, through its Fourier series."""
    bins = np.arange(DIRECTIONS)
    gaps = 2 * (np.pi / DIRECTIONS * (bins - bins[:, None]) - angle)
    waves = np.cos(gaps[..., None] * (bins - DIRECTIONS // 2))
    return np.asarray(waves.sum(axis=2) / DIRECTIONS, np.float32)
