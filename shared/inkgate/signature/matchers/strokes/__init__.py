"""The stroke matcher: local shapes along the pen's path, each sought in the references."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.ink import Ink
from inkgate.signature.matchers.interface import Model

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Strokes:
    pixels: Floats
    shapes: Floats

    def turned(self) -> "Strokes":
        cells = self.shapes[:, :256].reshape(-1, 2, 16, 8)[:, :, ::-1]
        cells = np.roll(cells, 4, axis=3).reshape(-1, 256)
        return Strokes(self.pixels, np.hstack([cells, -self.shapes[:, 256:]]))


def _describe(ink: Ink) -> Strokes:
    m = cv2.moments(ink.darkness)
    xx, yy, xy = m["mu20"] / m["m00"] + 1, m["mu02"] / m["m00"] + 1, m["mu11"] / m["m00"]
    scale = 70 / ((xx * yy - xy * xy) ** 0.125 * (xx + yy) ** 0.25)
    scale = min(scale, 900 / max(ink.darkness.shape))
    padded = np.pad(ink.darkness, int(4 / scale) + 1)
    image = cv2.resize(padded, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    image = cv2.GaussianBlur(image.astype(np.float32), (5, 5), 1)
    ridge = (image > 0.2 * image.max()) & (image > 0.8 * cv2.dilate(image, np.ones((3, 3))))
    y, x = np.divmod(np.flatnonzero(ridge), image.shape[1])
    step = max(2, len(x) / 2.3 / 170)
    keep = np.unique(y // step * 4096 + x // step, return_index=True)[1]
    y, x = y[keep], x[keep]
    size, angle = cv2.cartToPolar(cv2.Sobel(image, -1, 1, 0), cv2.Sobel(image, -1, 0, 1))
    at = np.flatnonzero(size > 8)
    turn, vote = angle.ravel()[at] * (4 / np.pi), size.ravel()[at]
    height, width = image.shape[0] // 2 + 1, image.shape[1] // 2 + 1
    cell = (at // image.shape[1] // 2 * width + at % image.shape[1] // 2) * 8
    low = turn.astype(int)
    votes = np.bincount(cell + low % 8, vote * (1 + low - turn), height * width * 8)
    votes += np.bincount(cell + (low + 1) % 8, vote * (turn - low), height * width * 8)
    planes = votes.astype(np.float32).reshape(height, width, 8)
    planes = np.pad(planes, ((16, 16), (16, 16), (0, 0)))
    parts = []
    for side in (4, 10):
        pooled = cv2.blur(cv2.blur(planes, (side, side)), (side, side), anchor=(side // 2 - 1,) * 2)
        grid = np.arange(4) * side - 3 * side // 2 + 16
        cells = pooled[(y // 2)[:, None, None] + grid[:, None], (x // 2)[:, None, None] + grid]
        flat = np.maximum(cells.reshape(len(x), -1), 0)
        parts.append(np.sqrt(flat / (2 * flat.sum(axis=1, keepdims=True) + 1e-6)))
    points = np.column_stack([x, y])
    place = (points - points.mean(axis=0)) / (points.std(axis=0) + 1) * [0.45, 0.22]
    pixels = points / scale - int(4 / scale) - 1
    return Strokes(pixels.astype(np.float32), np.hstack([*parts, place], dtype=np.float32))


def _distance(references: Sequence[Floats], probe: Floats) -> float:
    tables = [
        np.maximum((r * r).sum(1)[:, None] + (probe * probe).sum(1) - 2 * r @ probe.T, 0)
        for r in references
    ]
    forward = np.sqrt(np.min([t.min(0) for t in tables], axis=0).mean())
    backward = np.mean(sorted(np.sqrt(t.min(1).mean()) for t in tables)[:2])
    return float(forward + backward) / 2


class StrokeMatcher:
    def describe(self, ink: Ink) -> Strokes:
        return _describe(ink)

    def enrol(self, references: Sequence[Strokes]) -> Model:
        shapes = [r.shapes for r in references]
        apart = [
            _distance(shapes[:i] + shapes[i + 1 :], s) for i, s in enumerate(shapes) if shapes[1:]
        ]
        return {
            "shapes": np.rint(np.clip(np.vstack(shapes) * 80, -127, 127)).astype(np.int8),
            "ends": np.cumsum([len(s) for s in shapes]),
            "spread": np.array(max(0.2, float(np.mean(apart or [0.5])))),
        }

    def score(self, model: Model, probe: Strokes) -> float:
        references = np.split((model["shapes"] / np.float32(80)), model["ends"][:-1])
        distance = min(_distance(references, p.shapes) for p in (probe, probe.turned()))
        return float(-distance / model["spread"] ** 0.65)
