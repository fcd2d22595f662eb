"""Checks on an enrolment's samples, before they become references."""

from collections.abc import Sequence

import numpy as np

from inkgate.signature.ink import Ink
from inkgate.signature.matchers.strokes import StrokeMatcher
from inkgate.signature.replay import fingerprint, is_copy


def is_duplicate(sample: Ink, others: Sequence[Ink]) -> bool:
    return is_copy(fingerprint(sample), [fingerprint(other) for other in others])


def odd_one_out(samples: Sequence[Ink]) -> int | None:
    """The index of a sample so far from the rest that it should be asked for again."""
    matcher = StrokeMatcher()
    strokes = [matcher.describe(ink) for ink in samples]
    scores = [
        matcher.score(matcher.enrol(strokes[:i] + strokes[i + 1 :]), one)
        for i, one in enumerate(strokes)
    ]
    return int(np.argmin(scores)) if min(scores) < -1.1 else None
