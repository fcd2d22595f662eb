"""Maps that lay one set of points on another."""

import cmath

import numpy as np

from inkgate.signature.arrays import Floats
from inkgate.signature.strokes.tracing import Points
from inkgate.signature.tuning import BEND, PAIR_TOLERANCES, STIFFNESS


def as_vectors(points: Points) -> Floats:
    return np.ascontiguousarray(points, np.complex64)[..., None].view(np.float32)


def axis_gap(target: Points, source: Points) -> float:
    """The turn that lines up the long axes of two centred sets of points."""
    # Squaring a point doubles its angle, so that both ends of an axis agree.
    return cmath.phase((target.ravel() @ target.ravel()) * (source @ source).conjugate()) / 2


def squared(points: Points) -> Floats:
    """Each point's squared distance from the origin."""
    return np.asarray((points * points.conj()).real)


def squared_distances(these: Points, those: Points, out: Floats | None = None) -> Floats:
    """A row for each of these and a column for each of those. Leading axes are broadcast."""
    # |a - b|² = |a|² - 2 a·b + |b|², which is one product of matrices.
    left = np.empty((*these.shape, 4), np.float32)
    left[..., :2], left[..., 2], left[..., 3] = as_vectors(these), squared(these), 1
    right = np.empty((*those.shape[:-1], 4, those.shape[-1]), np.float32)
    right[..., :2, :], right[..., 2, :] = as_vectors(-2 * those).mT, 1
    right[..., 3, :] = squared(those)
    return np.asarray(np.matmul(left, right, out=out))


def fit_similarity(source: Points, target: Points, trust: Floats) -> tuple[Points, Points]:
    """For each row, the turn and scale, and the shift, that lay most of source on target.

    It is iteratively reweighted least squares, with a narrower tolerance in each round.
    """
    # In double precision, since the spread is a difference that cancels if pairs are few.
    start, end = source.astype(complex), target.astype(complex)
    terms = np.stack([start, end, start.conj() * start, start.conj() * end])
    factor, shift = np.ones((len(source), 1), complex), np.zeros((len(source), 1), complex)
    for tolerance in PAIR_TOLERANCES:
        weights = trust * _support(end - factor * start - shift, tolerance) ** 2
        shares = weights / weights.sum(axis=1, keepdims=True)
        origin, goal, spread, pull = np.vecdot(shares, terms)[..., None]
        factor = (pull - origin.conj() * goal + 1e-6) / (spread - origin.conj() * origin + 1e-6)
        shift = goal - factor * origin
    return factor.astype(np.complex64), shift.astype(np.complex64)


def warp(source: Points, targets: Points, trust: Floats) -> Points:
    """The source laid on each row of targets: an affine map first, and then a smooth bend."""
    trust = trust * (0.4 / trust.mean(axis=1, keepdims=True))
    mapped = _affine(source, targets, trust * _support(targets - source, PAIR_TOLERANCES[0]))
    # The bend is a Gaussian kernel regression on what the affine map leaves.
    gaps = targets - mapped
    weights = trust * _support(gaps, PAIR_TOLERANCES[-1])
    reach = np.exp(squared_distances(source, source) * (-0.5 / BEND**2))
    across, down, total = np.stack([weights * gaps.real, weights * gaps.imag, weights]) @ reach
    return np.asarray(mapped + (across + 1j * down) / (total + 0.5))


def _affine(source: Points, targets: Points, weights: Floats) -> Points:
    """The source moved towards each row of targets, by weighted ridge regression."""
    terms = np.array([source.real, source.imag, np.ones_like(source.real)])
    weighted = terms * weights[:, None]
    normal = weighted @ terms.T + STIFFNESS * np.eye(3, dtype=np.float32)
    moves = terms.T @ np.linalg.solve(normal, weighted @ as_vectors(targets - source))
    return np.asarray(source + moves.view(np.complex64)[..., 0])


def _support(gaps: Points, tolerance: float) -> Floats:
    """Cauchy's weight: 1 for no gap, and a half for one as wide as the tolerance."""
    return np.asarray(tolerance**2 / (tolerance**2 + squared(gaps)))
