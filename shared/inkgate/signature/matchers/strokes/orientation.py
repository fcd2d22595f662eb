"""Turning a signature to lie as the references do: slips are fed askew, and upside down."""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from inkgate.signature.matchers.strokes.description import References, Strokes
from inkgate.signature.matchers.strokes.geometry import (
    as_vectors,
    fit_similarity,
    nearest,
    squared_distances,
)
from inkgate.signature.matchers.strokes.pairing import trust
from inkgate.signature.matchers.strokes.shapes import LENGTH, upside_down
from inkgate.signature.matchers.strokes.tracing import POINTS

MAX_SKEW = math.radians(25)  # 15 degrees of feed, and a writer's own sway on top
OWN_TILT = math.radians(4)  # this much is left, since a writer's tilt is a habit that forgers miss
_UPRIGHT_BIAS = 1.05  # a signature that looks alike both ways up is taken as it came
_PLACE_WEIGHT = 0.25
_SAMPLE = 160  # of the references' points: enough for one angle


def orient(references: References, probe: Strokes) -> Strokes:
    return probe.turned(_angle(references, probe))


def orient_together(signatures: Sequence[Strokes]) -> list[Strokes]:
    """Each turned towards the one that lies most like the rest."""
    alone = [References.of([strokes]) for strokes in signatures]
    angles = np.array([[_angle(one, other) for other in signatures] for one in alone])
    usual = angles[np.abs(angles).sum(axis=1).argmin()]
    return [strokes.turned(angle) for strokes, angle in zip(signatures, usual, strict=True)]


def _angle(references: References, probe: Strokes) -> float:
    stride = references.places.size // _SAMPLE + 1
    targets = references.places.ravel()[::stride]
    places = np.concatenate([probe.places, -probe.places])
    shapes = np.vstack([probe.shapes, upside_down(probe.shapes)])
    both_ways = squared_distances(
        np.hstack(
            [references.shapes.reshape(-1, LENGTH)[::stride], _PLACE_WEIGHT * as_vectors(targets)]
        ),
        np.hstack([shapes, _PLACE_WEIGHT * as_vectors(places)]),
    ).reshape(-1, 2, POINTS)
    partners, distances = nearest(both_ways)

    upright, inverted = distances.mean(axis=0)
    way = int(inverted * _UPRIGHT_BIAS < upright)
    skew = cmath.phase(
        fit_similarity(places[way * POINTS + partners[:, way]], targets, trust(distances[:, way]))[
            0
        ]
    )
    return way * math.pi + math.copysign(min(MAX_SKEW, max(0, abs(skew) - OWN_TILT)), skew)
