"""Tells a copy of an image from the same hand signing again.

A hand can repeat a simple shape closely, but not the flow of its ink. So a probe is a copy if,
laid on an earlier signature by turning, scaling and shifting alone, it is light and dark in the
same places. Only local shapes steer the fit, so a copy with part cut off is still found.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats, Grey
from inkgate.signature.compiled import Row, Table, compiled, helper
from inkgate.signature.matchers.strokes.description import Strokes
from inkgate.signature.matchers.strokes.geometry import (
    as_vectors,
    axis_gap,
    fit_similarity,
    solve,
    squared,
)
from inkgate.signature.matchers.strokes.nearest import Search
from inkgate.signature.matchers.strokes.pairing import trust
from inkgate.signature.matchers.strokes.shapes import LENGTH, Shapes, compress, expand, upside_down
from inkgate.signature.matchers.strokes.tracing import BORDER, POINTS, Points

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
_TOLERANCES = (3.0, 1.5, 1.0)  # pixels off a stroke, in each round of settling
_SHORTLIST = 32  # bounds the cost of a long history
_NEAR = 0.45  # a fit that leaves no more than this share of marks near a stroke is given up
_SHRUNK = 0.6  # of the probe's spread: marks that are closer together lie on one stroke
_ASKEW = math.radians(7)  # shapes are still recognised when turned by less
_SPACING = 10  # pixels between points, roughly


def fingerprint(strokes: Strokes) -> bytes:
    clear = strokes.tracing.clear
    usable = np.flatnonzero(clear) if clear.sum() >= _MARKS // 2 else np.arange(POINTS)
    marks = usable[np.arange(_MARKS) * len(usable) // _MARKS]
    fields = (
        as_vectors(strokes.places[marks]),
        _ink_at(strokes.tracing.image, strokes.tracing.points[marks]),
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
    tracing = probe.tracing
    on_strokes = _on_strokes(tracing.image, tracing.points, laid, ink)
    correlations = [
        _correlation(tracing.image, _settle(tracing.points, tracing.normals, laid[each]), ink[each])
        for each in {0, int(on_strokes.argmax())}  # the nearest in shape, and the best placed
        if on_strokes[each] > _NEAR
    ]
    return max(correlations, default=0)


def _lay(marks: Points, anchors: Shapes, probe: Strokes) -> tuple[NDArray[np.intp], Points]:
    """The fingerprints with the nearest shapes, either way up, and their marks on the probe."""
    both_ways = np.vstack([probe.shapes, upside_down(probe.shapes)])
    found = Search(anchors.reshape(-1, LENGTH), both_ways).by_shape()
    partners = found.partners.T.reshape(len(marks), _ANCHORS, 2)
    distances = found.forward.T.reshape(partners.shape)
    # A third of the anchors may have been cut off.
    costs = np.sort(distances, axis=1)[:, : _ANCHORS * 2 // 3].sum(axis=1)
    chosen, ways = np.divmod(costs.argsort(axis=None)[:_SHORTLIST], 2)
    own, seen = marks[chosen], probe.places[partners[chosen, :, ways]]
    own[ways == 1] *= -1
    factors, shifts = fit_similarity(own[:, _ANCHORED], seen, trust(distances[chosen, :, ways]))
    return chosen, probe.in_image(factors * own + shifts)


@compiled
def _settle(
    points: Row[np.complex64], normals: Row[np.complex64], laid: Row[np.complex64]
) -> Points:
    """Slides the marks, as one body, on to the middle of the strokes, if they are near them."""
    marks = laid.copy()
    for tolerance in _TOLERANCES:
        centre, near, system = marks.sum() * (1 / len(marks)), 0.0, np.zeros((4, 5))
        for mark in marks:
            partner, least = 0, 1e9
            for point in range(len(points)):
                distance = squared(points[point] - mark)
                if distance < least:
                    partner, least = point, distance
            across = np.complex128(normals[partner]).conjugate()
            off, lever = ((points[partner] - mark) * across).real, (mark - centre) * across
            weight = 1 / (1 + (off / tolerance) ** 2 + (least / _SPACING**2) ** 2)
            near += weight / len(marks)
            terms = lever.real, -lever.imag, across.real, -across.imag, off
            for one in range(4):
                for other in range(5):
                    system[one, other] += weight * terms[one] * terms[other]
        if near < _NEAR:
            break
        solve(system, 0.01)
        turn, shift = complex(system[0, 4], system[1, 4]), complex(system[2, 4], system[3, 4])
        for index in range(len(marks)):
            marks[index] += (marks[index] - centre) * turn + shift
    return marks


@compiled
def _on_strokes(
    image: Table[np.uint8],
    points: Row[np.complex64],
    laid: Table[np.complex64],
    ink: Table[np.uint8],
) -> Floats:
    """For each row of marks, the share of their ink that the probe has under them."""
    shares = np.zeros(len(laid), np.float32)
    for row in range(len(laid)):
        if _variance(laid[row]) >= _SHRUNK**2 * _variance(points):
            for mark in range(_MARKS):
                under = _darkness(image, laid[row, mark])
                shares[row] += min(under / (ink[row, mark] + 1), 1) / _MARKS
    return shares


@compiled
def _correlation(image: Table[np.uint8], marks: Row[np.complex64], ink: Row[np.uint8]) -> float:
    """Pearson's, of the marks' own ink with what lies under them, where the probe reaches."""
    bottom, right = image.shape[0] - BORDER - 1, image.shape[1] - BORDER - 1
    count = a = b = aa = ab = bb = 0.0
    for index, mark in enumerate(marks):
        if BORDER < mark.real < right and BORDER < mark.imag < bottom:
            seen, own = _darkness(image, mark), float(ink[index])
            count, a, b = count + 1, a + seen, b + own
            aa, ab, bb = aa + seen * seen, ab + seen * own, bb + own * own
    if count < _MARKS // 2:
        return 0.0
    spreads = (aa - a * a / count) * (bb - b * b / count)
    return float((ab - a * b / count) / np.sqrt(spreads + (count - 1) ** 2))


@compiled
def _ink_at(image: Table[np.uint8], points: Row[np.complex64]) -> NDArray[np.uint8]:
    ink = np.empty(len(points), np.uint8)
    for index in range(len(points)):
        ink[index] = round(_darkness(image, points[index]))
    return ink


@helper
def _darkness(image: Grey, at: complex) -> float:
    """Between the four nearest pixels. Past the edge there is only paper."""
    x, y = int(at.real), int(at.imag)
    if not (0 < x < image.shape[1] - 1 and 0 < y < image.shape[0] - 1):
        return 0.0
    across, down = at.real - x, at.imag - y
    above = image[y, x] * (1 - across) + image[y, x + 1] * across
    below = image[y + 1, x] * (1 - across) + image[y + 1, x + 1] * across
    return float(above * (1 - down) + below * down)


@helper
def _variance(points: Points) -> float:
    total, squares = 0j, 0.0
    for point in points:
        total, squares = total + point, squares + squared(point)
    return squares / len(points) - squared(total) / len(points) ** 2
