"""Maps that lay one set of points on another."""

import cmath
from typing import Any

import numpy as np

from inkgate.signature.arrays import Floats
from inkgate.signature.compiled import Row, Table, compiled, helper, vectorised
from inkgate.signature.matchers.strokes.tracing import POINTS, Points

# Distances are in units of the ink's spread. All were chosen on the tuning writers.
_TOLERANCES = (0.4, 0.25, 0.15)  # a pair further apart than this is probably a false one
_STIFFNESS = 0.3  # holds an affine map still where pairs are few
_BEND = 0.35  # how far one pair's pull reaches


def as_vectors(points: Points) -> Floats:
    return np.ascontiguousarray(points, np.complex64)[..., None].view(np.float32)


def axis_gap(target: Points, source: Points) -> float:
    """The turn that lines up the long axes of two centred sets of points."""
    # Squaring a point doubles its angle, so that both ends of an axis agree.
    return cmath.phase((target.ravel() @ target.ravel()) * (source @ source).conjugate()) / 2


@compiled
def fit_similarity(
    source: Table[np.complex64], target: Table[np.complex64], trust: Table[np.float32]
) -> tuple[Points, Points]:
    """For each row, the turn and scale, and the shift, that lay most of source on target."""
    factors, shifts = (
        np.empty((len(source), 1), np.complex64),
        np.empty((len(source), 1), np.complex64),
    )
    for row in range(len(source)):
        factor, shift = 1 + 0j, 0j
        for tolerance in _TOLERANCES:
            total, spread, origin, goal, pull = 0.0, 0.0, 0j, 0j, 0j
            for pair in range(source.shape[1]):
                start, end = source[row, pair], target[row, pair]
                weight = trust[row, pair] * _support(end - factor * start - shift, tolerance) ** 2
                total, spread = total + weight, spread + weight * squared(start)
                origin, goal = origin + weight * start, goal + weight * end
                pull += weight * start.conjugate() * end
            origin, goal, pull = origin * (1 / total), goal * (1 / total), pull * (1 / total)
            spread = spread / total - squared(origin)
            factor = (pull - origin.conjugate() * goal + 1e-6) * (1 / (spread + 1e-6))
            shift = goal - factor * origin
        factors[row, 0], shifts[row, 0] = factor, shift
    return factors, shifts


def warp(source: Points, targets: Points, trust: Floats) -> Points:
    """The source laid on each row of targets: an affine map first, and then a smooth bend."""
    mapped, pulls = _fit_affine(source, targets, trust)
    reach = np.exp(_apart(source) * np.float32(-0.5 / _BEND**2))
    across, down, weights = (pulls.reshape(-1, POINTS) @ reach).reshape(pulls.shape)
    return np.asarray(mapped + (across + 1j * down) / (weights + 0.5))


@vectorised
def _apart(points: Row[np.complex64]) -> Floats:
    table = np.empty((len(points), len(points)), np.float32)
    for one in range(len(points)):
        for other in range(len(points)):
            table[one, other] = squared(points[one] - points[other])
    return table


@compiled
def _fit_affine(
    source: Row[np.complex64], targets: Table[np.complex64], trust: Table[np.float32]
) -> tuple[Points, Floats]:
    """By weighted least squares. Also what is left across and down, weighted, and the weights."""
    rows, count = targets.shape
    mapped, pulls = np.empty((rows, count), np.complex64), np.empty((3, rows, count), np.float32)
    for row in range(rows):
        scale, system = 0.4 * count / sum(trust[row]), np.zeros((3, 5))
        for pair in range(count):
            start, gap = source[pair], targets[row, pair] - source[pair]
            weight = scale * trust[row, pair] * _support(gap, _TOLERANCES[0])
            terms = start.real, start.imag, np.float32(1), gap.real, gap.imag
            add_equation(system, terms, weight)
        solve(system, _STIFFNESS)
        by_x, by_y = complex(system[0, 3], system[0, 4]), complex(system[1, 3], system[1, 4])
        for pair in range(count):
            start = source[pair]
            move = start.real * by_x + start.imag * by_y + complex(system[2, 3], system[2, 4])
            mapped[row, pair] = start + move
            gap = targets[row, pair] - mapped[row, pair]
            weight = scale * trust[row, pair] * _support(gap, _TOLERANCES[-1])
            pulls[0, row, pair], pulls[1, row, pair] = weight * gap.real, weight * gap.imag
            pulls[2, row, pair] = weight
    return mapped, pulls


@helper
def add_equation(system: np.ndarray, terms: tuple[Any, ...], weight: float) -> None:
    """To the normal equations. The terms are the unknowns' factors, then the right-hand sides."""
    for row in range(len(system)):
        for column in range(len(terms)):
            system[row, column] += weight * terms[row] * terms[column]


@helper
def solve(system: np.ndarray, damping: float) -> None:
    """Gauss-Jordan on damped normal equations. The answers are left in the columns to the right."""
    rows, columns = system.shape
    for row in range(rows):
        system[row, row] += damping
    for pivot in range(rows):
        for column in range(columns - 1, pivot, -1):
            system[pivot, column] /= system[pivot, pivot]
            for row in range(rows):
                if row != pivot:
                    system[row, column] -= system[row, pivot] * system[pivot, column]


@helper
def squared(point: complex) -> float:
    return point.real * point.real + point.imag * point.imag


@helper
def _support(gap: complex, tolerance: float) -> float:
    return 1 / (1 + squared(gap) / tolerance**2)
