"""From a file to an outcome with no servers: the path that `compare` and `evaluate` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from inkgate.rules.finding import Finding
from inkgate.rules.looks import Look, Policy
from inkgate.rules.tries import play_visit
from inkgate.signature.comparison import features_and_strokes
from inkgate.signature.gate import assess, slant_too_high
from inkgate.signature.ink import Ink
from inkgate.signature.matchers import MATCHERS
from inkgate.signature.matchers.strokes.description import Strokes
from inkgate.signature.replay import fingerprint, is_copy
from inkgate.signature.scan import Scan, read_scan
from inkgate.vocabulary import InvalidCapture, MatcherName, Outcome, Reason, Rectangle


@dataclass(frozen=True)
class Inspection:
    """What ingest and the gate make of one file."""

    ink: Ink | None = None
    slant: float | None = None
    quality: int | None = None
    defect: Reason | None = None
    fault: InvalidCapture | None = None

    def refusal(self, slant_limit: float, own_slant: float | None = None) -> Finding | None:
        if self.fault:
            return Finding(Outcome.INVALID, self.fault.reason)
        if self.defect:
            return Finding(Outcome.RECAPTURE, self.defect)
        if self.slant is not None and slant_too_high(self.slant, slant_limit, own_slant):
            return Finding(Outcome.RECAPTURE, Reason.SLANT)
        return None


def inspect_file(
    file: bytes,
    field: Rectangle | None = None,
    read: Callable[[bytes, Rectangle | None], Scan] = read_scan,
) -> Inspection:
    try:
        scan = read(file, field)
    except InvalidCapture as fault:
        return Inspection(fault=fault)
    found = assess(scan)
    return Inspection(scan.ink, found.slant if scan.ink else None, found.quality, found.defect)


@dataclass(frozen=True)
class Description:
    """A file described once, to be a reference or a probe any number of times."""

    inspection: Inspection
    features: Any = None
    strokes: Strokes | None = None


def describe(inspection: Inspection, matcher: MatcherName) -> Description:
    if inspection.ink is None:
        return Description(inspection)
    return Description(inspection, *features_and_strokes(matcher, inspection.ink))


@dataclass(frozen=True)
class Probe:
    """All that is known of a probe before a policy is applied. It has a look or a refusal."""

    look: Look | None
    refusal: Finding | None = None

    @property
    def score(self) -> float | None:
        return self.look.score if self.look else None

    def finding(self, policy: Policy, *further: "Probe | None") -> Finding:
        """Of a visit that begins with this probe, and has `further` ones to offer if asked."""
        looks = (probe.look for probe in (self, *further) if probe and probe.look)
        return self.refusal or play_visit(looks, policy)


class Judge:
    """One subject's references. Those with no ink are left out, and at least one must remain."""

    def __init__(
        self, references: Sequence[Description], matcher: MatcherName, slant_limit: float
    ) -> None:
        inked = [reference for reference in references if reference.inspection.ink]
        self._matcher = MATCHERS[matcher]
        self._model = self._matcher.enrol([reference.features for reference in inked])
        self._fingerprints = [fingerprint(each.strokes) for each in references if each.strokes]
        self._slant_limit = slant_limit
        self.own_slant = median(reference.inspection.slant or 0 for reference in inked)

    def examine(self, probe: Description) -> Probe:
        """A probe that the gate refuses is still scored, so that error rates can count it."""
        refusal = probe.inspection.refusal(self._slant_limit, self.own_slant)
        if probe.strokes is None:
            return Probe(None, refusal)
        score = self._matcher.score(self._model, probe.features)
        replay = is_copy(probe.strokes, self._fingerprints)
        return Probe(Look(score, references=len(self._fingerprints), replay=replay), refusal)
