"""One probe against one subject's references."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from inkgate.signature.choosing.silhouettes import Silhouettes, are_whole
from inkgate.signature.copies import fingerprint, is_copy
from inkgate.signature.features import InkFeatures
from inkgate.signature.ink import Ink
from inkgate.signature.matchers import FINDER, MATCHERS
from inkgate.signature.matchers.codec import pack, unpack
from inkgate.signature.matchers.interface import Match, Model
from inkgate.signature.matchers.strokes import as_enrolled
from inkgate.signature.strokes import Strokes
from inkgate.signature.tuning import LEAST_FIT
from inkgate.vocabulary import MatcherName, Origin

_REFERENCES = "references"  # the stored part that is no matcher's


@dataclass(frozen=True)
class Comparison:
    score: float
    replay: bool  # the probe is a copy of a reference or of an earlier probe
    fingerprint: bytes  # to keep, and pass among `earlier` next time
    allowance: float  # the part of the score that is owed to erratic references
    weight: int  # how many whole references the template is worth, which picks its tier


@dataclass(frozen=True, eq=False)
class Enrolled:
    """All that verifying one subject with one matcher needs."""

    matcher: MatcherName
    models: dict[str, Model]  # that matcher's and the finder's, which are usually the same one
    fingerprints: bytes
    silhouettes: Silhouettes

    @classmethod
    def of(
        cls, matcher: MatcherName, references: Sequence[InkFeatures], origins: Sequence[Origin] = ()
    ) -> Self:
        silhouettes = np.vstack([each.silhouette for each in references])
        whole = are_whole(silhouettes)
        models: dict[str, Model] = {
            name: MATCHERS[name].enrol([each.features(name) for each in references], origins, whole)
            for name in sorted({FINDER, matcher})
        }
        # Probes are turned to lie as the references do, and so their copies will be.
        turned = as_enrolled(models[FINDER], [each.strokes for each in references])
        return cls(matcher, models, b"".join(map(fingerprint, turned)), silhouettes)

    @classmethod
    def from_bytes(cls, matcher: MatcherName, packed: bytes) -> Self:
        models = unpack(packed)
        rest = models.pop(_REFERENCES)
        return cls(matcher, models, rest["fingerprints"].tobytes(), rest["silhouettes"])

    def to_bytes(self) -> bytes:
        fingerprints = np.frombuffer(self.fingerprints, np.uint8)
        rest: Model = {"fingerprints": fingerprints, "silhouettes": self.silhouettes}
        return pack({**self.models, _REFERENCES: rest})

    @property
    def allowance(self) -> float:
        return MATCHERS[self.matcher].allowance(self.models[self.matcher])

    @property
    def weight(self) -> int:
        return int(self.models[FINDER]["weights"].sum())


@dataclass(frozen=True, eq=False)
class Fit:
    """One probe against one subject. Each matcher runs when it is first needed."""

    enrolled: Enrolled
    probe: InkFeatures
    _matches: dict[MatcherName, Match[Any]] = field(default_factory=dict)

    @property
    def likeness(self) -> float:
        """The finder's score, by which the signature is told from other writing."""
        return self._match(FINDER).score

    @property
    def score(self) -> float:
        return self._match(self.enrolled.matcher).score

    @property
    def turned(self) -> Strokes:
        """The probe, lying as the references do."""
        strokes: Strokes = self._match(FINDER).probe
        return strokes

    def comparison(self, earlier: Sequence[bytes] = ()) -> Comparison:
        known = [self.enrolled.fingerprints, *earlier]
        replay = is_copy(self.turned, known, foreign=self.likeness < LEAST_FIT)
        allowance, weight = self.enrolled.allowance, self.enrolled.weight
        return Comparison(self.score, replay, fingerprint(self.turned), allowance, weight)

    def _match(self, name: MatcherName) -> Match[Any]:
        if name not in self._matches:
            model, features = self.enrolled.models[name], self.probe.features(name)
            self._matches[name] = MATCHERS[name].match(model, features)
        return self._matches[name]


def compare(
    matcher: MatcherName, model: bytes, probe: Ink, earlier: Sequence[bytes] = ()
) -> Comparison:
    """Scores ink that is known to be the signature alone. `search` finds it in a scan first."""
    return Fit(Enrolled.from_bytes(matcher, model), InkFeatures(probe)).comparison(earlier)
