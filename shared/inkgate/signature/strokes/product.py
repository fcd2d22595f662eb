"""Distances between rows of bytes, by ONNX Runtime's 8-bit product of matrices.

It is five times as fast as NumPy's product of floats, which would add a tenth to a verification.
product.onnxtxt is the graph's source, and `make graphs` compiles it.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.sessions import session


def distance_table(these: NDArray[np.uint8], those: NDArray[np.uint8]) -> Floats:
    """The squared distance from each row of these to each row of those.

    It is |a|² + |b|² - 2 a·b, which is exact on any processor if no element is over 127.
    """
    table = _product("table", these, those)
    table += _squares(these)[:, None]
    return table


def least_distances(these: NDArray[np.uint8], groups: Sequence[NDArray[np.uint8]]) -> Floats:
    """For each group, and each row of these, the least in their `distance_table`."""
    return np.array([_product("least", these, those) for those in groups]) + _squares(these)


def _product(output: str, these: NDArray[np.uint8], those: NDArray[np.uint8]) -> Floats:
    inputs = {"a": these, "b": cv2.transpose(those).view(np.int8), "start": _squares(those)}
    return np.asarray(_session().run([output], inputs)[0])


def _squares(rows: NDArray[np.uint8]) -> Floats:
    elements = rows.astype(np.float32)
    return np.asarray(np.vecdot(elements, elements))


@cache
def _session() -> Any:
    return session(files(__package__).joinpath("product.onnx").read_bytes())
