"""A score from 0 to 100 that predicts whether a genuine signature will match."""

import math

from inkgate.signature.measures import Shape
from inkgate.signature.scan import Scan

# Log-odds of a false rejection by the stroke matcher at its equal-error threshold: a logistic fit
# to the tuning writers' clean and damaged probes, with each corpus's own offset averaged out.
BASE = -2.2
PER_SLANT = 0.030
PER_DENSITY = 38
PER_LOG_TRAVEL = -2.0
PER_NOISE = 2.2


def quality(scan: Scan, shape: Shape, slant: float) -> int:
    """About the chance, in per cent, that a genuine signature of this quality is not rejected."""
    log_odds = (
        BASE
        + PER_SLANT * slant
        + PER_DENSITY * shape.density
        + PER_LOG_TRAVEL * math.log(max(1, shape.travel))
        + PER_NOISE * scan.grain / scan.contrast
    )
    return round(100 / (1 + math.exp(log_odds)))
