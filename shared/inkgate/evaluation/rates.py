"""Error rates from scores. A score at or above a threshold passes; -inf stands for no score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scores = NDArray[np.float64]
Item = TypeVar("Item")

# Enough to settle a 95% interval's ends to about a tenth of its width.
RESAMPLES = 500
# Standard errors, for a one-sided 95% bound.
MARGIN = 1.645
TAIL = 0.05  # of the scores: enough of them to show how their upper tail falls
TAIL_AIM = 0.4  # of a goal, since new writers' tails may be heavier
DISCARDED = np.linspace(0, 0.5, 26)


@dataclass(frozen=True, eq=False)
class ErrorCurve:
    """Both errors at every distinct threshold, from passing everything to passing nothing."""

    thresholds: Scores
    false_accepts: Scores
    false_rejects: Scores

    @property
    def equal_error_rate(self) -> float:
        """The error where both are equal, interpolated between neighbouring thresholds."""
        return float(np.interp(0, self.false_rejects - self.false_accepts, self.false_rejects))

    @property
    def equal_error_threshold(self) -> float:
        return float(self.thresholds[np.argmin(abs(self.false_rejects - self.false_accepts))])

    def accepting(self, false_accepts: float) -> tuple[float, float]:
        """Returns the lowest threshold that passes at most this share, and its false rejects."""
        index = np.flatnonzero(self.false_accepts <= false_accepts)[0]
        return float(self.thresholds[index]), float(self.false_rejects[index])

    def rejecting(self, false_rejects: float) -> tuple[float, float]:
        """Returns the highest threshold that fails at most this share, and its false accepts."""
        index = np.flatnonzero(self.false_rejects <= false_rejects)[-1]
        return float(self.thresholds[index]), float(self.false_accepts[index])


def error_curve(genuine: ArrayLike, impostor: ArrayLike) -> ErrorCurve:
    """Returns both errors at every threshold. It needs at least one score of each kind."""
    own, others = (np.sort(np.asarray(scores, np.float64)) for scores in (genuine, impostor))
    seen = np.union1d(own, others)
    thresholds = np.append(seen, np.nextafter(seen[-1], np.inf))
    return ErrorCurve(
        thresholds,
        false_accepts=(others.size - np.searchsorted(others, thresholds)) / others.size,
        false_rejects=np.searchsorted(own, thresholds) / own.size,
    )


def equal_error_rate(genuine: ArrayLike, impostor: ArrayLike) -> float:
    return error_curve(genuine, impostor).equal_error_rate


def threshold_with_margin(writers: Sequence[Scores], rate: float, probes: int) -> float:
    """Returns the lowest that passes at most this share, of other writers like these too.

    Each writer counts once, and the margin is taken from how much the writers differ. A probe
    may have several scores, so `probes` says how many there were.
    """
    if not writers:
        return -np.inf
    seen = np.unique(np.concatenate(writers))
    passing = np.array([1 - np.searchsorted(np.sort(own), seen) / own.size for own in writers])
    bounds = passing.mean(axis=0) + MARGIN * passing.std(axis=0) / np.sqrt(len(writers))
    # One more error than was seen, since a handful understates its own spread.
    bounds += 1 / probes
    # Clear of the highest score that must fail, by more than a profile's rounding.
    return float(seen[bounds > rate][-1]) + 1e-4


def threshold_from_tail(writers: Sequence[Scores], rate: float, probes: int) -> float:
    """Returns a threshold for a rate so small that a corpus's own few errors may understate it.

    An exponential tail, fitted by peaks over threshold, must also pass at most TAIL_AIM of it.
    """
    if not writers:
        return -np.inf
    scores = np.concatenate(writers)
    start = np.quantile(scores, 1 - TAIL)
    scale = (scores[scores >= start] - start).mean()
    beyond = float(start + scale * np.log(TAIL / (TAIL_AIM * rate)))
    return max(threshold_with_margin(writers, rate, probes), beyond)


def bootstrap_interval(
    writers: Sequence[Item], statistic: Callable[[list[Item]], float | None]
) -> tuple[float, float] | None:
    """Returns a 95% interval. It resamples whole writers, since one's scores move together."""
    draws = np.random.default_rng(0).integers(len(writers), size=(RESAMPLES, len(writers)))
    figures = [statistic([writers[index] for index in draw]) for draw in draws]
    known = [figure for figure in figures if figure is not None]
    if len(writers) < 2 or not known:
        return None
    low, high = np.quantile(known, [0.025, 0.975])
    return float(low), float(high)


def errors_left(errors: Scores, badness: Scores) -> Scores:
    """Returns the error rate after discarding each share in DISCARDED, the worst first.

    Ties are dropped in equal part, so file order cannot flatter a measure. NaN is worst.
    """
    _, tie, sizes = np.unique(badness, return_inverse=True, return_counts=True)
    kept_errors = np.append(0, np.bincount(tie, errors).cumsum())
    kept = (1 - DISCARDED) * errors.size
    return np.asarray(np.interp(kept, np.append(0, sizes.cumsum()), kept_errors) / kept)
