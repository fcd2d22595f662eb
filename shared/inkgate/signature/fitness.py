"""Whether stored references are signatures at all. Engine 1 took stamps and whole cheques."""

from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np

from inkgate.signature.cleaning.grouping import is_too_much_writing
from inkgate.signature.cleaning.pen_finder import find_pen
from inkgate.signature.cleaning.strokes import find_strokes
from inkgate.signature.cleaning.view import View
from inkgate.signature.ink import Ink
from inkgate.signature.repeats import with_print

MAX_SCATTER, WORD_GAP = 3, 7
MAX_PRINTED = 0.35  # of the usual reference's ink. Real signatures stay far below it


def are_unfit(references: Sequence[Ink]) -> bool:
    return (
        any(is_too_much_writing(ink) for ink in references)
        or median(map(_scatter, references)) > MAX_SCATTER
        or median(map(_printed_share, references)) > MAX_PRINTED
        or bool(with_print(references))
    )


def _scatter(ink: Ink) -> float:
    """The room that it takes over the room that its words take: high for a shrunken page."""
    words = cv2.dilate((ink.darkness > 0).view(np.uint8), np.ones((WORD_GAP, WORD_GAP), np.uint8))
    outlines = cv2.findContours(words, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    whole, *each = (cv2.contourArea(cv2.convexHull(o)) for o in (np.vstack(outlines), *outlines))
    return whole / max(1, sum(each))


def _printed_share(ink: Ink) -> float:
    view = View.of(~np.pad(ink.darkness, 24))
    darkness, pen = view.darkness, find_strokes(view, find_pen(view.darkness)).pen
    inked = darkness > 64
    return 1 - float(pen[inked].mean()) if inked.any() else 0
