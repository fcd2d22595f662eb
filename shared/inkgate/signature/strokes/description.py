"""One signature's strokes, and several signatures' stacked together."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import NEIGHBOURS, Floats
from inkgate.signature.ink import Ink
from inkgate.signature.strokes.directions import DirectionMap, direction_maps
from inkgate.signature.strokes.shapes import Shapes, compress, expand, shapes_at
from inkgate.signature.strokes.tracing import SIZE, Points, Tracing, trace
from inkgate.signature.tuning import WITH_GREYS, WITHOUT_GREYS

_BLACK = 250


@dataclass(frozen=True, eq=False)
class Strokes:
    tracing: Tracing
    maps: tuple[DirectionMap, ...]
    shapes: Shapes
    greys: float  # from 0, for a fax or a signature pad, to 1
    angle: float = 0  # from how it was scanned

    @classmethod
    def of(cls, ink: Ink) -> Self:
        tracing = trace(ink)
        maps = direction_maps(tracing)
        return cls(tracing, maps, shapes_at(tracing, maps, 0), _greys(ink))

    @cached_property
    def places(self) -> Points:
        """The points about their centre, in units of the ink's spread."""
        return np.asarray(
            (self.tracing.points - self.tracing.centre) * (cmath.exp(1j * self.angle) / SIZE)
        )

    def in_image(self, places: Points) -> Points:
        return np.asarray(places * (SIZE / cmath.exp(1j * self.angle)) + self.tracing.centre)

    def turned(self, by: float) -> Self:
        if not by:
            return self
        angle = self.angle + by
        return replace(self, shapes=shapes_at(self.tracing, self.maps, angle), angle=angle)


@dataclass(frozen=True, eq=False)
class References:
    """Several signatures' arrays, stacked along a first axis so that all are matched at once."""

    shapes: Shapes
    places: Points
    pressure: NDArray[np.uint8]
    greys: Floats
    weights: Floats  # how much each counts

    @classmethod
    def of(cls, signatures: Sequence[Strokes], weights: Sequence[float] = ()) -> Self:
        return cls(
            np.stack([strokes.shapes for strokes in signatures]),
            np.stack([strokes.places for strokes in signatures]),
            np.stack([strokes.tracing.pressure for strokes in signatures]),
            np.array([strokes.greys for strokes in signatures], np.float32),
            np.array(weights or [1] * len(signatures), np.float32),
        )

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]]) -> Self:
        return cls(expand(arrays["shapes"]), *(arrays[each.name] for each in fields(cls)[1:]))

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {**vars(self), "shapes": compress(self.shapes)}


def _greys(ink: Ink) -> float:
    """Returns how far the ink has greys, from 0 to 1.

    Resizing gives any stroke grey edges, so each pixel is judged by its darkest neighbour.
    """
    inked = ink.darkness > 0
    black = inked & (cv2.dilate(ink.darkness, NEIGHBOURS) >= _BLACK)
    share = np.count_nonzero(black) / np.count_nonzero(inked)
    return float(min(1, max(0, (WITHOUT_GREYS - share) / (WITHOUT_GREYS - WITH_GREYS))))
