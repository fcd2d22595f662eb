"""One probe against one stored model."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkgate.signature.ink import Ink
from inkgate.signature.matchers import MATCHERS
from inkgate.signature.matchers.codec import unpack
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
    method, arrays = MATCHERS[matcher], unpack(model)
    score, mark = method.score(arrays, method.describe(probe)), fingerprint(probe)
    known = [*(row.tobytes() for row in arrays["fingerprints"]), *earlier]
    return Comparison(score, is_copy(mark, known), bytes(mark))
