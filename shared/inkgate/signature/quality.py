"""A score from 0 to 100 that predicts whether a genuine signature will match."""

import math

from inkgate.signature.measures import Measures
from inkgate.signature.scan import Scan

# Log-odds of a false rejection: a logistic fit to the tuning writers' clean and damaged probes.
BASE = -4.0
PER_SLANT = 0.17
PER_DENSITY = 30
PER_LOG_CROSSINGS = -1.0
PER_SOFTNESS = 20
PER_NOISE = 1.0


def quality(scan: Scan, shape: Measures, slant: float) -> int:
    """About the chance, in per cent, that a genuine signature of this quality is not rejected."""
    log_odds = (
        BASE
        + PER_SLANT * slant
        + PER_DENSITY * shape.density
        + PER_LOG_CROSSINGS * math.log(shape.crossings)
        + PER_SOFTNESS * shape.softness
        + PER_NOISE * scan.grain / scan.contrast
    )
    return round(100 / (1 + math.exp(log_odds)))
