"""Shapes along the pen's path, and finding the same ones in another signature.

The stroke matcher, the check for copies, the checks on samples and the operator's pictures are all
built on these names. docs/strokes.md goes through the steps.
"""

from inkgate.signature.strokes.cues import (
    Cues,
    among_themselves,
    distances,
    measure,
    measure_upright,
)
from inkgate.signature.strokes.description import References, Strokes
from inkgate.signature.strokes.geometry import (
    as_vectors,
    axis_gap,
    squared,
    squared_distances,
)
from inkgate.signature.strokes.orientation import orient, orient_together, turnings
from inkgate.signature.strokes.pairing import Pairing, pair, trust
from inkgate.signature.strokes.product import distance_table, least_distances
from inkgate.signature.strokes.shapes import LENGTH, STEP, Shapes, compress, expand, upside_down
from inkgate.signature.strokes.tracing import (
    BORDER,
    POINTS,
    SIZE,
    Line,
    Points,
    Tracing,
    darkness_at,
)

__all__ = [
    "BORDER",
    "LENGTH",
    "POINTS",
    "SIZE",
    "STEP",
    "Cues",
    "Line",
    "Pairing",
    "Points",
    "References",
    "Shapes",
    "Strokes",
    "Tracing",
    "among_themselves",
    "as_vectors",
    "axis_gap",
    "compress",
    "darkness_at",
    "distance_table",
    "distances",
    "expand",
    "least_distances",
    "measure",
    "measure_upright",
    "orient",
    "orient_together",
    "pair",
    "squared",
    "squared_distances",
    "trust",
    "turnings",
    "upside_down",
]
