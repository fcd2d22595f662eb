"""Checks on an enrolment's samples, before they become references."""

from collections.abc import Sequence
from itertools import permutations
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.copies import is_copy
from inkgate.signature.features import reference_of
from inkgate.signature.ink import Ink
from inkgate.signature.strokes import References, Strokes, distances, measure, orient_together
from inkgate.signature.tuning import (
    FURTHEST_PAIR,
    GAP_EASING,
    SAMPLE_LAYOUT,
    SAMPLE_PRESSURE,
    WIDEST_GROUP_GAP,
    WIDEST_LONE_GAP,
)

Sample = TypeVar("Sample")


def fingerprint_of(ink: Ink) -> bytes:
    return reference_of(ink).fingerprint


def is_duplicate(sample: Ink, others: Sequence[Ink]) -> bool:
    return is_copy_of(sample, [fingerprint_of(other) for other in others])


def is_copy_of(sample: Ink, fingerprints: Sequence[bytes]) -> bool:
    return is_copy(reference_of(sample).strokes, fingerprints)


def strangers(samples: Sequence[Ink]) -> list[int]:
    """Returns the indices of samples by another hand than the rest, or all if two hands tie."""
    if len(samples) < 2:
        return []
    return _smaller_group(_distances([reference_of(ink).strokes for ink in samples]))


def distances_to_nearest(samples: Sequence[Ink]) -> list[float]:
    apart = distances(orient_together([reference_of(ink).strokes for ink in samples]))
    return [float(row.min()) for row in apart]


def split_by_writer(
    samples: Sequence[Sample], inks: Sequence[Ink]
) -> tuple[list[Sample], list[Sample]]:
    """Splits samples into those that agree and the rest, for when nobody can sign again.

    A lone stranger is a stray slip. Of two people with several each, either may be the subject.
    """
    kept, kept_inks, left_out = list(samples), list(inks), []
    while odd := strangers(kept_inks):
        if len(odd) > 1:
            return [], list(samples)
        left_out.append(kept.pop(odd[0]))
        del kept_inks[odd[0]]
    return kept, left_out


def _distances(strokes: list[Strokes]) -> NDArray[np.float64]:
    alone, apart = [References.of([each]) for each in strokes], np.zeros((len(strokes),) * 2)
    for one, other in permutations(range(len(strokes)), 2):
        cues = measure(alone[one], strokes[other])
        apart[one, other] = (
            cues.shape + SAMPLE_LAYOUT * cues.layout - SAMPLE_PRESSURE * cues.pressure
        )
    return (apart + apart.T) / 2


def _smaller_group(apart: NDArray[np.float64]) -> list[int]:
    """Returns the smaller of two groups that lie too far apart, if there are such.

    Two samples by a stranger vouch for each other, so every split in two groups is tried.
    """
    count = len(apart)
    if count == 2:
        return [0, 1] if apart[0, 1] > FURTHEST_PAIR else []
    groups = (np.arange(1, 2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    groups = groups[groups.sum(axis=1) <= count / 2]
    across = groups[:, :, None] != groups[:, None, :]
    within = ~across & ~np.eye(count, dtype=bool)
    table = np.broadcast_to(apart, across.shape)
    nearest = table.min(axis=(1, 2), where=across, initial=np.inf)
    between, spread = (table.mean(axis=(1, 2), where=pairs) for pairs in (across, within))
    gaps = (nearest + between) / 2 - GAP_EASING * spread
    excess = gaps - np.where(groups.sum(axis=1) == 1, WIDEST_LONE_GAP, WIDEST_GROUP_GAP)
    if excess.max() <= 0:
        return []
    smaller = np.flatnonzero(groups[excess.argmax()])
    return list(range(count)) if 2 * len(smaller) == count else smaller.tolist()
