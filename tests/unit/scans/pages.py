"""Synthetic pages, and how alike two inks are."""

import io
from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image

from inkgate.evaluation.synthetic import Writer
from inkgate.evaluation.synthetic.hand import Path
from inkgate.evaluation.synthetic.pen import Pen, draw, on_paper
from inkgate.signature.gate.assessment import assess
from inkgate.signature.reading import read_scan

WRITERS = (1, 2, 3)
OVERPRINTED = ["typed_over", "stamp", "cheque", "show_through", "fold"]
TURNED = ["skew", "any_angle", "busy_counter", "desk"]


@cache
def signed(writer=1):
    page = Writer(writer).sign(0)
    page.flags.writeable = False
    return page


def saved(image, kind="BMP", **options):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **options)
    return file.getvalue()


def ink_of(page):
    return read_scan(saved(page)).ink


def defect_of(page):
    return assess(read_scan(saved(page))).defect


def paper(height, width):
    return np.full((height, width), np.median(signed()), np.uint8)


def tight(page):
    left, top, width, height = cv2.boundingRect((page < 0.75 * np.median(page)).view(np.uint8))
    return page[top : top + height, left : left + width]


def resized(page, scale):
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(page, None, fx=scale, fy=scale, interpolation=method)


def penned(*strokes):
    """Each stroke is a row of x + iy in pixels, with y upwards, and is drawn with a ballpoint."""
    rng, pen = np.random.default_rng(0), Pen(3, 0.8, 0.6)
    points = np.concatenate([np.r_[stroke[0], stroke, stroke[-1]] for stroke in strokes])
    pressure = np.concatenate(
        [np.r_[0, 0.5 + 0.5 * np.sin(np.linspace(0.3, 3, len(each))), 0] for each in strokes]
    )
    return on_paper(draw(Path(points, pressure), pen, 1), pen, rng)


def beside(left, right, gap):
    page = paper(max(len(left), len(right)) + 80, left.shape[1] + gap + right.shape[1] + 80)
    for ink, start in ((left, 40), (right, 40 + left.shape[1] + gap)):
        on_this_paper = cv2.convertScaleAbs(ink, alpha=page[0, 0] / np.median(ink))
        page[40 : 40 + len(ink), start : start + ink.shape[1]] = on_this_paper
    return page


def likeness(one, other):
    """Correlation once both are placed by their centre of mass and scaled by their spread."""
    return np.corrcoef(_placed(one.darkness).ravel(), _placed(other.darkness).ravel())[0, 1]


def _placed(darkness):
    moments = cv2.moments(darkness)
    mass = moments["m00"]
    scale = 100 / np.sqrt((moments["mu20"] + moments["mu02"]) / mass)
    x, y = (scale * moments[name] / mass for name in ("m10", "m01"))
    move = np.array([[scale, 0, 300 - x], [0, scale, 200 - y]])
    return cv2.GaussianBlur(cv2.warpAffine(darkness.astype(np.float32), move, (600, 400)), None, 4)


def known_fault(reason):
    """A test that the shipped pen finder fails. It must be unmarked once new weights pass it."""
    return pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)
