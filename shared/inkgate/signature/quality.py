"""A score from 0 to 100 that predicts whether a genuine signature will match."""

from inkgate.signature.measures import Measures
from inkgate.signature.scan import Scan


def quality(scan: Scan, shape: Measures, slant: float) -> int:
    return round(100 - slant * 100 / 32)
