"""Checks on an enrolment's samples, before they become references."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from inkgate.signature.ink import Ink
from inkgate.signature.matchers.strokes.cues import among_themselves
from inkgate.signature.matchers.strokes.description import Strokes
from inkgate.signature.matchers.strokes.orientation import orient_together
from inkgate.signature.replay import fingerprint, is_copy
from inkgate.vocabulary import MIN_REFERENCES

Sample = TypeVar("Sample")

# The furthest that a sample may lie from the rest, eased for a writer who varies more. Set so
# that under 1 in 100 honest enrolments in the corpora is asked for more.
FURTHEST, EASING = -0.7, 0.25
PRESSURE = 0.3  # a badly shaped signature still presses where its writer does


def is_duplicate(sample: Ink, others: Sequence[Ink]) -> bool:
    return is_copy(Strokes.of(sample), [fingerprint(Strokes.of(other)) for other in others])


def odd_one_out(samples: Sequence[Ink]) -> int | None:
    """Among three or more, the index of a sample so unlike the rest that it is not theirs."""
    oriented = orient_together([Strokes.of(ink) for ink in samples])
    distances = [cues.shape - PRESSURE * cues.pressure for cues in among_themselves(oriented)]
    worst = int(np.argmax(distances))
    limit = FURTHEST + EASING * np.delete(distances, worst).mean()
    return worst if distances[worst] > limit else None


def sift(samples: Sequence[Sample], inks: Sequence[Ink]) -> tuple[list[Sample], list[Sample]]:
    """Those that agree and those that do not, for when nobody is there to sign again."""
    kept, kept_inks, strangers = list(samples), list(inks), []
    while len(kept) >= MIN_REFERENCES and (odd := odd_one_out(kept_inks)) is not None:
        strangers.append(kept.pop(odd))
        del kept_inks[odd]
    return kept, strangers
