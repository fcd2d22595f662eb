"""A path becomes a scanned page."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inkgate.evaluation.synthetic.hand import Path

MARGIN = 40  # pixels of paper all round
_FRACTION_BITS = 4  # OpenCV draws at fixed-point coordinates
_PRESSURE_STEPS = (0.01, 0.4, 0.55, 0.7, 0.85)


@dataclass(frozen=True)
class Pen:
    width: float  # pixels
    darkness: float  # the share of the paper's light that a firm stroke takes
    response: float  # how much a light stroke fades: most with a ballpoint, least with a felt tip

    @classmethod
    def pick(cls, rng: Generator) -> Self:
        return cls(rng.uniform(2.5, 4), rng.uniform(0.65, 0.9), rng.uniform(0.4, 0.7))


def draw(path: Path, pen: Pen, scale: float) -> NDArray[np.uint8]:
    """The ink's cover of the page, 0 to 255, at `scale` pixels to a small letter's height."""
    # Lines come in whole widths, so draw at the size that makes this pen's width whole.
    thickness = int(pen.width) + 1
    zoom = (thickness + 1) / pen.width
    points = np.column_stack([path.points.real, -path.points.imag]) * scale
    points = (points - points.min(axis=0) + MARGIN) * zoom
    width, height = (points.max(axis=0) + MARGIN * zoom).astype(int)
    cover = np.zeros((height, width), np.uint8)
    fixed = (points * 2**_FRACTION_BITS).astype(np.int32)
    steps = np.digitize(path.pressure, _PRESSURE_STEPS)
    starts = np.flatnonzero(np.diff(steps, prepend=-1))
    runs = list(zip(starts, [*starts[1:], len(steps)], strict=True))
    for step in range(1, len(_PRESSURE_STEPS) + 1):
        lines = [fixed[start : end + 1] for start, end in runs if steps[start] == step]
        grey = 255 * (1 - pen.response * (1 - step / len(_PRESSURE_STEPS)))
        cv2.polylines(cover, lines, False, (grey,), thickness, cv2.LINE_8, _FRACTION_BITS)
    softened = cv2.blur(cover, (2, 2))
    return np.asarray(cv2.resize(softened, None, fx=1 / zoom, fy=1 / zoom), np.uint8)


def on_paper(cover: NDArray[np.uint8], pen: Pen, rng: Generator) -> NDArray[np.uint8]:
    """Scans the ink on paper, whose grain shows faintly everywhere and breaks up the ink."""
    grain = rng.random(cover.shape, np.float32)
    ink = cover * (pen.darkness / 255 * (1 - 0.3 * pen.response * grain))
    return np.asarray((rng.uniform(236, 254) - 3 * grain) * (1 - ink), np.uint8)
