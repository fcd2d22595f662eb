"""A small network says which pixels a pen made. docs/pen-finder.md tells what it was trained on."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np

from inkgate.signature.arrays import Grey, Pixels, as_grey

STRIDE = 16  # the network halves the image four times
# It was trained on no smaller image, and takes neat writing in a narrow strip for type.
LEAST_HEIGHT, LEAST_WIDTH = 160, 224
BARE = 12  # of 255: paper that is no darker than this anywhere is not worth a look


@dataclass(frozen=True, eq=False)
class PenMap:
    """For each pixel of the view. Where strokes cross print, it holds both."""

    pen: Grey  # the chance, of 255
    other: Grey  # the chance of any other ink


def find_pen(darkness: Pixels) -> PenMap:
    pen, other = np.zeros((2, *darkness.shape[:2]), np.uint8)
    bare = as_grey(cv2.inRange(darkness, (0,) * 3, (BARE,) * 3))
    left, top, across, down = cv2.boundingRect(~bare)
    if across:
        marked = np.s_[max(0, top - 8) : top + down + 8, max(0, left - 8) : left + across + 8]
        pen[marked], other[marked] = _chances(darkness[marked])
    return PenMap(pen, other)


def _chances(darkness: Pixels) -> tuple[Grey, Grey]:
    height, width, _ = darkness.shape
    sides = max(LEAST_HEIGHT, height), max(LEAST_WIDTH, width)
    padded = np.zeros((1, 3, *(side + -side % STRIDE for side in sides)), np.float32)
    top, left = (sides[0] - height) // 2, (sides[1] - width) // 2
    inside = np.s_[0, :, top : top + height, left : left + width]
    padded[inside] = darkness.transpose(2, 0, 1) / np.float32(255)
    odds = _network().run(None, {"darkness": padded})[0][inside]
    pen, other = (255 / (1 + np.exp(-odds.clip(-20, 20)))).astype(np.uint8)
    return as_grey(pen), as_grey(other)


@cache
def _network() -> Any:
    import onnxruntime  # only ingest needs it, and it takes a tenth of a second to load

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # or one large page's memory would be kept for good
    weights = (files(__package__) / "pen_finder.onnx").read_bytes()
    return onnxruntime.InferenceSession(weights, options)
