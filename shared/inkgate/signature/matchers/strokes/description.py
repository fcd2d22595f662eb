"""One signature as the stroke matcher sees it, and several as it keeps them."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.ink import Ink
from inkgate.signature.matchers.interface import Model
from inkgate.signature.matchers.strokes.shapes import (
    DirectionMap,
    compress,
    direction_maps,
    expand,
    shapes_at,
)
from inkgate.signature.matchers.strokes.tracing import SIZE, Points, Tracing, trace


@dataclass(frozen=True, eq=False)
class Strokes:
    tracing: Tracing
    maps: tuple[DirectionMap, ...]
    shapes: Floats
    angle: float = 0  # from how it was scanned

    @classmethod
    def of(cls, ink: Ink) -> Self:
        tracing = trace(ink)
        maps = direction_maps(tracing)
        return cls(tracing, maps, shapes_at(tracing, maps, 0))

    @cached_property
    def places(self) -> Points:
        """The points about their centre, in units of the ink's spread."""
        points = self.tracing.points
        return np.asarray((points - points.mean()) * (cmath.exp(1j * self.angle) / SIZE))

    def in_image(self, places: Points) -> Points:
        return np.asarray(places * (SIZE / cmath.exp(1j * self.angle)) + self.tracing.points.mean())

    def turned(self, by: float) -> Self:
        if not by:
            return self
        angle = self.angle + by
        return replace(self, shapes=shapes_at(self.tracing, self.maps, angle), angle=angle)


@dataclass(frozen=True, eq=False)
class References:
    """The first axis of each array is the reference, so that all are matched at once."""

    shapes: Floats
    places: Points
    pressure: NDArray[np.uint8]

    @classmethod
    def of(cls, signatures: Sequence[Strokes]) -> Self:
        return cls(
            np.stack([strokes.shapes for strokes in signatures]),
            np.stack([strokes.places for strokes in signatures]),
            np.stack([strokes.tracing.pressure for strokes in signatures]),
        )

    @classmethod
    def from_model(cls, model: Model) -> Self:
        return cls(expand(model["shapes"]), model["places"], model["pressure"])

    def to_model(self) -> Model:
        return {**vars(self), "shapes": compress(self.shapes)}
