"""Lifted writing as Ink: cropped, at a working size, with the pen's darkness taken out."""

import math

import cv2

from inkgate.signature.arrays import Grey, as_grey
from inkgate.signature.cleaning.lifting import Writing
from inkgate.signature.images import tight
from inkgate.signature.ink import Ink

INK_PIXELS = 60_000  # more detail than this did not lower the error rates
MAX_INK_SIDE = 512


def finish(writing: Writing) -> Ink:
    darkness = cv2.convertScaleAbs(writing.darkness, alpha=255 / writing.pen)
    return Ink(tight(_at_working_size(as_grey(darkness))))


def _at_working_size(darkness: Grey) -> Grey:
    height, width = darkness.shape
    scale = min(math.sqrt(INK_PIXELS / darkness.size), MAX_INK_SIDE / max(height, width))
    if scale >= 1:
        return darkness
    # Linear sampling is several times faster, and misses no pixel down to half size.
    method = cv2.INTER_LINEAR if scale > 0.5 else cv2.INTER_AREA
    size = math.ceil(width * scale), math.ceil(height * scale)
    return as_grey(cv2.resize(darkness, size, interpolation=method))
