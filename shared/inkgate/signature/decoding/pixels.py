"""What every format's samples go through: 8 bits, no transparency, upright and square."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image

from inkgate.signature.arrays import Pixels, as_grey

# Scanners put 10, 12 or 14 bits in 16 without saying so, and floats run to 1 or to 255.
WHITE_LEVELS = (1, *(2**bits - 1 for bits in (8, 10, 12, 14, 16, 31, 32)))
MAX_ASPECT = 4.5  # a fax has 204 by 98 dpi and some scanners 300 by 1200; more is a wrong tag
LIGHT_INK = 160  # of 255: on a transparent ground, lighter ink was meant for a dark screen
HALVED_OVER = 20_000_000  # pixels: A3 at 300 dpi has fewer, and A4 at 600 dpi loses nothing


def eight_bits(samples: np.ndarray, white: float | None = None) -> Pixels:
    if samples.dtype == np.uint8 and white in (None, 255):
        return samples
    black = 0.0
    if samples.dtype.kind == "i" and samples.min() < 0:
        black, white = np.iinfo(samples.dtype).min, np.iinfo(samples.dtype).max
    if white is None:
        brightest = float(np.nanmax(samples))
        # Resampling overshoots, so a level may be passed by a little.
        white = next((level for level in WHITE_LEVELS if brightest <= 1.2 * level), brightest)
    page = np.empty(samples.shape, np.uint8)
    for row, source in zip(page, samples, strict=True):  # by rows, to hold no page of floats
        row[:] = np.clip((source - np.float32(black)) * (255 / (white - black)) + 0.5, 0, 255)
    return page


def as_page(image: Image.Image) -> Pixels:
    mode = "L" if image.mode in ("1", "L", "LA", "La") else "RGB"
    if not image.has_transparency_data:
        return _array(image, mode)
    layers = image if image.mode == f"{mode}A" else image.convert(f"{mode}A")
    alpha = layers.getchannel("A")
    greys = np.array(layers.getchannel(0 if mode == "L" else "G").histogram(alpha))
    light = greys[:LIGHT_INK].sum() < greys.sum() / 1000
    ground = Image.new(mode, image.size, "black" if light else "white")
    ground.paste(layers.getchannel(0) if mode == "L" else layers, mask=alpha)
    return _array(ground, mode)


def _array(image: Image.Image, mode: str) -> Pixels:
    image = image if image.mode == mode else image.convert(mode)
    # Here as well as in `upright`, since handing pixels to NumPy copies them twice.
    return np.asarray(image.reduce(2) if math.prod(image.size) > HALVED_OVER else image)


def upright(page: Pixels, orientation: int | None, resolution: Sequence[float]) -> Pixels:
    """Turns the page upright, and makes its pixels square.

    `orientation` is Exif's tag, and `resolution` is across and down before any turn.
    """
    if math.prod(page.shape[:2]) > HALVED_OVER:
        page = as_grey(cv2.resize(page, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    page = _square_pixels(page, *map(float, resolution))
    if orientation in (5, 6, 7, 8):
        page = as_grey(cv2.transpose(page))
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation or 1)
    return page if flip is None else as_grey(cv2.flip(page, flip))


def _square_pixels(page: Pixels, across: float, down: float) -> Pixels:
    believable = down > 0 and 1 / MAX_ASPECT < across / down < MAX_ASPECT
    if not believable or math.isclose(across, down, rel_tol=0.02):
        return page
    stretch = math.sqrt(across / down)  # shared between the axes, so the pixel count stays
    size = math.ceil(page.shape[1] / stretch), math.ceil(page.shape[0] * stretch)
    return as_grey(cv2.resize(page, size, interpolation=cv2.INTER_LINEAR))
