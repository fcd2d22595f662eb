"""From a file to an outcome with no servers: the path that `compare` and `evaluate` share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

from inkgate.rules.finding import Finding
from inkgate.rules.looks import Look, Policy
from inkgate.rules.pages import fault_of_sample, look_of
from inkgate.rules.tries import play_visit
from inkgate.signature.comparison import Comparison, Described, allowance_of, choose, model_of
from inkgate.signature.gate import screen, slant_too_high
from inkgate.signature.ink import Ink
from inkgate.signature.profile import Profile, Tier
from inkgate.signature.scan import Scan, read_scan
from inkgate.vocabulary import InvalidCapture, MatcherName, Origin, Outcome, Reason, Rectangle


@dataclass(frozen=True)
class Inspection:
    """What ingest and the gate make of one file."""

    slant: float | None = None
    quality: int | None = None
    defect: Reason | None = None
    fault: InvalidCapture | None = None
    pieces: Sequence[Scan] = ()  # the largest first
    doubtful: bool = False

    @property
    def ink(self) -> Ink | None:
        return self.pieces[0].ink if self.pieces else None

    def refusal(self, slant_limit: float, own_slant: float | None = None) -> Finding | None:
        if self.fault:
            return Finding(Outcome.INVALID, self.fault.reason, detail=self.fault.detail)
        if self.defect:
            return Finding(Outcome.RECAPTURE, self.defect)
        if self.slant is not None and slant_too_high(self.slant, slant_limit, own_slant):
            return Finding(Outcome.RECAPTURE, Reason.SLANT)
        return None


def inspect_file(
    file: bytes,
    field: Rectangle | None = None,
    read: Callable[[bytes, Rectangle | None], Scan] = read_scan,
    sample: bool = False,
) -> Inspection:
    """A `sample` is to become a reference."""
    try:
        scan = read(file, field)
    except InvalidCapture as fault:
        return Inspection(fault=fault)
    if sample and (crowding := fault_of_sample(len(scan.rivals))):
        return Inspection(fault=crowding)
    screened = screen(scan)
    ink, found = screened.pieces[0].ink, screened.assessment
    facts = found.slant if ink else None, found.quality, found.defect
    return Inspection(*facts, pieces=screened.pieces, doubtful=screened.doubtful)


@dataclass(frozen=True)
class Description:
    """A file described once, to be a reference or a probe any number of times."""

    inspection: Inspection
    pieces: Sequence[Described]


def describe(inspection: Inspection, matcher: MatcherName) -> Description:
    inks = (piece.ink for piece in inspection.pieces)
    return Description(inspection, [Described.of(ink, matcher) for ink in inks if ink])


@dataclass(frozen=True)
class Probe:
    """All that is known of a probe before a policy is applied. It has a look or a refusal."""

    look: Look | None
    refusal: Finding | None = None

    @property
    def score(self) -> float | None:
        return self.look.score if self.look else None

    def finding(self, policy: Policy) -> Finding:
        """Of a visit with no other signature to offer."""
        return self.refusal or play_visit([self.look] if self.look else [], policy)[0]


class Judge:
    """One subject's references. Those with no ink are left out, and at least one must remain."""

    def __init__(
        self, references: Sequence[Description], slant_limit: float, origins: Sequence[Origin] = ()
    ) -> None:
        inked = [reference for reference in references if reference.pieces]
        self._model = model_of([reference.pieces[0] for reference in inked], origins)
        self.allowance = allowance_of(inked[0].pieces[0].matcher, self._model)
        self.known, self.references, self.slant_limit = inked, len(inked), slant_limit
        self.origins = origins or [Origin.ENROLLED] * len(inked)
        self.own_slant = median(reference.inspection.slant or 0 for reference in inked)

    def tier(self, profile: Profile) -> Tier:
        return profile.tier(self.references, self.allowance)

    def as_reference(self, probe: Description) -> Description:
        """What the verifier would keep of it: only the piece that was scored."""
        ink, whole = self.compare(probe).ink, probe.pieces[0]
        return Description(
            probe.inspection, [whole if ink is whole.ink else Described.of(ink, whole.matcher)]
        )

    def compare(self, probe: Description) -> Comparison:
        return choose(self._model, probe.pieces)

    def examine(self, probe: Description) -> Probe:
        """A probe that the gate refuses is still scored, so that error rates can count it."""
        seen = probe.inspection
        refusal = seen.refusal(self.slant_limit, self.own_slant)
        if not probe.pieces:
            return Probe(None, refusal)
        in_field = any(piece.in_field for piece in seen.pieces)
        look = look_of(self.compare(probe), self.references, in_field, seen.doubtful)
        return Probe(look, refusal)
