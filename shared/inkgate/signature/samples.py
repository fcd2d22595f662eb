"""Checks on an enrolment's samples, before they become references."""

from collections.abc import Sequence
from itertools import permutations
from typing import TypeVar

import numpy as np

from inkgate.signature.comparison import fingerprint_of
from inkgate.signature.ink import Ink
from inkgate.signature.matchers.strokes.cues import Cues, among_themselves, measure
from inkgate.signature.matchers.strokes.description import References, Strokes
from inkgate.signature.matchers.strokes.orientation import orient_together
from inkgate.signature.replay import is_copy

Sample = TypeVar("Sample")

PRESSURE = 0.3  # a badly shaped signature still presses where its writer does
# The furthest that a sample may lie from the rest, eased for a writer who varies more. Set so
# that under 1 in 100 honest enrolments in the corpora is asked for more.
FURTHEST, EASING = -0.7, 0.25
# Likewise for the nearest members of two groups, and for two samples that are all there is.
# Each troubles under 1 in 200 of the tuning writers' honest sets.
WIDEST_GAP, GAP_EASING = -0.32, 0.6
FURTHEST_PAIR = -0.9


def is_duplicate(sample: Ink, others: Sequence[Ink]) -> bool:
    return is_copy(Strokes.of(sample), [fingerprint_of(other) for other in others])


def strangers(samples: Sequence[Ink]) -> list[int]:
    """The indices of those that are not by the hand of the rest. All, if two hands tie."""
    if len(samples) < 2:
        return []
    strokes = [Strokes.of(ink) for ink in samples]
    return _second_hand(strokes) or _odd_one_out(strokes)


def sift(samples: Sequence[Sample], inks: Sequence[Ink]) -> tuple[list[Sample], list[Sample]]:
    """Those that agree and those that do not, for when nobody is there to sign again.

    A lone stranger is a stray slip. Of two people with several each, either may be the subject.
    """
    kept, kept_inks, left_out = list(samples), list(inks), []
    while odd := strangers(kept_inks):
        if len(odd) > 1:
            return [], list(samples)
        left_out.append(kept.pop(odd[0]))
        del kept_inks[odd[0]]
    return kept, left_out


def _odd_one_out(strokes: list[Strokes]) -> list[int]:
    if len(strokes) < 3:
        return []
    distances = [_distance(cues) for cues in among_themselves(orient_together(strokes))]
    worst = int(np.argmax(distances))
    limit = FURTHEST + EASING * np.delete(distances, worst).mean()
    return [worst] if distances[worst] > limit else []


def _second_hand(strokes: list[Strokes]) -> list[int]:
    """Two samples by a stranger vouch for each other, so every split in two groups is tried."""
    count = len(strokes)
    alone, apart = [References.of([each]) for each in strokes], np.zeros((count, count))
    for one, other in permutations(range(count), 2):
        apart[one, other] = _distance(measure(alone[one], strokes[other]))
    apart = (apart + apart.T) / 2
    if count < 4:
        return [0, 1] if count == 2 and apart[0, 1] > FURTHEST_PAIR else []

    groups = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    groups = groups[(groups.sum(axis=1) >= 2) & (groups.sum(axis=1) <= count / 2)]
    across = groups[:, :, None] != groups[:, None, :]
    within = ~across & ~np.eye(count, dtype=bool)
    spread = (apart * within).sum(axis=(1, 2)) / within.sum(axis=(1, 2))
    gaps = np.where(across, apart, np.inf).min(axis=(1, 2)) - GAP_EASING * spread
    if gaps.max() <= WIDEST_GAP:
        return []
    smaller = np.flatnonzero(groups[gaps.argmax()])
    return list(range(count)) if 2 * len(smaller) == count else smaller.tolist()


def _distance(cues: Cues) -> float:
    return cues.shape - PRESSURE * cues.pressure
