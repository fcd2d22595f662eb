"""Synthetic scans, by the role that they play in a test."""

from functools import cache
from secrets import token_hex

import cv2
import numpy as np

from inkgate.evaluation.synthetic import Writer, as_png

BLANK = as_png(np.full((300, 700), 245, np.uint8))


@cache
def genuine(number, writer=0):
    return as_png(Writer(writer).sign(number))


def stranger(number):
    return genuine(number, writer=1)


@cache
def marker_pen(number):
    """The usual writer, with a pen so broad that the Slant Measure is past the limit."""
    page = cv2.erode(Writer(0).sign(number), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (25, 25)))
    return as_png(page)


def new_name(kind="subject"):
    return f"{kind}-{token_hex(4)}"


def one_above_another(*files):
    """A form with each signature in the middle of its own equal band."""
    form = np.full((700 * len(files), 1000), 245, np.uint8)
    for band, file in enumerate(files):
        page = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_GRAYSCALE)
        height, width = page.shape
        top = 700 * band + (700 - height) // 2
        form[top : top + height, 100 : 100 + width] = np.minimum(
            page * (245 / np.median(page)), 245
        )
    return as_png(form)
