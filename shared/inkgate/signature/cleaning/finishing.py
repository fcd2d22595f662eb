"""A cleaned signature as Ink: level, at a working size, with the pen's darkness taken out."""

import math

import cv2
import numpy as np
from PIL import Image

from inkgate.signature.arrays import Grey, as_grey
from inkgate.signature.cleaning.search import Writing
from inkgate.signature.ink import Ink

INK_PIXELS = 60_000  # more detail than this did not lower the error rates
MAX_INK_SIDE = 512
MIN_SKEW = 2  # degrees; less is not worth the blur of turning


def finish(signature: Writing) -> Ink:
    darkness = as_grey(cv2.convertScaleAbs(signature.darkness, alpha=255 / signature.pen))
    if abs(signature.skew) >= MIN_SKEW:
        darkness = _levelled(darkness, signature.skew)
    return Ink(_tight(_shrunk(darkness)))


def _levelled(darkness: Grey, skew: float) -> Grey:
    # The border keeps a one-pixel sliver from being turned into nothing.
    image = Image.fromarray(np.pad(darkness, 2))
    return _tight(np.asarray(image.rotate(skew, Image.Resampling.BICUBIC, expand=True)))


def _shrunk(darkness: Grey) -> Grey:
    height, width = darkness.shape
    scale = min(math.sqrt(INK_PIXELS / darkness.size), MAX_INK_SIDE / max(height, width))
    if scale >= 1:
        return darkness
    # Linear sampling is several times faster, and misses no pixel down to half size.
    method = cv2.INTER_LINEAR if scale > 0.5 else cv2.INTER_AREA
    size = math.ceil(width * scale), math.ceil(height * scale)
    return as_grey(cv2.resize(darkness, size, interpolation=method))


def _tight(darkness: Grey) -> Grey:
    left, top, width, height = cv2.boundingRect(darkness)
    return darkness[top : top + height, left : left + width].copy()
