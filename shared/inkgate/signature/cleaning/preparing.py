"""Makes any page look like ink on paper."""

import cv2
import numpy as np

from inkgate.signature.arrays import Pixels, as_grey
from inkgate.signature.cleaning.levels import Levels
from inkgate.signature.images import grey_of

DARK_GROUND = 128  # of 255
STANDS_OUT = 50  # of 255, from the median nearby
LONE_DOTS = 0.25  # of the black pixels in a row
_SURVEY_SIDE = 800


def dark_on_light(page: Pixels) -> Pixels:
    """Inverts a page that has light strokes.

    A pad in dark mode, or a microfilm, has light strokes on a dark ground. A slip on a dark desk
    has a dark ground too, but its strokes are still darker than what is round them.
    """
    step = max(page.shape) // _SURVEY_SIDE + 1
    if Levels(page[:: 8 * step, :: 8 * step]).quantile(0.5) > DARK_GROUND:
        return page
    survey = grey_of(np.ascontiguousarray(page[::step, ::step]))
    relief = survey.astype(np.int16) - cv2.medianBlur(survey, 21)
    light, dark = np.count_nonzero(relief > STANDS_OUT), np.count_nonzero(relief < -STANDS_OUT / 2)
    return ~page if light > 3 * dark + 20 else page


def undithered(page: Pixels) -> Pixels:
    """Blurs a dithered page, whose lone black dots stand for greys."""
    rows = grey_of(np.ascontiguousarray(page[::8])).ravel()
    if np.count_nonzero(rows + 1 > 1):  # only black and white wrap round to under 2
        return page
    black = rows == 0
    lone = black[1:-1] & ~(black[:-2] | black[2:])
    dithered = np.count_nonzero(lone) > LONE_DOTS * np.count_nonzero(black)
    return as_grey(cv2.GaussianBlur(page, (7, 7), 1.3)) if dithered else page
