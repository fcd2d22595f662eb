"""Plain operations on images and masks."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from inkgate.signature.arrays import NEIGHBOURS, Flags, Grey, Pixels, as_grey


def grey_of(image: Pixels) -> Grey:
    return image if image.ndim == 2 else as_grey(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def in_colour(image: Pixels) -> Pixels:
    return image if image.ndim == 3 else as_grey(cv2.cvtColor(image, cv2.COLOR_GRAY2RGB))


def shrunk_to(image: Pixels, pixels: int) -> Pixels:
    area = image.shape[0] * image.shape[1]
    return resized(image, math.sqrt(pixels / area)) if area > pixels else image


def resized(image: Pixels, scale: float) -> Pixels:
    """Scales an image. Halving is fast, and linear sampling misses no pixel down to half size."""
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    while image.shape[1] > 2 * size[0] and image.shape[0] > 2 * size[1]:
        image = as_grey(cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2)))
    return as_grey(cv2.resize(image, size))


def tight(darkness: Grey) -> Grey:
    """Crops away the bare paper all round."""
    left, top, width, height = cv2.boundingRect(darkness)
    return darkness[top : top + height, left : left + width].copy()


def widened(pixels: Flags, by: int = 1) -> Flags:
    if not pixels.any():
        return pixels
    return cv2.dilate(pixels.view(np.uint8), NEIGHBOURS, iterations=by).view(bool)


def enlarged(pixels: Flags, shape: tuple[int, ...]) -> Flags:
    if pixels.all() or not pixels.any():
        return np.full(shape, pixels[0, 0])
    return cv2.resize(pixels.view(np.uint8) * np.uint8(255), shape[::-1]) > 127


def window_round(box: Sequence[int], margin: int, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of an image round a box of left, top, width and height."""
    left, top, width, height = box
    rows = slice(max(0, top - margin), min(shape[0], top + height + margin))
    return rows, slice(max(0, left - margin), min(shape[1], left + width + margin))
