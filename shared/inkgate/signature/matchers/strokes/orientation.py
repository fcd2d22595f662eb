"""Turning a signature to lie as the references do: slips are fed askew, and upside down."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from inkgate.signature.matchers.strokes.description import References, Strokes
from inkgate.signature.matchers.strokes.geometry import (
    as_vectors,
    axis_gap,
    fit_similarity,
    nearest,
    squared_distances,
)
from inkgate.signature.matchers.strokes.pairing import trust
from inkgate.signature.matchers.strokes.shapes import LENGTH, upside_down
from inkgate.signature.matchers.strokes.tracing import POINTS, Floats, Points

MAX_SKEW = math.radians(25)  # 15 degrees of feed, and a writer's own sway on top
NEGLIGIBLE = math.radians(4)  # turning by less measured no better
_AS_SCANNED = 0.95  # a signature that fits about as well either way is taken as it came
_PLACE_WEIGHT = 0.25
_SAMPLE = 160  # of the references' points: enough for one angle


def orient(references: References, probe: Strokes) -> Strokes:
    return probe.turned(_angle(references, probe))


def orient_together(signatures: Sequence[Strokes]) -> list[Strokes]:
    """Each turned towards the one that lies most like the rest."""
    alone = [References.of([strokes]) for strokes in signatures]
    angles = np.array([[_angle(one, other) for other in signatures] for one in alone])
    usual = angles[np.abs(angles).sum(axis=1).argmin()].tolist()
    return [strokes.turned(angle) for strokes, angle in zip(signatures, usual, strict=True)]


def _angle(references: References, probe: Strokes) -> float:
    """Starts as scanned and with the long axes in line, each way up, and refines the best."""
    axes = _worthwhile(axis_gap(references.places, probe.places))
    starts = [(angle, probe.turned(angle)) for angle in sorted({0, axes}, key=abs)]
    places = np.concatenate([way * start.places for _, start in starts for way in (1, -1)])
    shapes = np.vstack([way for _, s in starts for way in (s.shapes, upside_down(s.shapes))])

    sample = slice(None, None, references.places.size // _SAMPLE + 1)
    targets = references.places.ravel()[sample]
    known = _placed(references.shapes.reshape(-1, LENGTH)[sample], targets)
    table = squared_distances(known, _placed(shapes, places))
    partners, distances = nearest(table.reshape(len(targets), -1, POINTS))
    costs = distances.sum(axis=0)
    costs[0] *= _AS_SCANNED
    best = int(costs.argmin())

    paired = places[best * POINTS + partners[:, best]]
    factor, _ = fit_similarity(paired, targets, trust(distances[:, best]))
    start, inverted = divmod(best, 2)
    return inverted * math.pi + _worthwhile(starts[start][0] + cmath.phase(factor.item()))


def _worthwhile(skew: float) -> float:
    return max(-MAX_SKEW, min(MAX_SKEW, skew)) if abs(skew) > NEGLIGIBLE else 0


def _placed(shapes: Floats, places: Points) -> Floats:
    return np.hstack([shapes, _PLACE_WEIGHT * as_vectors(places)], dtype=np.float32)
