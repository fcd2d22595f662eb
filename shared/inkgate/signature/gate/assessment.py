"""Is this capture worth matching, and if not, what should be done about it?"""

from dataclasses import dataclass

from inkgate.signature.gate.measures import Shape, is_mere_mark, measure, severed
from inkgate.signature.gate.quality import quality
from inkgate.signature.gate.slant import slant_measure
from inkgate.signature.ink import Ink
from inkgate.signature.scan import Scan
from inkgate.signature.tuning import (
    DASH_CROSSINGS,
    FEW_CROSSINGS,
    MAX_HIDDEN,
    MAX_SEVERED,
    MAX_SOFTNESS,
    MIN_BRIGHTNESS,
    MIN_CONTRAST,
    MIN_CONTRAST_OVER_GRAIN,
    MIN_LENGTH,
    MIN_SEVERED,
    OWN_SLANT_MARGIN,
    PER_FILL,
    SLANT_LIMIT,
    SMUDGE_FILL,
    USUAL_FILL,
)
from inkgate.vocabulary import Reason


@dataclass(frozen=True)
class Assessment:
    defect: Reason | None  # never SLANT, which depends on the subject: see slant_too_high
    slant: float
    quality: int  # 0 to 100
    contrast: float  # 0 to 1
    softness: float  # of the strokes' edges, which dirty glass widens

    def measures(self) -> dict[str, float]:
        """Returns the measures that a decision records."""
        return {name: value for name, value in vars(self).items() if name != "defect"}


def assess(scan: Scan) -> Assessment:
    if scan.ink is None:
        reason = Reason.TOO_DARK if scan.brightness < MIN_BRIGHTNESS else Reason.BLANK
        return Assessment(reason, 0.0, 0, 0.0, 0.0)
    slant, shape = slant_measure(scan.ink), measure(scan.ink)
    defect = _defect(scan, scan.ink, shape, slant)
    score = 0 if defect else quality(scan, shape, slant)
    return Assessment(defect, slant, score, scan.contrast, shape.softness)


def slant_too_high(slant: float, limit: float, own: float | None = None) -> bool:
    """Whether the slant is above the site's limit and, once enrolled, the person's own level."""
    return slant > max(limit, (own or 0) * OWN_SLANT_MARGIN)


def _defect(scan: Scan, ink: Ink, shape: Shape, slant: float) -> Reason | None:
    """Returns the first reason not to match the scan, or None.

    Causes come before their effects: blur also makes ink pale, and closes up loops.
    """
    if scan.brightness < MIN_BRIGHTNESS:
        return Reason.TOO_DARK
    small, soft = scan.length < MIN_LENGTH, shape.softness > MAX_SOFTNESS
    faint = scan.contrast < max(MIN_CONTRAST, MIN_CONTRAST_OVER_GRAIN * scan.grain)
    broad, few = slant > SLANT_LIMIT, shape.crossings < FEW_CROSSINGS
    if few and (small or soft) and scan.fill < SMUDGE_FILL:
        return Reason.FAINT if faint else Reason.TOO_SIMPLE
    if small:
        return Reason.TOO_SMALL
    if soft or (faint and broad):
        return Reason.BLURRED
    if faint:
        return Reason.FAINT
    if scan.hidden > MAX_HIDDEN:
        return Reason.OBSCURED
    if any(scan.touches) and _clipped(scan, ink):
        return Reason.CLIPPED
    if broad and scan.fill >= SMUDGE_FILL:
        return None  # a marker pen fills in the loops, and the slant prompt names that cause
    if shape.crossings < DASH_CROSSINGS or (few and is_mere_mark(ink)):
        return Reason.TOO_SIMPLE
    return None


def _clipped(scan: Scan, ink: Ink) -> bool:
    """Whether the page's edge has cut off much of the signature.

    A writer who runs out of room loses little. With room to spare, the slip was misplaced.
    """
    edges = sum(scan.touches)
    room = USUAL_FILL - scan.fill if edges == 1 else 0
    return severed(ink, scan.touches) >= max(MIN_SEVERED, MAX_SEVERED[edges] - PER_FILL * room)
