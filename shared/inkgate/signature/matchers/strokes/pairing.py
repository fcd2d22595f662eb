"""Which point of each reference answers to each point of the probe."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.matchers.strokes.description import References, Strokes
from inkgate.signature.matchers.strokes.geometry import as_vectors, nearest, squared_distances, warp
from inkgate.signature.matchers.strokes.tracing import POINTS, Points

# What being out of place adds to the squared distance between two shapes, which is at most 2.
# All were chosen on the tuning writers.
_ROUGH_PLACE = np.array([0.45, 0.22], np.float32)  # for each standard deviation across and down
_WARPED_PLACE = 3.0  # for each squared unit of spread
_WORST_PLACE = 0.3  # past this a stroke is simply elsewhere
_ALIKE = 0.15  # trust in a pair falls by a factor of e with each such distance


@dataclass(frozen=True, eq=False)
class Pairing:
    """Each array has a row for each reference."""

    partners: NDArray[np.intp]  # for each of the probe's points, among all the references' points
    forward: Floats  # the squared distance from each of the probe's points to its partner
    backward: Floats  # and from each of the reference's points to the probe's nearest


def pair(references: References, probe: Strokes) -> Pairing:
    """Pair roughly, warp the probe on to each reference by those pairs, and pair again."""
    firsts = np.arange(0, references.places.size, POINTS)[:, None]
    unlike = squared_distances(probe.shapes, references.shapes)
    table = squared_distances(_rough(probe.places), _rough(references.places))
    table += unlike
    partners, distances = nearest(table)

    warped = warp(probe.places, references.places.take(firsts + partners), trust(distances))
    table = squared_distances(as_vectors(warped), as_vectors(references.places))
    table *= _WARPED_PLACE
    np.minimum(table, _WORST_PLACE, out=table)
    table += unlike
    partners, distances = nearest(table)
    return Pairing(firsts + partners, distances, table.min(axis=1))


def trust(distances: Floats) -> Floats:
    return np.asarray(np.exp(distances / -_ALIKE))


def _rough(places: Points) -> Floats:
    vectors = as_vectors(places)
    deviations = np.sqrt(np.square(vectors).mean(axis=-2, keepdims=True))
    return np.asarray(vectors * (_ROUGH_PLACE / (deviations + 0.015)))
