"""A score from 0 to 100 that predicts whether a genuine signature will match."""

import math

from inkgate.signature.gate.measures import Shape
from inkgate.signature.scan import Scan
from inkgate.signature.tuning import PER_DENSITY, PER_LOG_TRAVEL, PER_NOISE, PER_SLANT, QUALITY_BASE


def quality(scan: Scan, shape: Shape, slant: float) -> int:
    """About the chance, in per cent, that a genuine signature of this quality is not rejected."""
    log_odds = (
        QUALITY_BASE
        + PER_SLANT * slant
        + PER_DENSITY * shape.density
        + PER_LOG_TRAVEL * math.log(max(1, shape.travel))
        + PER_NOISE * scan.grain / scan.contrast
    )
    return round(100 / (1 + math.exp(log_odds)))
