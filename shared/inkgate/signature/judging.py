"""From a file to an outcome with no servers, for `compare` and the lab.

It takes the workers' own steps in one process: `read_scan`, `Inspection`, `choose` and the rules.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from inkgate.rules.finding import Finding
from inkgate.rules.looks import Look, Policy
from inkgate.rules.tries import play_visit
from inkgate.signature.choosing.choice import Choice, Readings, choose
from inkgate.signature.comparison import Enrolled
from inkgate.signature.gate.inspection import Inspection
from inkgate.signature.profile import Profile, Tier
from inkgate.signature.reading import read_scan
from inkgate.signature.scan import Scan
from inkgate.signature.template import own_slant, variability_of
from inkgate.vocabulary import InvalidCapture, MatcherName, Origin, Rectangle


def inspect_file(
    file: bytes,
    field: Rectangle | None = None,
    read: Callable[[bytes, Rectangle | None], Scan] = read_scan,
    sample: bool = False,
) -> Inspection:
    """Reads a file and applies the gate. A `sample` is to become a reference."""
    try:
        return Inspection.of(read(file, field), sample)
    except InvalidCapture as fault:
        return Inspection(fault=fault)


@dataclass(frozen=True)
class PreparedScan:
    """A file described once, to be a reference or a probe any number of times."""

    inspection: Inspection
    matcher: MatcherName
    readings: Readings | None  # None if it has no ink


def prepare(inspection: Inspection, matcher: MatcherName) -> PreparedScan:
    scan = inspection.scan
    return PreparedScan(inspection, matcher, Readings(scan) if scan and scan.ink else None)


@dataclass(frozen=True)
class Examination:
    """What is known of a probe before a policy is applied: its score, or why it was refused."""

    look: Look | None
    refusal: Finding | None = None
    place: Rectangle | None = None  # of the signature, on the page

    @property
    def score(self) -> float | None:
        return self.look.score if self.look else None

    def finding(self, policy: Policy) -> Finding:
        """Returns the finding of a visit that has only this signature."""
        return self.refusal or play_visit([self.look] if self.look else [], policy)[0]


class Judge:
    """Examines probes against one subject's references, of which at least one must have ink."""

    def __init__(
        self, references: Sequence[PreparedScan], slant_limit: float, origins: Sequence[Origin] = ()
    ) -> None:
        inked = [reference for reference in references if reference.readings]
        wholes = [reference.readings.whole for reference in inked if reference.readings]
        self._wholes, self._enrolled = wholes, Enrolled.of(inked[0].matcher, wholes, origins)
        self.allowance, self.inks = self._enrolled.allowance, [one.ink for one in wholes]
        self.known, self.references, self.slant_limit = inked, len(inked), slant_limit
        self.origins = origins or [Origin.ENROLLED] * len(inked)
        self.own_slant, self.weight = own_slant(wholes), self._enrolled.weight

    @property
    def variability(self) -> float:
        return variability_of(self._wholes, self.origins)

    def tier(self, profile: Profile) -> Tier:
        return profile.tier(self.weight, self.allowance)

    def as_reference(self, probe: PreparedScan) -> PreparedScan:
        """Returns only the writing that was scored, which is what the verifier would keep."""
        chosen = self.choose(probe).inspection
        return prepare(chosen, probe.matcher) if chosen else probe

    def choose(self, probe: PreparedScan) -> Choice:
        """Finds the signature in a probe that has ink."""
        assert probe.readings
        return choose(self._enrolled, probe.readings)

    def examine(self, probe: PreparedScan) -> Examination:
        """Scores a probe, even one that the gate refuses, so that error rates can count it."""
        refusal = probe.inspection.refusal(self.slant_limit, self.own_slant)
        if not probe.readings:
            return Examination(None, refusal)
        choice = self.choose(probe)
        refusal = refusal or choice.refusal(self.slant_limit, self.own_slant)
        return Examination(choice.look(), refusal, choice.place)
