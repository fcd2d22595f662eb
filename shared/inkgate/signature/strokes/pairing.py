"""Which point of each reference answers to each point of the probe."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.strokes.description import References, Strokes
from inkgate.signature.strokes.geometry import warp
from inkgate.signature.strokes.nearest import Search
from inkgate.signature.strokes.tracing import POINTS, Points
from inkgate.signature.tuning import ROUGH_PLACE, TRUST_SCALE, WARPED_PLACE, WORST_PLACE


@dataclass(frozen=True, eq=False)
class Pairing:
    """The probe's points paired with the references'. Each array has a row for each reference."""

    partners: NDArray[np.intp]  # for each of the probe's points, among all the references' points
    forward: Floats  # the squared distance from each of the probe's points to its partner
    backward: Floats  # and from each of the reference's points to the probe's nearest


def pair(references: References, probe: Strokes) -> Pairing:
    """Pair roughly, warp the probe on to each reference by those pairs, and pair again."""
    firsts = np.arange(0, references.places.size, POINTS)[:, None]
    search = Search(probe.shapes, references.shapes)
    rough = search.by_place(_rough(probe.places[None]), _rough(references.places))
    targets = references.places.take(firsts + rough.partners)
    warped = warp(probe.places, targets, trust(rough.forward))
    found = search.by_place(warped, references.places, WARPED_PLACE, WORST_PLACE)
    return Pairing(firsts + found.partners, found.forward, found.backward)


def trust(distances: Floats) -> Floats:
    return np.asarray(np.exp(distances / -TRUST_SCALE))


def _rough(places: Points) -> Points:
    """Scales each row by its own standard deviations, across and down."""
    across, down = (
        axis * (weight / (np.sqrt(np.vecdot(axis, axis) / POINTS)[:, None] + 0.015))
        for axis, weight in zip((places.real, places.imag), ROUGH_PLACE, strict=True)
    )
    return np.asarray(across + 1j * down)
