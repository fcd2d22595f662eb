"""A signature at a standard size, and evenly spread points along its strokes."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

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
_NEARBY = np.arange(-3, 4)
_BELL = cv2.getGaussianKernel(len(_NEARBY), 1.5, cv2.CV_32F)
_WINDOW = np.outer(_BELL, _BELL).ravel()


@dataclass(frozen=True, eq=False)
class Tracing:
    image: NDArray[np.uint8]
    slopes: tuple[NDArray[np.int16], NDArray[np.int16]]  # the image's gradient, across and down
    scale: float  # from the ink's pixels to the image's
    points: Points  # always POINTS of them, in the image; a few may repeat
    normals: Points  # of unit length, across the stroke
    clear: NDArray[np.bool_]  # a lone stroke passes here, not a crossing or a sharp turn
    pressure: NDArray[np.uint8]  # each point's rank by weight of ink, and by sharpness of edge

    @property
    def ink_pixels(self) -> Points:
        return np.asarray((self.points - complex(BORDER, BORDER)) / self.scale, np.complex64)


def trace(ink: Ink) -> Tracing:
    image, scale = _standardise(ink)
    across, down = (np.asarray(slope, np.int16) for slope in cv2.spatialGradient(image))
    points = _spread_points(image)

    rows = np.rint(points.imag).astype(int)[:, None, None] + _NEARBY[:, None]
    columns = np.rint(points.real).astype(int)[:, None, None] + _NEARBY
    windows = (rows * image.shape[1] + columns).reshape(POINTS, -1)
    dx, dy = across.take(windows).astype(np.float32), down.take(windows).astype(np.float32)
    # Squaring a slope doubles its angle, so that a stroke's two edges agree.
    agreement = np.square(dx + 1j * dy) @ _WINDOW
    sharpness = (dx * dx + dy * dy) @ _WINDOW
    weight = image.take(windows) @ _WINDOW
    return Tracing(
        image,
        (across, down),
        scale,
        points,
        normals=np.exp(0.5j * np.angle(agreement)),
        clear=np.abs(agreement) > _CLEAR * sharpness,
        # Ranks say where the pen pressed harder, and nothing of how dark or wide it writes.
        pressure=np.column_stack([weight, sharpness]).argsort(0).argsort(0).astype(np.uint8),
    )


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
    level = cv2.convertScaleAbs(cv2.dilate(image, np.ones((3, 3), np.uint8)), alpha=0.85)
    y, x = np.divmod(np.flatnonzero((image > level) & (image > _FAINTEST)), image.shape[1])

    def cut(step: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        cells = (y / step).astype(int) * int(image.shape[1] / step + 1) + (x / step).astype(int)
        counts = np.bincount(cells)
        return cells, np.flatnonzero(counts > min(step / 2, counts.max() - 1))

    step = max(2.0, _USUAL_STEP * (len(cut(_USUAL_STEP)[1]) / POINTS) ** 0.9)
    cells, crossed = cut(step)
    while len(crossed) > POINTS:
        step *= 1.02 * (len(crossed) / POINTS) ** 0.5
        cells, crossed = cut(step)
    kept = crossed[np.arange(POINTS) * len(crossed) // POINTS]
    sums = np.bincount(cells, x)[kept] + 1j * np.bincount(cells, y)[kept]
    return np.asarray(sums / np.bincount(cells)[kept], np.complex64)
