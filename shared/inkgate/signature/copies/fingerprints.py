"""What is kept of each signature to know a copy by, and which of those are nearest to a probe."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.strokes import (
    LENGTH,
    POINTS,
    STEP,
    Points,
    Shapes,
    Strokes,
    as_vectors,
    axis_gap,
    compress,
    darkness_at,
    distance_table,
    expand,
    least_distances,
    upside_down,
)
from inkgate.signature.tuning import ASKEW, COPY_LONGLIST, COPY_SHORTLIST

MARKS, ANCHORS = 72, 12  # points kept, and how many of them keep their shapes too
ANCHORED = slice(3, None, MARKS // ANCHORS)
# A stored format, of 1,008 bytes.
_FINGERPRINT = np.dtype(
    [
        ("marks", "<f2", (MARKS, 2)),
        ("ink", "u1", MARKS),
        ("shapes", "u1", (ANCHORS, LENGTH // 2)),
    ]
)


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The fingerprints that are most like a probe. Each array has a row for each."""

    marks: Points  # in the probe's image, turned to lie roughly as it does
    ink: NDArray[np.uint8]  # the darkness that each mark had
    partners: Points  # for each anchor, the probe's point of the nearest shape
    distances: Floats  # between those shapes, squared


def fingerprint(strokes: Strokes) -> bytes:
    clear = strokes.tracing.clear
    usable = np.flatnonzero(clear) if clear.sum() >= MARKS // 2 else np.arange(POINTS)
    marks = usable[np.arange(MARKS) * len(usable) // MARKS]
    fields = (
        as_vectors(strokes.places[marks]),
        darkness_at(strokes.tracing.image, strokes.tracing.points[marks]),
        compress(strokes.shapes[marks[ANCHORED]]),
    )
    return np.array(fields, _FINGERPRINT).tobytes()


def shortlist(probe: Strokes, fingerprints: Sequence[bytes]) -> Shortlist:
    """Picks the fingerprints whose anchors' shapes are nearest to the probe's.

    A long history is first narrowed down by half of the anchors.
    """
    known = np.frombuffer(b"".join(fingerprints), _FINGERPRINT)
    views = _views(probe, _marks(known[:COPY_SHORTLIST]))
    shapes = [way for view in views for way in (view.shapes, upside_down(view.shapes))]
    if len(known) > 2 * COPY_LONGLIST:
        _, costs = _compare(expand(known["shapes"][:, ::2]), shapes)
        known = known[costs.min(axis=0).argsort(kind="stable")[:COPY_LONGLIST]]
    anchors = expand(known["shapes"])
    distances, costs = _compare(anchors, shapes)
    rows = costs.min(axis=0).argsort(kind="stable")[:COPY_SHORTLIST]
    ways = costs.argmin(axis=0)[rows]

    nearest = np.empty((len(rows), ANCHORS), np.intp)
    for way in set(ways.tolist()):
        table = distance_table(anchors[rows[ways == way]].reshape(-1, LENGTH), shapes[way])
        nearest[ways == way] = table.argmin(axis=1).reshape(-1, ANCHORS)
    turns = [way * cmath.exp(1j * (probe.angle - view.angle)) for view in views for way in (1, -1)]
    marks = probe.in_image(_marks(known[rows]) * np.array(turns, np.complex64)[ways, None])
    return Shortlist(
        marks, known["ink"][rows], probe.tracing.points[nearest], distances[ways, rows]
    )


def _compare(anchors: Shapes, ways: Sequence[Shapes]) -> tuple[Floats, Floats]:
    """For each way up and fingerprint: each anchor's distance to the nearest shape, and a total."""
    least = least_distances(anchors.reshape(-1, LENGTH), ways) * STEP**2
    distances = least.reshape(len(ways), *anchors.shape[:2])
    # A third of the anchors may have been cut off.
    return distances, np.sort(distances)[..., : anchors.shape[1] * 2 // 3].sum(axis=2)


def _marks(known: NDArray[np.void]) -> Points:
    return np.asarray(known["marks"].astype(np.float32).view(np.complex64)[..., 0])


def _views(probe: Strokes, marks: Points) -> list[Strokes]:
    """The probe as it is, as it was scanned, and with its axis on the marks', where they differ."""
    views = [probe]
    for turn in -probe.angle, axis_gap(marks, probe.places):
        gaps = (math.remainder(probe.angle + turn - view.angle, math.pi) for view in views)
        if min(map(abs, gaps)) > ASKEW:
            views.append(probe.turned(turn))
    return views
