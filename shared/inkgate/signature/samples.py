"""Checks on an enrolment's samples, before they become references."""

from collections.abc import Sequence

import numpy as np

from inkgate.signature.ink import Ink
from inkgate.signature.matchers.strokes.cues import shape_distances
from inkgate.signature.matchers.strokes.description import Strokes
from inkgate.signature.matchers.strokes.orientation import orient_together
from inkgate.signature.replay import fingerprint, is_copy

# The furthest that a sample's shape cue may lie from the rest, eased for a writer who varies
# more. Set on the tuning writers so that about 1 in 300 honest enrolments is asked for more.
FURTHEST, EASING = -0.35, 0.35


def is_duplicate(sample: Ink, others: Sequence[Ink]) -> bool:
    return is_copy(fingerprint(sample), [fingerprint(other) for other in others])


def odd_one_out(samples: Sequence[Ink]) -> int | None:
    """Among three or more, the index of a sample so unlike the rest that it is not theirs."""
    distances = shape_distances(orient_together([Strokes.of(ink) for ink in samples]))
    worst = int(np.argmax(distances))
    limit = FURTHEST + EASING * np.delete(distances, worst).mean()
    return worst if distances[worst] > limit else None
