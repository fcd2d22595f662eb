"""Pictures of ink for operators."""

import io
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkgate.signature.ink import Ink
from inkgate.signature.pictures.alignment import AlignedProbe
from inkgate.signature.pictures.departures import departures

Picture = NDArray[np.uint8]

# Slate and vermilion differ in lightness as well as hue, for colour-blind readers.
FAMILIAR = (30, 41, 59)
UNFAMILIAR = (240, 68, 16)
HALO = (255, 214, 170)
_HALO_SHARE = 0.02  # of the longer side
_MARGIN_SHARE = 0.04
_SHADES: Picture = np.linspace((255, 255, 255), FAMILIAR, 256).round().astype(np.uint8)


def ink_png(ink: Ink) -> bytes:
    """Draws the ink as a PNG with a palette, which is smaller and quicker than full colour."""
    image, file = Image.fromarray(_with_margin(ink.darkness).astype(np.uint8)), io.BytesIO()
    image.putpalette(_SHADES.tobytes())
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()


def marked_png(probe: AlignedProbe) -> bytes:
    return _png(_marked(probe.ink, probe.departures))


def ink_picture(ink: Ink) -> Picture:
    """Draws the ink in red, green and blue, on white with a margin."""
    return _SHADES[_with_margin(ink.darkness).astype(np.uint8)]


def departures_picture(references: Sequence[Ink], probe: Ink) -> Picture:
    return _marked(probe, departures(references, probe))


def _marked(probe: Ink, points: NDArray[np.float32]) -> Picture:
    """Draws strokes that are unlike any reference in vermilion, with a glow for thin ones."""
    cover = _with_margin(probe.darkness) / 255
    amounts = _with_margin(_spread(points, probe))
    radius = max(1, _HALO_SHARE * max(cover.shape))
    widened = cv2.dilate(amounts, np.ones((round(radius),) * 2, np.uint8))
    paper = _blend(np.full(3, 255), np.array(HALO), cv2.GaussianBlur(widened, (0, 0), radius / 2))
    return _blend(paper, _blend(np.array(FAMILIAR), np.array(UNFAMILIAR), amounts), cover)


def _spread(points: NDArray[np.float32], probe: Ink) -> NDArray[np.float32]:
    """Gives each inked pixel the amount of the points near it."""
    height, width = probe.darkness.shape
    rows = np.clip(np.rint(points[:, 1]).astype(int), 0, height - 1)
    columns = np.clip(np.rint(points[:, 0]).astype(int), 0, width - 1)
    marks = np.zeros((height, width, 2), np.float32)
    marks[rows, columns] = np.column_stack([points[:, 2], np.ones(len(points))])
    near = cv2.GaussianBlur(marks, (0, 0), max(1, _HALO_SHARE * max(height, width) / 2))
    amounts = near[..., 0] / np.maximum(near[..., 1], 1e-6)
    return np.asarray(amounts * (probe.darkness > 0), np.float32)


def _with_margin(image: NDArray[np.number]) -> NDArray[np.float32]:
    return np.pad(image.astype(np.float32), 2 + round(_MARGIN_SHARE * max(image.shape)))


def _blend(
    under: NDArray[np.number], over: NDArray[np.number], cover: NDArray[np.number]
) -> Picture:
    share = np.asarray(cover, np.float32)[..., None]
    return np.asarray(np.rint(under * (1 - share) + over * share), np.uint8)


def _png(picture: Picture) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
