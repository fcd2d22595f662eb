"""Scores a scan's readings against the references, and chooses one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from inkgate.rules.finding import Finding
from inkgate.rules.looks import Look
from inkgate.signature.choosing.candidates import Candidate, Candidates
from inkgate.signature.choosing.damage import is_spoilt
from inkgate.signature.choosing.silhouettes import are_whole
from inkgate.signature.comparison import Comparison, Enrolled, Fit
from inkgate.signature.features import InkFeatures
from inkgate.signature.gate.inspection import Inspection
from inkgate.signature.scan import Scan
from inkgate.signature.tuning import (
    CLEAR_GAIN,
    GOOD_FIT,
    LEAST_FIT,
    MANY_ENTRIES,
    PARTLY_HIDDEN,
    SLACK,
    THIN_EASING,
)
from inkgate.vocabulary import MatcherName, Rectangle, Risk


class Readings:
    """One scan's readings. Each is described once, however many templates ask for it."""

    def __init__(self, scan: Scan) -> None:
        assert scan.ink
        self.scan, self.whole = scan, InkFeatures(scan.ink)
        self.candidates = Candidates(scan)
        self._features: dict[Candidate, InkFeatures | None] = {}

    def features(self, candidate: Candidate) -> InkFeatures | None:
        if candidate not in self._features:
            ink = self.candidates.ink_of(candidate)
            self._features[candidate] = InkFeatures(ink) if ink else None
        return self._features[candidate]


@dataclass(frozen=True)
class Choice:
    comparison: Comparison
    scan: Scan  # of the writing that was scored
    inspection: Inspection | None  # of that writing, unless it is what the gate has passed
    found: bool  # False if the page is crowded and nothing on it fits
    doubtful: bool  # a low score may be the page's fault, so it must not reject

    @property
    def place(self) -> Rectangle | None:
        return self.scan.place if self.found else None

    def look(self, risk: Risk = Risk.LOW, unfit: bool = False) -> Look:
        """Returns what the rules need to know of the signature."""
        seen = self.comparison
        return Look(
            seen.score, risk, seen.weight, seen.replay, self.doubtful, unfit, not self.found
        )

    def refusal(self, slant_limit: float, own_slant: float | None) -> Finding | None:
        """Returns the gate's refusal of the chosen writing, if the gate has not seen it yet."""
        return self.inspection.refusal(slant_limit, own_slant) if self.inspection else None


def search(matcher: MatcherName, model: bytes, scan: Scan, earlier: Sequence[bytes] = ()) -> Choice:
    """Finds the signature in a scan that has ink, and scores it."""
    return choose(Enrolled.from_bytes(matcher, model), Readings(scan), earlier)


def choose(enrolled: Enrolled, readings: Readings, earlier: Sequence[bytes] = ()) -> Choice:
    """Scores all the handwriting, and tries other readings only if that fits poorly."""
    scan, whole = readings.scan, Fit(enrolled, readings.whole)
    least = LEAST_FIT - THIN_EASING / len(enrolled.silhouettes)
    fits: dict[Candidate, Fit] = {}
    if scan.crowded or whole.likeness < GOOD_FIT:
        fits = _fitting(enrolled, readings, least)
    best = max(fits, key=lambda each: fits[each].likeness, default=None)
    if best is None or (not scan.crowded and fits[best].likeness < whole.likeness + CLEAR_GAIN):
        found = not scan.crowded or whole.likeness >= least
        doubtful = _is_doubtful(scan, enrolled) or (whole.likeness < least and is_spoilt(whole))
        return Choice(whole.comparison(earlier), scan, None, found, doubtful)

    # Several attempts at the signature count by their mean, as a visit's looks do.
    score = fmean(fits[each].score for each in _attempts(fits))
    comparison = replace(fits[best].comparison(earlier), score=score)
    part = readings.candidates.scan_of(best)
    return Choice(comparison, part, Inspection.of(part), True, _is_doubtful(part, enrolled))


def _fitting(enrolled: Enrolled, readings: Readings, least: float) -> dict[Candidate, Fit]:
    """Matches the likeliest candidates. Once one fits well, only its rivals elsewhere are tried."""
    fits: dict[Candidate, Fit] = {}
    shortlist = readings.candidates.shortlist(enrolled.silhouettes)
    for candidate, unlike in shortlist.items():
        good = (each for each, fit in fits.items() if fit.likeness >= GOOD_FIT)
        beaten = any(candidate.overlaps(each) or unlike > shortlist[each] + SLACK for each in good)
        if not beaten and (features := readings.features(candidate)):
            fits[candidate] = Fit(enrolled, features)
    return {candidate: fit for candidate, fit in fits.items() if fit.likeness >= least}


def _attempts(fits: dict[Candidate, Fit]) -> list[Candidate]:
    """The best reading at each place where something fits."""
    attempts: list[Candidate] = []
    for candidate in sorted(fits, key=lambda each: -fits[each].likeness):
        if not any(map(candidate.overlaps, attempts)):
            attempts.append(candidate)
    return attempts


def _is_doubtful(scan: Scan, enrolled: Enrolled) -> bool:
    among_writing = scan.crowded or scan.entries >= MANY_ENTRIES
    return among_writing or scan.hidden > PARTLY_HIDDEN or not are_whole(enrolled.silhouettes)
