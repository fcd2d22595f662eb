"""Whether stored references are signatures at all. Engine 1 took stamps and whole cheques."""

from collections.abc import Sequence
from functools import reduce
from statistics import median

import cv2
import numpy as np

from inkgate.signature.cleaning.marks import Cluster, Marks
from inkgate.signature.cleaning.pen_finder import find_pen
from inkgate.signature.cleaning.strokes import STRICT, pen_strokes
from inkgate.signature.cleaning.view import View
from inkgate.signature.ink import Ink
from inkgate.signature.samples.repeats import with_print
from inkgate.signature.tuning import (
    DOT,
    MANY_MARKS,
    MAX_PRINTED,
    MAX_SCATTER,
    ROOM_IN_A_ROW,
    ROOM_IN_ROWS,
    ROW,
    WORD_GAP,
)


def are_unfit(references: Sequence[Ink]) -> bool:
    return (
        any(_is_rows_of_words(ink) for ink in references)
        or median(map(_scatter, references)) > MAX_SCATTER
        or median(map(_printed_share, references)) > MAX_PRINTED
        or bool(with_print(references))
    )


def _is_rows_of_words(ink: Ink) -> bool:
    if not (marks := Marks.of(ink.darkness > 0)):
        return False
    longest = max(max(mark.extents) for mark in marks.each)
    major = [mark for mark in marks.each if max(mark.extents) >= DOT * longest]
    usual = np.average([max(mark.extents) for mark in major], weights=[mark.ink for mark in major])
    whole = reduce(Cluster.joined, major).extents
    most = ROOM_IN_A_ROW if min(whole) < ROW * usual else ROOM_IN_ROWS
    return bool(len(major) > MANY_MARKS and max(whole) * min(whole) > most * usual**2)


def _scatter(ink: Ink) -> float:
    """Returns the area of the ink over that of its words, which is high for a shrunken page."""
    words = cv2.dilate((ink.darkness > 0).view(np.uint8), np.ones((WORD_GAP, WORD_GAP), np.uint8))
    outlines = cv2.findContours(words, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    whole, *each = (cv2.contourArea(cv2.convexHull(o)) for o in (np.vstack(outlines), *outlines))
    return whole / max(1, sum(each))


def _printed_share(ink: Ink) -> float:
    view = View.of(~np.pad(ink.darkness, 24))
    inked = view.darkness > 64
    pen = pen_strokes(np.maximum(find_pen(view.darkness).pen, 1) * inked, STRICT)
    return 1 - float(pen[inked].mean()) if inked.any() else 0
