"""From a page to the handwriting on it. `clean` is the list of steps, and each has its file."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkgate.signature.arrays import Pixels
from inkgate.signature.cleaning.grouping import find_pieces
from inkgate.signature.cleaning.lifting import Writing, lift
from inkgate.signature.cleaning.pen_finder import find_pen
from inkgate.signature.cleaning.preparing import dark_on_light, undithered
from inkgate.signature.cleaning.strokes import find_strokes
from inkgate.signature.cleaning.view import View

MAX_PIECES = 4  # one more is lifted, to show that there are too many


@dataclass(frozen=True, eq=False)
class Cleaned:
    pieces: Iterator[Writing]  # the largest first. Each is lifted when it is asked for
    view: View


def clean(page: Pixels) -> Cleaned:
    page = undithered(dark_on_light(page))
    view = View.of(page)
    strokes = find_strokes(view, find_pen(view.darkness))
    pieces = find_pieces(strokes.pen.view(np.uint8))[: MAX_PIECES + 1]
    lifted = (lift(view, strokes, piece) for piece in pieces)
    return Cleaned(filter(None, lifted), view)
