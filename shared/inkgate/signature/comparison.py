"""One probe against one stored model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from inkgate.signature.ink import Ink
from inkgate.signature.matchers import MATCHERS
from inkgate.signature.matchers.codec import unpack
from inkgate.signature.matchers.strokes.description import Strokes
from inkgate.signature.replay import fingerprint, is_copy
from inkgate.vocabulary import MatcherName


@dataclass(frozen=True)
class Comparison:
    score: float
    replay: bool  # the probe is a copy of a reference or of an earlier probe
    fingerprint: bytes  # to keep, and pass among `earlier` next time


def compare(
    matcher: MatcherName, model: bytes, probe: Ink, earlier: Sequence[bytes] = ()
) -> Comparison:
    arrays, (features, strokes) = unpack(model), features_and_strokes(matcher, probe)
    known = [*(row.tobytes() for row in arrays["fingerprints"]), *earlier]
    score = MATCHERS[matcher].score(arrays, features)
    return Comparison(score, is_copy(strokes, known), fingerprint(strokes))


def fingerprint_of(ink: Ink) -> bytes:
    return fingerprint(Strokes.of(ink))


def features_and_strokes(matcher: MatcherName, ink: Ink) -> tuple[Any, Strokes]:
    """What the matcher needs, and what the replay check does. By default they are one thing."""
    features = MATCHERS[matcher].describe(ink)
    return features, features if isinstance(features, Strokes) else Strokes.of(ink)
