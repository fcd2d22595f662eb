"""Distances between sets of vectors, and maps that lay one set of points on another."""

import cmath

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.matchers.strokes.tracing import Points

# Distances are in units of the ink's spread. All were chosen on the tuning writers.
_TOLERANCES = (0.4, 0.25, 0.15)  # a pair further apart than this is probably a false one
_STIFFNESS = 0.3 * np.eye(3, dtype=np.float32)  # holds an affine map still where pairs are few
_BEND = 0.35  # how far one pair's pull reaches


def squared_distances(rows: Floats, columns: Floats) -> Floats:
    """From every row vector to every column vector. Leading axes broadcast."""
    # The lengths ride along as two more elements, so that one product makes the whole table.
    left = _extended(-2 * rows, np.vecdot(rows, rows), 1)
    return left @ _extended(columns, 1, np.vecdot(columns, columns)).mT


def _extended(vectors: Floats, first: Floats | int, second: Floats | int) -> Floats:
    longer = np.empty((*vectors.shape[:-1], vectors.shape[-1] + 2), np.float32)
    longer[..., :-2], longer[..., -2], longer[..., -1] = vectors, first, second
    return longer


def nearest(table: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Along the last axis: where the least distance is, and what it is."""
    where = table.argmin(axis=-1)
    return where, table.take(where + np.arange(0, table.size, table.shape[-1]).reshape(where.shape))


def as_vectors(points: Points) -> Floats:
    return np.ascontiguousarray(points, np.complex64)[..., None].view(np.float32)


def axis_gap(target: Points, source: Points) -> float:
    """The turn that lines up the long axes of two centred sets of points."""
    # Squaring a point doubles its angle, so that both ends of an axis agree.
    return cmath.phase(np.square(target).sum() * np.square(source).sum().conj()) / 2


def fit_similarity(source: Points, target: Points, trust: Floats) -> tuple[Points, Points]:
    """For each row, the turn and scale, and the shift, that lay most of source on target."""
    factor, shift = np.ones(1, np.complex64), np.zeros(1, np.complex64)
    for tolerance in _TOLERANCES:
        weights = trust * np.square(_support(target - factor * source - shift, tolerance))
        weights /= weights.sum(axis=-1, keepdims=True)
        source_centre, target_centre = (np.vecdot(weights, z)[..., None] for z in (source, target))
        arms = source - source_centre
        pull = weights * arms  # vecdot conjugates it
        factor = ((np.vecdot(pull, target) + 1e-6) / (np.vecdot(pull, arms) + 1e-6))[..., None]
        shift = target_centre - factor * source_centre
    return factor, shift


def warp(source: Points, targets: Points, trust: Floats) -> Points:
    """The source laid on each row of targets: an affine map first, and then a smooth bend."""
    trust = trust * (0.4 / trust.mean(axis=1, keepdims=True))
    basis = np.column_stack([source.real, source.imag, np.ones_like(source.real)])
    weighted = basis.T * (trust * _support(targets - source, _TOLERANCES[0]))[:, None]
    gaps = weighted @ as_vectors(targets - source)
    moves = basis @ np.linalg.solve(weighted @ basis + _STIFFNESS, gaps)
    mapped = source + moves.view(np.complex64)[..., 0]

    weights = trust * _support(targets - mapped, _TOLERANCES[-1])
    reach = np.exp(squared_distances(basis, basis) / (-2 * _BEND**2))
    pulls = (reach @ as_vectors(weights * (targets - mapped))).view(np.complex64)[..., 0]
    return np.asarray(mapped + pulls / (weights @ reach + 0.5))


def _support(gaps: NDArray[np.complexfloating], tolerance: float) -> Floats:
    return np.asarray(1 / (1 + np.square(np.abs(gaps) / tolerance)))
