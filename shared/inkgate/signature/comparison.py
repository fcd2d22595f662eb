"""One probe against one subject's model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any, Self

import numpy as np

from inkgate.signature.ink import Ink
from inkgate.signature.matchers import MATCHERS
from inkgate.signature.matchers.codec import unpack
from inkgate.signature.matchers.interface import Model
from inkgate.signature.matchers.strokes import allowance, enrol_upright, match
from inkgate.signature.matchers.strokes.description import Strokes
from inkgate.signature.matchers.strokes.orientation import orient_together
from inkgate.signature.parts import parts_of
from inkgate.signature.replay import fingerprint, is_copy
from inkgate.vocabulary import MatcherName, Origin

# In the stroke matcher's scores. A date taken with a name costs far more than PART_GAIN, and a
# forger seldom gains as much by leaving out the word that came out worst.
WHOLE_ENOUGH, PART_GAIN, PART_AT_LEAST = 0.0, 3.0, -2.0


@dataclass(frozen=True, eq=False)
class Described:
    """Ink that is described once, to be a reference or a probe any number of times."""

    ink: Ink
    matcher: MatcherName
    strokes: Strokes  # whichever the matcher, for the check for copies
    features: Any

    @classmethod
    def of(cls, ink: Ink, matcher: MatcherName, strokes: Strokes | None = None) -> Self:
        strokes = strokes or Strokes.of(ink)
        by_strokes = matcher is MatcherName.STROKES
        return cls(
            ink, matcher, strokes, strokes if by_strokes else MATCHERS[matcher].describe(ink)
        )

    @cached_property
    def parts(self) -> list["Described"]:
        return [Described.of(part, self.matcher) for part in parts_of(self.ink)]


@dataclass(frozen=True)
class Comparison:
    score: float
    replay: bool  # the probe is a copy of a reference or of an earlier probe
    fingerprint: bytes  # to keep, and pass among `earlier` next time
    ink: Ink  # what was scored
    piece: int  # which of the probe's pieces that is
    is_part: bool  # of that piece, which also held other writing
    allowance: float  # the part of the score that is owed to erratic references


@dataclass(frozen=True)
class _Match:
    score: float
    strokes: Strokes  # turned as the references lie
    ink: Ink


def compare(
    matcher: MatcherName,
    model: bytes,
    probe: Ink,
    earlier: Sequence[bytes] = (),
    rivals: Sequence[Ink] = (),
) -> Comparison:
    """`rivals` are the other pieces of handwriting in the probe's field."""
    pieces = [Described.of(ink, matcher) for ink in (probe, *rivals)]
    return choose(unpack(model), pieces, earlier)


def choose(model: Model, pieces: Sequence[Described], earlier: Sequence[bytes] = ()) -> Comparison:
    """The references choose among the pieces, and among their parts if no whole one will do."""
    wholes = [_match(model, piece) for piece in pieces]
    index, best = max(enumerate(wholes), key=lambda each: each[1].score)
    if best.score < WHOLE_ENOUGH and pieces[0].matcher is MatcherName.STROKES:
        bar = max(best.score + PART_GAIN, PART_AT_LEAST)
        for place, piece in enumerate(pieces):
            for part in piece.parts:
                if (found := _match(model, part)).score > bar:
                    index, best, bar = place, found, found.score
    known = [model["fingerprints"].tobytes(), *earlier]
    replay, is_part = is_copy(best.strokes, known), best is not wholes[index]
    facts = fingerprint(best.strokes), best.ink, index, is_part
    return Comparison(best.score, replay, *facts, allowance_of(pieces[0].matcher, model))


def allowance_of(matcher: MatcherName, model: Model) -> float:
    return allowance(model) if matcher is MatcherName.STROKES else 0


def model_of(references: Sequence[Described], origins: Sequence[Origin] = ()) -> Model:
    """All that verifying with their matcher needs. Without origins, all have full weight."""
    matcher, strokes = references[0].matcher, [each.strokes for each in references]
    if matcher is MatcherName.STROKES:
        strokes = orient_together(strokes)  # probes are turned, so their copies must be as well
        model = enrol_upright(strokes, origins)
    else:
        # The papers' methods cannot give a reference less weight, so leave out learned ones.
        pairs = zip_longest(references, origins)
        trusted = [each.features for each, origin in pairs if origin is not Origin.LEARNED]
        model = MATCHERS[matcher].enrol(trusted)
    prints = np.stack([np.frombuffer(fingerprint(each), np.uint8) for each in strokes])
    return {**model, "fingerprints": prints}


def fingerprint_of(ink: Ink) -> bytes:
    return fingerprint(Strokes.of(ink))


def _match(model: Model, probe: Described) -> _Match:
    if probe.matcher is MatcherName.STROKES:
        return _Match(*match(model, probe.strokes), probe.ink)
    return _Match(MATCHERS[probe.matcher].score(model, probe.features), probe.strokes, probe.ink)
