"""Tells a copy of a signature from the same hand signing again.

A hand never repeats its line as closely as a copy does, even one that was traced or stretched.
But a plain signature repeats more closely than an intricate one, so a copy must also stand out
from the writer's other signatures.
"""

from collections.abc import Sequence
from statistics import median

import numpy as np

from inkgate.signature.arrays import Flags, Floats, Grey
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
    COPY_BIAS,
    COPY_SHORTLIST,
    COVERED,
    FEW_FINGERPRINTS,
    FINE_TOLERANCES,
    LEAST_COVERED,
    MOST_USUAL,
    PER_CLOSENESS,
    PER_GREYS,
    PER_LOG_DISTORTION,
    RIGID,
    ROUGH_TOLERANCES,
    SAME_GREYS,
    USUAL_CLOSENESS,
    WORTH_REFINING,
)


def is_copy(probe: Strokes, fingerprints: Sequence[bytes], foreign: bool = False) -> bool:
    """Whether the probe is a copy of one of them. A `foreign` one is unlike the references."""
    # A stranger's second signature stands out from the customer's as a copy of their first would.
    least = USUAL_CLOSENESS if foreign else 0
    return bool(fingerprints) and copy_odds(probe, fingerprints, least) > 0


def copy_odds(probe: Strokes, fingerprints: Sequence[bytes], least_usual: float = 0) -> float:
    """The log-odds that the probe is a copy of one of them. Most need only a rough fit."""
    known, tracing = shortlist(probe, fingerprints), probe.tracing
    overlay = _roughly_laid(Overlay(known), tracing)
    odds = float(_odds_by_line(overlay, tracing, tracing.line, least_usual)[0].max())
    if odds >= WORTH_REFINING:
        odds, _ = _refined(overlay, tracing, least_usual)
    if len(known.marks) > FEW_FINGERPRINTS:
        return odds
    # A dense scribble fits even itself loosely, and there are too few others to show that.
    rigid, greys = _refined(_roughly_laid(Overlay(known, RIGID), tracing), tracing, USUAL_CLOSENESS)
    return max(odds, rigid) if greys > SAME_GREYS else odds


def _roughly_laid(overlay: Overlay, tracing: Tracing) -> Overlay:
    overlay.settle(tracing.line, ROUGH_TOLERANCES)
    return overlay


def _refined(overlay: Overlay, tracing: Tracing, least_usual: float) -> tuple[float, float]:
    """Returns the log-odds for the closest fingerprint, and the correlation of its greys."""
    line = tracing.fine_line()
    overlay.settle(line, FINE_TOLERANCES)
    odds, on_line = _odds_by_line(overlay, tracing, line, least_usual)
    # Marks that have shrunk on to one stroke lie close too, but leave the rest bare.
    covered = squared_distances(tracing.points[None], overlay.marks).min(axis=2) < COVERED**2
    odds[covered.mean(axis=1) < LEAST_COVERED] = WORTH_REFINING - PER_GREYS
    best = odds.argmax()
    seen = darkness_at(tracing.image, overlay.marks[best])
    greys = max(0, _correlation(overlay.ink[best], seen, on_line[best]))
    return float(odds[best] + PER_GREYS * greys**2), greys


def _odds_by_line(
    overlay: Overlay, probe: Tracing, line: Line, least_usual: float
) -> tuple[Floats, Floats]:
    """For each fingerprint: the log-odds, and how nearly each of its marks lies on the line."""
    on_line = np.exp(overlay.nearest(line)[2] / (-2 * CLOSE**2))
    # Up to a quarter of a copy may have been cut off.
    inside = _within_crop(overlay.marks, probe)
    closeness = np.vecdot(on_line, inside) / inside.sum(axis=1).clip(MARKS * 3 // 4)
    odds = PER_CLOSENESS * (closeness - max(least_usual, _usual(on_line.mean(axis=1).tolist())))
    return odds + PER_LOG_DISTORTION * np.log1p(overlay.distortion) + COPY_BIAS, on_line


def _usual(closeness: list[float]) -> float:
    """Returns the closeness of the writer's other signatures.

    It is a median, since one reference can have two or three fingerprints.
    """
    others = sorted(closeness)[:-1] + [USUAL_CLOSENESS] * (COPY_SHORTLIST - len(closeness))
    return min(median(others), MOST_USUAL)


def _within_crop(marks: Points, probe: Tracing) -> Flags:
    (height, width), margin = probe.image.shape, BORDER - 2
    across, down = np.abs(marks.real - width / 2), np.abs(marks.imag - height / 2)
    return np.asarray((across < width / 2 - margin) & (down < height / 2 - margin))


def _correlation(one: Grey, other: Grey, weights: Floats) -> float:
    """Returns Pearson's correlation, with weights."""
    shares = weights / (weights.sum() + 1e-6)
    a, b = one - shares @ one, other - shares @ other
    return float(shares @ (a * b) / np.sqrt((shares @ a**2) * (shares @ b**2) + 1))
