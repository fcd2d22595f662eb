"""The page at the pen finder's scale. Dpi tags are often wrong, so the strokes' width sets it."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from inkgate.signature.arrays import Grey, Pixels, as_grey
from inkgate.signature.cleaning.levels import Levels
from inkgate.signature.images import grey_of, resized

RUN, MAX_RUN = 2.2, 6  # pixels of the view in a row's usual run of ink
MAX_SCALE = 0.7  # shorter runs are dust, or the lines of a pattern
MAX_PIXELS = 2_500_000  # an A4 page at 160 dpi
MIN_DIAGONAL = 260  # pixels: the pen finder needs some context, even with a broad pen
MAX_ENLARGEMENT = 2.5  # of a thumbnail, so that it can be told from a blank
PAPER_QUANTILE = 0.95
_WIDEST_RUN = 41  # pixels: anything wider is a band or a line, not a stroke
_ROWS = 32


@dataclass(frozen=True, eq=False)
class View:
    page: Pixels
    darkness: Pixels  # the pen finder's input
    brightness: float  # of the paper, 0 to 1
    run: float  # the usual one, in pixels of the view

    @property
    def scale(self) -> float:
        return float(self.darkness.shape[1] / self.page.shape[1])

    @classmethod
    def of(cls, page: Pixels) -> Self:
        height, width = page.shape[:2]
        run = _usual_run(page)
        scale = max(
            min(MAX_SCALE, RUN / run), min(MIN_DIAGONAL / math.hypot(height, width), MAX_RUN / run)
        )
        scale = min(scale, MAX_ENLARGEMENT, math.sqrt(MAX_PIXELS / height / width))
        small = resized(page, scale)
        brightness = Levels(grey_of(np.ascontiguousarray(small[::4, ::4]))).quantile(0.9) / 255
        return cls(page, as_input(small), brightness, max(RUN, round(run * scale, 1)))


def as_input(image: Pixels) -> Pixels:
    """Returns the pen finder's input: darkness in each channel, against the brightest paper."""
    darkness = []
    for channel in map(as_grey, cv2.split(image)):
        paper = max(1, Levels(channel[::4, ::4]).quantile(PAPER_QUANTILE))
        darkness.append(cv2.addWeighted(channel, -255 / paper, channel, 0, 255))
    return as_grey(cv2.merge(darkness))


def _usual_run(page: Pixels) -> float:
    """Returns the usual width of the darker marks along rows or columns, whichever is less."""
    step = min(16, max(1, min(page.shape[:2]) // _ROWS))
    # OpenCV picks out columns several times as fast as NumPy.
    columns = cv2.resize(page, None, fx=1 / step, fy=1, interpolation=cv2.INTER_NEAREST)
    both = grey_of(np.ascontiguousarray(page[::step])), cv2.transpose(grey_of(as_grey(columns)))
    return min(_median_run(as_grey(lines)) for lines in both)


def _median_run(lines: Grey) -> float:
    marks = cv2.morphologyEx(lines, cv2.MORPH_BLACKHAT, np.ones((1, _WIDEST_RUN), np.uint8))
    padded = cv2.copyMakeBorder(marks, 0, 0, 1, 1, cv2.BORDER_CONSTANT)
    inked = padded.ravel() > int(0.4 * marks.max())
    starts, ends = np.flatnonzero(inked[1:] != inked[:-1]).reshape(-1, 2).T
    if not starts.size:
        return _WIDEST_RUN
    runs = np.sort(ends - starts)
    # The mean of the middle half, since a median of whole numbers moves in steps.
    return float(runs[runs.size // 4 : runs.size * 3 // 4 + 1].mean())
