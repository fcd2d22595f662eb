"""Tells a copy of a signature from the same hand signing again.

A hand never repeats its line as closely as a copy does, even one that was traced or stretched.
But a plain signature repeats more closely than an intricate one, so a copy must also stand out
from the writer's other signatures.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkgate.signature.arrays import Floats
from inkgate.signature.copies.fingerprints import MARKS, shortlist
from inkgate.signature.copies.overlay import Overlay
from inkgate.signature.strokes import (
    BORDER,
    Line,
    Points,
    Strokes,
    Tracing,
    darkness_at,
    squared_distances,
)
from inkgate.signature.tuning import (
    CLOSE,
    COPY_SHORTLIST,
    COPY_WEIGHTS,
    COVERED,
    FINE_TOLERANCES,
    LEAST_COVERED,
    MOST_USUAL,
    ROUGH_TOLERANCES,
    USUAL_CLOSENESS,
    WORTH_REFINING,
)


class Signs(NamedTuple):
    """Of the fingerprint that lies closest on the probe."""

    closeness: float  # roughly, the share of its marks that lie on the probe's line
    usual: float  # the closeness of the writer's other signatures
    distortion: float  # the log of how far it had to be stretched and bent
    greys: float  # the squared correlation of where both are light and dark


def is_copy(probe: Strokes, fingerprints: Sequence[bytes]) -> bool:
    return bool(fingerprints) and copy_odds(probe, fingerprints) > 0


def copy_odds(probe: Strokes, fingerprints: Sequence[bytes]) -> float:
    """The log-odds that the probe is a copy of one of them. Most need only a rough fit."""
    overlay, tracing = Overlay(shortlist(probe, fingerprints)), probe.tracing
    overlay.settle(tracing.line, ROUGH_TOLERANCES)
    odds = _odds(signs(overlay, tracing, tracing.line))
    if odds < WORTH_REFINING:
        return odds
    line = tracing.fine_line()
    overlay.settle(line, FINE_TOLERANCES)
    return _odds(signs(overlay, tracing, line))


def _odds(found: Signs) -> float:
    return float(np.dot(COPY_WEIGHTS, (*found, 1)))


def signs(overlay: Overlay, probe: Tracing, line: Line) -> Signs:
    _, _, gaps = overlay.nearest(line)
    on_line, inside = np.exp(gaps / (-2 * CLOSE**2)), _within_crop(overlay.marks, probe)
    # Up to a quarter of a copy may have been cut off.
    closeness = np.vecdot(on_line, inside) / inside.sum(axis=1).clip(MARKS * 3 // 4)
    # Marks that have shrunk on to one stroke lie close too, but leave the rest bare.
    bare = squared_distances(probe.points[None], overlay.marks).min(axis=2) > COVERED**2
    closeness *= bare.mean(axis=1) < 1 - LEAST_COVERED
    best = int(closeness.argmax())
    others = np.full(COPY_SHORTLIST - 1, USUAL_CLOSENESS)
    others[: len(closeness) - 1] = np.delete(on_line.mean(axis=1), best)
    # By the median, since a reference has two or three fingerprints.
    usual = min(sorted(others)[len(others) // 2], MOST_USUAL)
    seen = darkness_at(probe.image, overlay.marks[best])
    greys = _correlation(overlay.ink[best], seen, on_line[best])
    distortion = np.log1p(overlay.distortion[best])
    return Signs(closeness[best], usual, distortion, max(0, greys) ** 2)


def _within_crop(marks: Points, probe: Tracing) -> np.ndarray:
    (height, width), x, y = probe.image.shape, marks.real, marks.imag
    return np.asarray(np.minimum(np.minimum(x, width - x), np.minimum(y, height - y)) > BORDER - 2)


def _correlation(one: np.ndarray, other: np.ndarray, weights: Floats) -> float:
    shares = weights / (weights.sum() + 1e-6)
    one, other = one - shares @ one, other - shares @ other
    return float(shares @ (one * other) / np.sqrt((shares @ one**2) * (shares @ other**2) + 1))
