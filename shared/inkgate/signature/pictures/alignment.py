"""Signatures laid on one canvas, upright and at one size, so that the eye can compare them."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.features import reference_of
from inkgate.signature.ink import Ink
from inkgate.signature.pictures.departures import amounts_of
from inkgate.signature.strokes import Points, References, Strokes, orient, orient_together, pair

# In pixels: about twice what a page shows before it is zoomed.
_CANVAS = complex(900, 450)


class _Similarity(NamedTuple):
    factor: complex
    shift: complex

    def __call__(self, points: Points) -> Points:
        return np.asarray(points * self.factor + self.shift)


@dataclass(frozen=True, eq=False)
class AlignedProbe:
    ink: Ink
    departures: NDArray[np.float32]
    nearest: int  # among the references


def align(references: Sequence[Ink], probes: Sequence[Ink]) -> tuple[list[Ink], list[AlignedProbe]]:
    """Lays them all on one canvas, turned and sized as the matcher does, but not stretched."""
    known = orient_together([reference_of(ink).strokes for ink in references])
    together = References.of(known)
    turned = [orient(together, Strokes.of(ink)) for ink in probes]
    inks = [*references, *probes]
    maps = _fit_canvas(inks, [_centring(strokes) for strokes in (*known, *turned)])
    laid = [_warp(ink, onto) for ink, onto in zip(inks, maps, strict=True)]

    aligned = []
    for index, strokes in enumerate(turned, len(references)):
        pairing, points = pair(together, strokes), maps[index](strokes.tracing.ink_pixels)
        marks = np.column_stack([points.real, points.imag, amounts_of(pairing)])
        distances = pairing.forward.mean(axis=1) + pairing.backward.mean(axis=1)
        aligned.append(AlignedProbe(laid[index], marks.astype(np.float32), int(distances.argmin())))
    return laid[: len(references)], aligned


def _centring(strokes: Strokes) -> _Similarity:
    factor = cmath.rect(strokes.tracing.scale, strokes.angle)
    return _Similarity(factor, -factor * complex(strokes.tracing.ink_pixels.mean()))


def _fit_canvas(inks: Sequence[Ink], maps: Sequence[_Similarity]) -> list[_Similarity]:
    inked = (np.nonzero(ink.darkness) for ink in inks)
    points = np.concatenate([onto(x + 1j * y) for (y, x), onto in zip(inked, maps, strict=True)])
    low = complex(points.real.min() - 1, points.imag.min() - 1)
    span = complex(points.real.max() + 1, points.imag.max() + 1) - low
    zoom = min(_CANVAS.real / span.real, _CANVAS.imag / span.imag)
    shift = _CANVAS / 2 - zoom * (low + span / 2)
    return [_Similarity(zoom * each.factor, zoom * each.shift + shift) for each in maps]


def _warp(ink: Ink, onto: _Similarity) -> Ink:
    factor, shift = onto
    darkness = ink.darkness
    if abs(factor) < 1:
        # Sampling alone would drop parts of thin strokes.
        darkness = np.asarray(cv2.GaussianBlur(darkness, (0, 0), 0.4 / abs(factor)), np.uint8)
    matrix = [[factor.real, -factor.imag, shift.real], [factor.imag, factor.real, shift.imag]]
    size = int(_CANVAS.real), int(_CANVAS.imag)
    return Ink(np.asarray(cv2.warpAffine(darkness, np.array(matrix), size), np.uint8))
