"""The gate's verdict on a scan. The workers, `inspect`, `compare` and the lab all get it here."""

from dataclasses import dataclass, field
from typing import Self

from inkgate.rules.finding import Finding, invalid, recapture
from inkgate.rules.pages import fault_of_sample
from inkgate.signature.gate.assessment import assess, slant_too_high
from inkgate.signature.ink import Ink
from inkgate.signature.scan import Scan
from inkgate.vocabulary import InvalidCapture, Reason


@dataclass(frozen=True)
class Inspection:
    slant: float | None = None
    quality: int | None = None
    defect: Reason | None = None
    fault: InvalidCapture | None = None
    scan: Scan | None = None
    measures: dict[str, float] = field(default_factory=dict)  # those that a decision records

    @classmethod
    def of(cls, scan: Scan, sample: bool = False) -> Self:
        """Inspects a scan. A `sample` is to become a reference, so it must stand alone."""
        if sample and (crowding := fault_of_sample(scan.crowded)):
            return cls(fault=crowding)
        found = assess(scan)
        slant = found.slant if scan.ink else None
        return cls(slant, found.quality, found.defect, scan=scan, measures=found.measures())

    @property
    def ink(self) -> Ink | None:
        return self.scan.ink if self.scan else None

    def refusal(self, slant_limit: float, own_slant: float | None = None) -> Finding | None:
        """Why the scan cannot be used, or None if it can."""
        if self.fault:
            return invalid(self.fault.reason, self.fault.detail)
        if self.defect:
            return recapture(self.defect)
        if self.slant is not None and slant_too_high(self.slant, slant_limit, own_slant):
            return recapture(Reason.SLANT)
        return None
