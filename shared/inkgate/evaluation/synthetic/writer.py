"""A synthetic writer, and the forger who imitates them."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inkgate.evaluation.synthetic.hand import Path, perform, vary
from inkgate.evaluation.synthetic.pen import Pen, draw, on_paper
from inkgate.evaluation.synthetic.plan import invent_plan

_HABITS, _SIGNATURE, _IMITATION = range(3)  # separate streams of random numbers
FORGERS_ERROR = 4.0  # as a multiple of a usual writer's own variation
SWAY, SWAY_WAVELENGTHS = 0.014, (16, 12, 9, 7)  # of each wavelength; in heights of a small letter


class Writer:
    """A synthetic writer. The same seed and `n` give the same page, as if scanned at 300 dpi."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        rng = self._random(_HABITS, 0)
        self._plan = invent_plan(rng)
        self._fluency = rng.uniform(0.4, 0.9)
        self._variation = rng.uniform(0.65, 0.8)
        self._pen = Pen.pick(rng)
        self._scale = min(34.0, rng.uniform(460, 580) / np.ptp(self._plan.targets.real))

    def sign(self, n: int) -> NDArray[np.uint8]:
        rng = self._random(_SIGNATURE, n)
        path = perform(vary(self._plan, rng, self._variation), rng, self._fluency)
        return self._page(_swayed(path, rng), self._pen, rng)

    def imitation(self, n: int) -> NDArray[np.uint8]:
        """Draws a forgery: the right shapes, less exact, slower and more even, with another pen."""
        rng = self._random(_IMITATION, n)
        plan = vary(self._plan, rng, FORGERS_ERROR)
        plan = replace(plan, force=np.sign(plan.force) * rng.uniform(0.7, 1, len(plan.force)))
        path = perform(plan, rng, self._fluency * rng.uniform(0.2, 0.8), tremor=0.04)
        return self._page(path, Pen.pick(rng), rng)

    def _random(self, stream: int, n: int) -> Generator:
        return np.random.default_rng([self._seed, stream, n])

    def _page(self, path: Path, pen: Pen, rng: Generator) -> NDArray[np.uint8]:
        return on_paper(draw(path, pen, self._scale * rng.uniform(0.94, 1.06)), pen, rng)


def _swayed(path: Path, rng: Generator) -> Path:
    """Bends the whole by slow waves. A hand that repeated its line exactly would look traced."""
    points = path.points
    for wavelength in SWAY_WAVELENGTHS:
        wave, way = np.exp(2j * np.pi * rng.random(2))
        phase = 2 * np.pi * ((path.points * wave).real / wavelength + rng.random())
        points = points + SWAY * wavelength * way * np.sin(phase)
    return replace(path, points=points)


def as_png(image: NDArray[np.uint8]) -> bytes:
    return cv2.imencode(".png", image)[1].tobytes()
