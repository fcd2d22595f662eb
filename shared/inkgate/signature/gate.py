"""Is this capture worth matching, and if not, what should be done about it?"""

from dataclasses import dataclass

from inkgate.signature.scan import Scan
from inkgate.signature.slant import slant_measure
from inkgate.vocabulary import Reason

SLANT_LIMIT = 24.0
OWN_SLANT_MARGIN = 1.25


@dataclass(frozen=True)
class Assessment:
    defect: Reason | None
    slant: float
    quality: int
    contrast: float


def assess(scan: Scan) -> Assessment:
    if scan.ink is None:
        return Assessment(Reason.BLANK, 0.0, 0, scan.contrast)
    slant = slant_measure(scan.ink)
    return Assessment(None, slant, round(100 - slant * 100 / 32), scan.contrast)


def slant_too_high(slant: float, limit: float, own: float | None = None) -> bool:
    """Above both the site's limit and, once enrolled, that person's own level."""
    return slant > max(limit, (own or 0) * OWN_SLANT_MARGIN)
