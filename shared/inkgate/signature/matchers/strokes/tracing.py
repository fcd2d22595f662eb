"""A signature at a standard size, and evenly spread points along its strokes."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import NEIGHBOURS, Floats, Grey
from inkgate.signature.compiled import Row, Table, compiled, helper
from inkgate.signature.ink import Ink

Points = NDArray[np.complex64]  # x + iy, so that turning and scaling are one product

# On the tuning writers, larger sizes and more points measured no better than these.
SIZE = 70  # pixels to the ink's spread: a usual signature comes out about 400 wide
POINTS = 128
LONGEST = 900  # pixels, or a hairline would be enlarged without bound
BORDER = 12  # pixels of paper all round, so that what lies past the edge is blank too

_LIFT = np.asarray(255 * np.linspace(0, 1, 256) ** 0.7, np.uint8)  # light strokes count for more
_FAINTEST = 38  # 15% of the darkest ink: a fainter crest is not a stroke
_CLEAR = 0.7  # the share of nearby edges that run one way beside a lone stroke
_USUAL_STEP = 9.0  # pixels between points
_REACH = 3  # pixels round a point
_BELL = np.asarray(cv2.getGaussianKernel(2 * _REACH + 1, 1.5, cv2.CV_32F)).ravel()


@dataclass(frozen=True, eq=False)
class Tracing:
    image: NDArray[np.uint8]
    scale: float  # from the ink's pixels to the image's
    points: Points  # always POINTS of them, in the image; a few may repeat
    centre: complex  # of the points
    normals: Points  # of unit length, across the stroke
    clear: NDArray[np.bool_]  # a lone stroke passes here, not a crossing or a sharp turn
    pressure: NDArray[np.uint8]  # each point's rank by weight of ink, and by sharpness of edge

    @property
    def ink_pixels(self) -> Points:
        return np.asarray((self.points - complex(BORDER, BORDER)) / self.scale, np.complex64)


def trace(ink: Ink) -> Tracing:
    image, scale = _standardise(ink)
    points = _spread_points(image)
    agreement, pressing = _around(image, points)
    return Tracing(
        image,
        scale,
        points,
        centre=complex(points.sum()) / POINTS,
        normals=np.exp(0.5j * np.angle(agreement)),
        clear=np.abs(agreement) > _CLEAR * pressing[:, 1],
        # Ranks say where the pen pressed harder, and nothing of how dark or wide it writes.
        pressure=pressing.argsort(0).argsort(0).astype(np.uint8),
    )


@helper
def slope_at(image: Grey, y: int, x: int) -> tuple[int, int]:
    """Sobel's gradient, across and down."""
    falling = np.intp(image[y + 1, x + 1]) - np.intp(image[y - 1, x - 1])
    rising = np.intp(image[y - 1, x + 1]) - np.intp(image[y + 1, x - 1])
    across = np.intp(image[y, x + 1]) - np.intp(image[y, x - 1])
    down = np.intp(image[y + 1, x]) - np.intp(image[y - 1, x])
    return int(falling + rising + 2 * across), int(falling - rising + 2 * down)


@compiled
def _around(image: Table[np.uint8], points: Row[np.complex64]) -> tuple[Points, Floats]:
    """For each point: how its edges agree, and its weight of ink and sharpness of edge."""
    agreement, pressing = (
        np.zeros(len(points), np.complex64),
        np.zeros((len(points), 2), np.float32),
    )
    for index in range(len(points)):
        top, left = round(points[index].imag) - _REACH, round(points[index].real) - _REACH
        for row in range(len(_BELL)):
            for column in range(len(_BELL)):
                y, x, share = top + row, left + column, _BELL[row] * _BELL[column]
                dx, dy = slope_at(image, y, x)
                # Squaring a slope doubles its angle, so that a stroke's two edges agree.
                agreement[index] += complex(share * (dx * dx - dy * dy), share * 2 * dx * dy)
                pressing[index, 0] += share * image[y, x]
                pressing[index, 1] += share * (dx * dx + dy * dy)
    return agreement, pressing


def _standardise(ink: Ink) -> tuple[NDArray[np.uint8], float]:
    darkness = cv2.LUT(ink.darkness, _LIFT)
    moments = cv2.moments(darkness)
    xx, xy, yy = (moments[name] / moments["m00"] for name in ("mu20", "mu11", "mu02"))
    # Between the ink's length and its area, so that long and round signatures both come out well.
    spread = ((xx + 1) * (yy + 1) - xy * xy) ** (1 / 8) * (xx + yy + 2) ** (1 / 4)
    scale = min(SIZE / spread, LONGEST / max(darkness.shape))
    size = [max(1, round(side * scale)) for side in darkness.shape[::-1]]
    # Averaging is slow, and needed only where sampling would skip pixels.
    method = cv2.INTER_AREA if scale < 0.6 else cv2.INTER_LINEAR
    sized = cv2.resize(darkness, size, interpolation=method)
    padded = cv2.copyMakeBorder(sized, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_CONSTANT)
    image = cv2.GaussianBlur(padded, (5, 5), 0)
    return np.asarray(cv2.convertScaleAbs(image, alpha=255 / max(1, int(image.max())))), scale


def _spread_points(image: NDArray[np.uint8]) -> Points:
    """The middle of the strokes' crests in each cell of a grid that gives about POINTS."""
    level = cv2.convertScaleAbs(cv2.dilate(image, NEIGHBOURS), alpha=0.85)
    y, x = np.divmod(np.flatnonzero((image > level) & (image > _FAINTEST)), image.shape[1])
    step = max(2.0, _USUAL_STEP * (len(_middles(x, y, _USUAL_STEP)) / POINTS) ** 0.9)
    while len(middles := _middles(x, y, step)) > POINTS:
        step *= 1.02 * (len(middles) / POINTS) ** 0.5
    return middles[np.arange(POINTS) * len(middles) // POINTS]


@compiled
def _middles(x: Row[np.intp], y: Row[np.intp], step: float) -> Points:
    """Of the pixels in each cell that a stroke crosses, and does not just graze."""
    across = int(max(x) / step) + 1
    sums = np.zeros(((int(max(y) / step) + 1) * across, 3), np.intp)
    fullest = 0
    for index in range(len(x)):
        cell = int(y[index] / step) * across + int(x[index] / step)
        sums[cell, 0] += 1
        sums[cell, 1] += x[index]
        sums[cell, 2] += y[index]
        fullest = max(fullest, sums[cell, 0])
    middles, found = np.empty(len(sums), np.complex64), 0
    for cell in range(len(sums)):
        count = sums[cell, 0]
        if count > min(step / 2, fullest - 1):
            middles[found] = complex(sums[cell, 1] / count, sums[cell, 2] / count)
            found += 1
    return middles[:found]
