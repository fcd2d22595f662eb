"""One signature's features, each computed at most once."""

from functools import cached_property, lru_cache
from typing import Any

from inkgate.signature.choosing.silhouettes import Silhouettes, silhouette_of
from inkgate.signature.copies import fingerprint
from inkgate.signature.gate.slant import slant_measure
from inkgate.signature.ink import Ink
from inkgate.signature.matchers import FINDER, MATCHERS
from inkgate.signature.strokes import Strokes
from inkgate.vocabulary import MAX_REFERENCES, MatcherName


class InkFeatures:
    """Ink with its features, so that it can be a reference or a probe any number of times."""

    def __init__(self, ink: Ink) -> None:
        self.ink = ink
        self._features: dict[MatcherName, Any] = {}
        self.strokes: Strokes = self.features(FINDER)

    def features(self, matcher: MatcherName) -> Any:
        if matcher not in self._features:
            self._features[matcher] = MATCHERS[matcher].describe(self.ink)
        return self._features[matcher]

    @cached_property
    def fingerprint(self) -> bytes:
        """The fingerprint of the ink as it was scanned, without any turn."""
        return fingerprint(self.strokes)

    @cached_property
    def silhouette(self) -> Silhouettes:
        return silhouette_of(self.ink)

    @cached_property
    def slant(self) -> float:
        return slant_measure(self.ink)


def reference_of(ink: Ink) -> InkFeatures:
    """Describes a reference or a sample, unless the same ink was one of the last few.

    Enrolling, importing and learning each check the same few signatures several times and then
    build a template of them, and each step reads them afresh from the record.
    """
    return _remembered(ink.to_bytes())


@lru_cache(2 * MAX_REFERENCES)  # about 15 MB
def _remembered(ink: bytes) -> InkFeatures:
    return InkFeatures(Ink.from_bytes(ink))
