"""Tells a copy of an image from the same hand signing again.

A hand can repeat a simple shape closely, but not the flow of its ink. So a probe is a copy if,
laid on an earlier signature by turning, scaling and shifting alone, it is light and dark in the
same places. Only local shapes steer the fit, so a copy with part cut off is still found.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.matchers.strokes.description import Strokes
from inkgate.signature.matchers.strokes.geometry import (
    as_vectors,
    axis_gap,
    fit_similarity,
    nearest,
    squared_distances,
)
from inkgate.signature.matchers.strokes.pairing import trust
from inkgate.signature.matchers.strokes.shapes import LENGTH, compress, expand, upside_down
from inkgate.signature.matchers.strokes.tracing import BORDER, POINTS, Points, Tracing

_MARKS, _ANCHORS = 72, 12  # points kept, and how many of them keep their shapes too
_ANCHORED = slice(3, None, _MARKS // _ANCHORS)
# A stored format, of 1,008 bytes.
_FINGERPRINT = np.dtype(
    [
        ("marks", "<f2", (_MARKS, 2)),
        ("ink", "u1", _MARKS),
        ("shapes", "u1", (_ANCHORS, LENGTH // 2)),
    ]
)
# On the tuning writers, repeat signatures correlate at most 0.66, and copies nearly all over 0.85.
SAME_INK = 0.8
_TOLERANCES = (3, 1.5, 1)  # pixels off a stroke, in each round of settling
_SHORTLIST = 32  # bounds the cost of a long history
_NEAR = 0.45  # a fit that leaves no more than this share of marks near a stroke is given up
_ASKEW = math.radians(7)  # shapes are still recognised when turned by less
_SPACING = 10  # pixels between points, roughly


def fingerprint(strokes: Strokes) -> bytes:
    clear = strokes.tracing.clear
    usable = np.flatnonzero(clear) if clear.sum() >= _MARKS // 2 else np.arange(POINTS)
    marks = usable[np.arange(_MARKS) * len(usable) // _MARKS]
    fields = (
        as_vectors(strokes.places[marks]),
        _ink_at(strokes.tracing, strokes.tracing.points[marks]),
        compress(strokes.shapes[marks[_ANCHORED]]),
    )
    return np.array(fields, _FINGERPRINT).tobytes()


def is_copy(probe: Strokes, fingerprints: Sequence[bytes]) -> bool:
    return bool(fingerprints) and _likeness(probe, fingerprints) > SAME_INK


def _likeness(probe: Strokes, fingerprints: Sequence[bytes]) -> float:
    """The best correlation of ink with any fingerprint that fits."""
    known = np.frombuffer(b"".join(fingerprints), _FINGERPRINT)
    marks = known["marks"].astype(np.float32).view(np.complex64)[..., 0]
    anchors, views = expand(known["shapes"]), [probe]
    for turn in (-probe.angle, axis_gap(marks, probe.places)):  # as scanned, and with axes in line
        gaps = (math.remainder(probe.angle + turn - view.angle, math.pi) for view in views)
        if min(map(abs, gaps)) > _ASKEW:
            views.append(probe.turned(turn))
    chosen, laid = map(np.concatenate, zip(*(_lay(marks, anchors, v) for v in views), strict=True))
    ink = known["ink"][chosen]
    on_strokes = np.minimum(_ink_at(probe.tracing, laid) / (ink + 1.0), 1).mean(axis=1)
    on_strokes[laid.std(axis=1) < 0.6 * probe.tracing.points.std()] = 0  # shrunk on to one stroke
    correlations = [
        _correlation(probe.tracing, _settle(probe.tracing, laid[suspect]), ink[suspect])
        for suspect in {0, on_strokes.argmax()}  # the likest in shape, and the best placed
        if on_strokes[suspect] > _NEAR
    ]
    return max(correlations, default=0)


def _lay(marks: Points, anchors: Floats, probe: Strokes) -> tuple[NDArray[np.intp], Points]:
    """The fingerprints of the likest shapes, either way up, and their marks on the probe."""
    both_ways = np.vstack([probe.shapes, upside_down(probe.shapes)])
    table = squared_distances(anchors.reshape(-1, LENGTH), both_ways)
    partners, distances = nearest(table.reshape(len(marks), _ANCHORS, 2, POINTS))
    # A third of the anchors may have been cut off.
    costs = np.sort(distances, axis=1)[:, : _ANCHORS * 2 // 3].sum(axis=1)
    chosen, ways = np.divmod(costs.argsort(axis=None)[:_SHORTLIST], 2)
    own, seen = marks[chosen], probe.places[partners[chosen, :, ways]]
    own[ways == 1] *= -1
    factors, shifts = fit_similarity(own[:, _ANCHORED], seen, trust(distances[chosen, :, ways]))
    return chosen, probe.in_image(factors * own + shifts)


def _settle(tracing: Tracing, marks: Points) -> Points:
    """Slides the marks, as one body, on to the middle of the strokes, if they are near them."""
    for tolerance in _TOLERANCES:
        partners = squared_distances(as_vectors(marks), as_vectors(tracing.points)).argmin(axis=1)
        across = tracing.normals[partners].conj()
        gaps = (tracing.points[partners] - marks) * across
        weights = 1 / (1 + (gaps.real / tolerance) ** 2 + (np.abs(gaps) / _SPACING) ** 4)
        if weights.mean() < _NEAR:
            break
        arms = marks - marks.mean()
        levers = np.column_stack([arms * across, across]).conj().view(np.float32)
        weighted = levers.T * weights
        step = np.linalg.solve(weighted @ levers + 0.01 * np.eye(4), weighted @ gaps.real)
        marks = marks + arms * complex(*step[:2]) + complex(*step[2:])
    return marks


def _correlation(tracing: Tracing, marks: Points, ink: NDArray[np.uint8]) -> float:
    pixels, far_corner = as_vectors(marks), np.array(tracing.image.shape[::-1]) - BORDER
    inside = ((pixels > BORDER) & (pixels < far_corner - 1)).all(axis=1)
    if inside.sum() < _MARKS // 2:
        return 0
    spread = np.cov(_ink_at(tracing, marks)[inside], ink[inside])
    return float(spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1] + 1))


def _ink_at(tracing: Tracing, points: Points) -> NDArray[np.uint8]:
    x, y = (np.array(part, np.float32, ndmin=2) for part in (points.real, points.imag))
    sampled = cv2.remap(tracing.image, x, y, cv2.INTER_LINEAR)
    return np.asarray(sampled, np.uint8).reshape(points.shape)
