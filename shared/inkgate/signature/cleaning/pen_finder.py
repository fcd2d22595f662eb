"""A small network says which pixels a pen made. docs/pen-finder.md tells what it was trained on."""

from dataclasses import dataclass
from functools import cache, reduce
from importlib.resources import files
from typing import Any

import cv2
import numpy as np

from inkgate.signature.arrays import Grey, Pixels, as_grey
from inkgate.signature.images import in_colour
from inkgate.signature.sessions import session

STRIDE = 16  # the network halves the image four times
# It was trained on no smaller image, and takes neat writing in a narrow strip for type.
LEAST_HEIGHT, LEAST_WIDTH = 160, 224
BARE, GRAIN = 12, 0.1  # of 255, and of the darkest ink: paler margins are not worth a look


@dataclass(frozen=True, eq=False)
class PenMap:
    """The pen finder's answers for each pixel of the view. A crossing holds both kinds of ink."""

    pen: Grey  # the chance, of 255
    other: Grey  # the chance of any other ink


def find_pen(darkness: Pixels) -> PenMap:
    pen, other = np.zeros((2, *darkness.shape[:2]), np.uint8)
    darkest = reduce(np.maximum, cv2.split(darkness))
    inked = darkest > max(BARE, int(GRAIN * darkest.max()))
    left, top, across, down = cv2.boundingRect(inked.view(np.uint8))
    if across:
        marked = np.s_[max(0, top - 8) : top + down + 8, max(0, left - 8) : left + across + 8]
        pen[marked], other[marked] = _chances(darkness[marked])
    return PenMap(pen, other)


def _chances(darkness: Pixels) -> Pixels:
    height, width = darkness.shape[:2]
    sides = max(LEAST_HEIGHT, height), max(LEAST_WIDTH, width)
    top, left = (sides[0] - height) // 2, (sides[1] - width) // 2
    down, across = (side + -side % STRIDE for side in sides)
    margins = top, down - top - height, left, across - left - width
    padded = in_colour(as_grey(cv2.copyMakeBorder(darkness, *margins, cv2.BORDER_CONSTANT)))
    # Each block of four pixels comes as two answers, of two rows, of two bytes.
    blocks = load_network().run(None, {"darkness": padded[None]})[0].view(np.uint16)
    rows = blocks.reshape(down // 2, across // 2, 2, 2).transpose(2, 0, 3, 1)
    chances = np.ascontiguousarray(rows).view(np.uint8).reshape(2, down, across)
    return chances[:, top : top + height, left : left + width]


@cache
def load_network() -> Any:
    return session((files(__package__) / "pen_finder.onnx").read_bytes())
