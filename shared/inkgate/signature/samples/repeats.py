"""What repeats exactly from one sample to the next is print or a stamp: no hand does that.

This does not rely on the pen finder, so it holds where that is wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import cv2
import numpy as np
from cv2.typing import MatLike

from inkgate.signature.arrays import Floats
from inkgate.signature.ink import Ink
from inkgate.signature.tuning import (
    BUSY,
    EXACT_REPEAT,
    FINE_STROKE,
    MIN_AGREEING,
    PLAINLY_REPEATED,
    REPEAT_WINDOW,
    REPEATED,
)

_BORDER = 16


@dataclass(frozen=True, eq=False)
class _Sample:
    greys: MatLike
    places: Floats
    descriptors: MatLike

    @classmethod
    def of(cls, ink: Ink) -> Self:
        image = np.pad(ink.darkness, _BORDER)
        keypoints, descriptors = cv2.SIFT.create(400).detectAndCompute(image, None)
        # A marker's strokes overlap however the hand strays, so only their edges are compared.
        edges = cv2.morphologyEx(
            image, cv2.MORPH_TOPHAT, np.ones((FINE_STROKE, FINE_STROKE), np.uint8)
        )
        edges = np.maximum(edges, image - cv2.erode(image, np.ones((3, 3), np.uint8)))
        greys = cv2.GaussianBlur(edges.astype(np.float32), (3, 3), 0)
        return cls(greys, np.array([each.pt for each in keypoints], np.float32), descriptors)


def with_print(samples: Sequence[Ink]) -> list[int]:
    """Returns the indices of the samples that share part of their ink exactly with another."""
    seen, shares = [_Sample.of(ink) for ink in samples], np.zeros((len(samples),) * 2)
    for one, other in combinations(range(len(seen)), 2):
        shares[one, other] = shares[other, one] = _repeated_share(seen[one], seen[other])
    twice = np.count_nonzero(shares > REPEATED, axis=1) >= 2
    return np.flatnonzero(twice | (shares > PLAINLY_REPEATED).any(axis=1)).tolist()


def _repeated_share(one: _Sample, other: _Sample) -> float:
    """Lays the other on this one by SIFT keypoints and RANSAC, and correlates them locally."""
    if min(len(one.places), len(other.places)) < MIN_AGREEING:
        return 0
    pairs = cv2.BFMatcher().knnMatch(other.descriptors, one.descriptors, k=2)
    clear = [best for best, second in pairs if best.distance < 0.75 * second.distance]
    if len(clear) < MIN_AGREEING:
        return 0
    source = other.places[[match.queryIdx for match in clear]]
    target = one.places[[match.trainIdx for match in clear]]
    move, agreeing = cv2.estimateAffinePartial2D(source, target, ransacReprojThreshold=1.5)
    if move is None or agreeing.sum() < MIN_AGREEING:
        return 0
    a, b = one.greys, cv2.warpAffine(other.greys, move, one.greys.shape[::-1])
    inked = a > 48
    mean_a, mean_b, aa, ab, bb, busy = (
        cv2.blur(each, REPEAT_WINDOW)
        for each in (a, b, a * a, a * b, b * b, inked.astype(np.float32))
    )
    spreads = np.sqrt(np.abs((aa - mean_a**2) * (bb - mean_b**2))) + 1
    exact = (ab - mean_a * mean_b > EXACT_REPEAT * spreads) & (busy > BUSY)
    return float(exact[inked].mean()) if inked.any() else 0
