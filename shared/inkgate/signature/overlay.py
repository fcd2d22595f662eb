"""Whether marks from an earlier signature, laid on a probe, find the same ink under them."""

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats, Grey
from inkgate.signature.compiled import Row, Table, compiled, helper
from inkgate.signature.matchers.strokes.geometry import add_equation, solve, squared
from inkgate.signature.matchers.strokes.tracing import BORDER, Points, Tracing

_TOLERANCES = (3.0, 1.5, 1.0)  # pixels off a stroke, in each round of settling
_NEAR = 0.45  # a fit that leaves no more than this share of marks near a stroke is given up
_SHRUNK = 0.6  # of the probe's spread: marks that are closer together lie on one stroke
_WORTH_CLIMBING = 0.3  # a correlation
_STEPS, _COMPASS = (0.5, 0.5, 0.25, 0.25, 0.12), (1 + 0j, -1 + 0j, 1j, -1j)  # pixels
_SPACING = 10  # pixels between points, roughly


def best_correlation(probe: Tracing, laid: Points, ink: NDArray[np.uint8]) -> float:
    """Each row is one signature's marks, or their ink. The first row is the nearest in shape."""
    on_strokes = _on_strokes(probe.image, probe.points, laid, ink)
    correlations = [
        _climb(probe.image, _settle(probe.points, probe.normals, laid[row]), ink[row])
        for row in {0, int(on_strokes.argmax())}
        if on_strokes[row] > _NEAR
    ]
    return max(correlations, default=0)


@compiled
def _settle(
    points: Row[np.complex64], normals: Row[np.complex64], laid: Row[np.complex64]
) -> Points:
    """Slides the marks, as one body, on to the middle of the strokes, if they are near them."""
    marks = laid.copy()
    for tolerance in _TOLERANCES:
        centre, near, system = sum(marks) * (1 / len(marks)), 0.0, np.zeros((4, 5))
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
            add_equation(system, terms, weight)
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
    shares, least = np.zeros(len(laid), np.float32), _SHRUNK**2 * _variance(points)
    for row in range(len(laid)):
        if _variance(laid[row]) >= least:
            for mark in range(laid.shape[1]):
                under = _darkness(image, laid[row, mark])
                shares[row] += min(under / (ink[row, mark] + 1), 1) / laid.shape[1]
    return shares


@compiled
def _climb(image: Table[np.uint8], settled: Row[np.complex64], ink: Row[np.uint8]) -> float:
    """The best correlation nearby. On thin strokes, half a pixel can hide an exact copy."""
    marks, moved = settled.copy(), settled.copy()
    best = _correlation(image, marks, ink)
    if best < _WORTH_CLIMBING:
        return best
    centre, radius = sum(settled) * (1 / len(marks)), _variance(settled) ** 0.5
    for step in _STEPS:
        for move in range(8):  # shift, then scale and turn, each in four directions
            by = step * _COMPASS[move % 4]
            for index in range(len(marks)):
                arm = (settled[index] - centre) * (1 / radius)
                moved[index] = marks[index] + (by if move < 4 else by * arm)
            found = _correlation(image, moved, ink)
            if found > best:
                best, marks, moved = found, moved, marks
    return best


@helper
def _correlation(image: Grey, marks: Points, ink: NDArray[np.uint8]) -> float:
    """Pearson's, of the marks' own ink with what lies under them, where the probe reaches."""
    bottom, right = image.shape[0] - BORDER - 1, image.shape[1] - BORDER - 1
    count = a = b = aa = ab = bb = 0.0
    for index, mark in enumerate(marks):
        if BORDER < mark.real < right and BORDER < mark.imag < bottom:
            seen, own = _darkness(image, mark), float(ink[index])
            count, a, b = count + 1, a + seen, b + own
            aa, ab, bb = aa + seen * seen, ab + seen * own, bb + own * own
    if count < len(marks) // 2:
        return 0.0
    spreads = (aa - a * a / count) * (bb - b * b / count)
    return float((ab - a * b / count) / np.sqrt(spreads + (count - 1) ** 2))


@compiled
def ink_at(image: Table[np.uint8], points: Row[np.complex64]) -> NDArray[np.uint8]:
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
