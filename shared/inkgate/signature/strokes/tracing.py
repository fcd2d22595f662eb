"""A signature at a standard size, and evenly spread points along its strokes."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import NEIGHBOURS, Grey, Integers, as_grey, ranks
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
_USUAL_STEP, _FINE_STEP = 9.0, 3.0  # pixels between points
_REACH = 3  # pixels round a point
_WINDOW = np.arange(-_REACH, _REACH + 1)
_BELL = np.outer(*[cv2.getGaussianKernel(len(_WINDOW), 1.5, cv2.CV_32F)] * 2).ravel()


class Line(NamedTuple):
    """The middle of the strokes, as short straight pieces."""

    points: Points
    normals: Points  # of unit length, across the stroke
    reach: float  # pixels: how far each piece runs on from its point


@dataclass(frozen=True, eq=False)
class Tracing:
    image: NDArray[np.uint8]
    scale: float  # from the ink's pixels to the image's
    points: Points  # always POINTS of them, in the image; a few may repeat
    centre: complex  # of the points
    line: Line  # through the points
    clear: NDArray[np.bool_]  # a lone stroke passes here, not a crossing or a sharp turn
    pressure: NDArray[np.uint8]  # each point's rank by weight of ink, and by sharpness of edge

    @property
    def ink_pixels(self) -> Points:
        return np.asarray((self.points - complex(BORDER, BORDER)) / self.scale, np.complex64)

    def fine_line(self) -> Line:
        """A point every few pixels, each put on its stroke's middle to a fraction of a pixel."""
        points = _middles(*_crests(self.image), _FINE_STEP)
        normals = _normals(_around(self.image, points)[0])
        across = darkness_at(self.image, points[:, None] + normals[:, None] * _WINDOW)
        peak = (across - 0.6 * across[:, _REACH, None]).clip(0, 255) + 1e-3
        middles = points + normals * (peak @ _WINDOW / peak.sum(axis=1))
        return Line(middles.astype(np.complex64), normals, reach=0.8 * _FINE_STEP)


def trace(ink: Ink) -> Tracing:
    image, scale = _standardise(ink)
    points = _spread_points(image)
    agreement, pressing = _around(image, points)
    return Tracing(
        image,
        scale,
        points,
        centre=complex(points.sum()) / POINTS,
        line=Line(points, _normals(agreement), reach=_USUAL_STEP * 2 / 3),
        clear=np.abs(agreement) > _CLEAR * pressing[:, 1],
        # Ranks say where the pen pressed harder, and nothing of how dark or wide it writes.
        pressure=ranks(pressing).astype(np.uint8),
    )


def darkness_at(image: Grey, points: Points) -> Grey:
    """Samples the image by bilinear interpolation. Past its edge there is only paper."""
    places = np.ascontiguousarray(points, np.complex64).view(np.float32).reshape(1, -1, 2)
    return as_grey(cv2.remap(image, places, None, cv2.INTER_LINEAR)).reshape(points.shape)


def _normals(agreement: Points) -> Points:
    return np.asarray(np.exp(0.5j * np.angle(agreement)))


def _around(image: Grey, points: Points) -> tuple[Points, NDArray[np.float64]]:
    """For each point: how its edges agree, and its weight of ink and sharpness of edge.

    The first and last come from the structure tensor, in a Gaussian window. They are summed in
    double precision, so that rounding does not decide their ranks.
    """
    width = image.shape[1]
    centres = (np.rint(points.imag) * width + np.rint(points.real)).astype(np.intp)
    windows = centres[:, None] + (_WINDOW[:, None] * width + _WINDOW).ravel()
    slopes = cv2.spatialGradient(image)  # Sobel's
    ink, dx, dy = (each.take(windows).astype(float) for each in (image, *slopes))
    weight, xx, xy, yy = (each @ _BELL for each in (ink, dx * dx, dx * dy, dy * dy))
    # This doubles each slope's angle, so that a stroke's two edges agree.
    return (xx - yy + 2j * xy).astype(np.complex64), np.column_stack([weight, xx + yy])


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
    x, y = _crests(image)
    step = max(2.0, _USUAL_STEP * (len(_middles(x, y, _USUAL_STEP)) / POINTS) ** 0.9)
    while len(middles := _middles(x, y, step)) > POINTS:
        step *= 1.02 * (len(middles) / POINTS) ** 0.5
    return middles[np.arange(POINTS) * len(middles) // POINTS]


def _crests(image: Grey) -> tuple[Integers, Integers]:
    """The columns and rows of the pixels that are nearly as dark as any neighbour."""
    level = cv2.convertScaleAbs(cv2.dilate(image, NEIGHBOURS), alpha=0.85)
    y, x = np.divmod(np.flatnonzero((image > level) & (image > _FAINTEST)), image.shape[1])
    return x, y


def _middles(x: Integers, y: Integers, step: float) -> Points:
    """The mean of the pixels in each cell that a stroke crosses, and does not just graze."""
    columns, rows = (x / step).astype(np.intp), (y / step).astype(np.intp)
    cells = rows * (columns.max() + 1) + columns
    counts = np.bincount(cells)
    crossed = np.flatnonzero(counts > min(step / 2, counts.max() - 1))
    across, down = (np.bincount(cells, axis)[crossed] / counts[crossed] for axis in (x, y))
    return (across + 1j * down).astype(np.complex64)
