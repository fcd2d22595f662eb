"""Lays earlier signatures' marks on a probe's line, by the iterative closest point method."""

import numpy as np

from inkgate.signature.arrays import Floats
from inkgate.signature.copies.fingerprints import ANCHORED, ANCHORS, Shortlist
from inkgate.signature.strokes import SIZE, Line, Points, squared, squared_distances, trust
from inkgate.signature.tuning import ANCHOR_TOLERANCES, ANCHOR_WEIGHT, OVERLAY_STIFFNESS

_BOTH_AXES = np.repeat(np.array([1, 1j], np.complex64), ANCHORS)


class Overlay:
    """Each row of marks moves as one sheet, which can be stretched, seen at an angle or curled."""

    def __init__(self, known: Shortlist, stiffness: float = OVERLAY_STIFFNESS) -> None:
        """Starts with the anchors on their partners."""
        self._ridge = np.diag([1e-3] * 4 + [stiffness] * 6).astype(np.float32)
        self.marks = self._start = known.marks
        self.ink = known.ink
        self._arms = (known.marks - known.marks.mean(axis=1, keepdims=True)) / SIZE
        self._motions = _motions(self._arms)
        motions = np.tile(self._motions[:, ANCHORED], (1, 2, 1))
        goals = np.tile(known.partners - known.marks[:, ANCHORED], 2)
        votes = ANCHOR_WEIGHT * trust(known.distances - known.distances.min(axis=1, keepdims=True))
        for tolerance in ANCHOR_TOLERANCES:
            support = _support(squared(known.partners - self.marks[:, ANCHORED]), tolerance)
            self._move(motions, goals, _BOTH_AXES, np.tile(votes * support, 2))

    def settle(self, line: Line, tolerances: tuple[float, ...]) -> None:
        """Moves the marks across the strokes, trusting only nearer ones in each round."""
        for tolerance in tolerances:
            points, normals, gaps = self.nearest(line)
            self._move(self._motions, points - self._start, normals, _support(gaps, tolerance))

    def nearest(self, line: Line) -> tuple[Points, Points, Floats]:
        """For each mark: the line's nearest point, its normal, and the squared gap to the line."""
        partners = squared_distances(self.marks, line.points[None]).argmin(axis=2)
        points, normals = line.points[partners], line.normals[partners]
        gaps = (points - self.marks) * normals.conj()
        past_the_end = (np.abs(gaps.imag) - line.reach).clip(0, np.inf)
        return points, normals, gaps.real**2 + past_the_end**2

    @property
    def distortion(self) -> Floats:
        """How far each row's marks have moved, in pixels, beyond any shift, turn and scale."""
        moves, arms = self.marks - self.marks.mean(axis=1, keepdims=True), self._arms
        factors = np.vecdot(arms, moves) / np.vecdot(arms, arms)
        return np.asarray(np.sqrt(squared(moves - factors[:, None] * arms).mean(axis=1)))

    def _move(self, motions: Points, goals: Points, normals: Points, weights: Floats) -> None:
        """Weighted ridge regression, on the part of each goal that lies along its normal."""
        terms = (motions * normals.conj()[..., None]).real
        weighted = terms.mT * weights[:, None]
        pulls = weighted @ (goals * normals.conj()).real[..., None]
        amounts = np.linalg.solve(weighted @ terms + self._ridge, pulls)
        self.marks = self._start + (self._motions @ amounts.astype(np.complex64))[..., 0]


def _motions(arms: Points) -> Points:
    """The ways in which the marks can move, along the last axis. Each comes in two directions."""
    x, y, still = arms.real, arms.imag, np.ones_like(arms)
    rigid = still, 1j * still, arms, 1j * arms
    stretch = arms.conj(), 1j * arms.conj()
    perspective, curl = (0.5 * x * arms, 0.5 * y * arms), (0.3j * x * x, 0.3 * y * y)
    return np.stack([*rigid, *stretch, *perspective, *curl], axis=-1)


def _support(squared_gaps: Floats, tolerance: float) -> Floats:
    """Geman and McClure's weight, which soon forgets a false pair."""
    return np.asarray(1 / (1 + squared_gaps / tolerance**2) ** 2)
