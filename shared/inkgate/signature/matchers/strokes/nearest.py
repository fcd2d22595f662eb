"""Nearest neighbours among shapes, in whole numbers: one product of bytes gives every distance."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats, as_grey
from inkgate.signature.compiled import Row, Stack, Table, vectorised
from inkgate.signature.matchers.strokes.shapes import LENGTH, STEP, Shapes
from inkgate.signature.matchers.strokes.tracing import POINTS, Points
from inkgate.signature.sessions import session

# The ONNX graph `c = MatMulInteger(a, b)`. NumPy has no fast product of bytes, and this one is six
# times as fast as its product of floats.
PRODUCT = (
    b'\x08\t:>\n\x18\n\x01a\n\x01b\x12\x01c"\rMatMulInteger\x12\x01pZ\t\n\x01a\x12\x04\n\x02\x08\x02'
    b"Z\t\n\x01b\x12\x04\n\x02\x08\x03b\t\n\x01c\x12\x04\n\x02\x08\x06B\x04\n\x00\x10\x14"
)
_UNIT = STEP**2  # of squared distance
_ANYWHERE = 100.0  # no place costs more, which keeps the sums within 32 bits
_FAR = np.iinfo(np.int32).max


@dataclass(frozen=True, eq=False)
class Nearest:
    """Each array has a row for each signature. Distances are squared."""

    partners: NDArray[np.int32]  # for each query, which of that signature's points is nearest
    forward: Floats  # and how far it is
    backward: Floats  # from each of the signature's points to the nearest query


class Search:
    """For some shapes, the queries, among the points of each of several signatures."""

    def __init__(self, queries: Shapes, among: Shapes) -> None:
        among, columns = among.reshape(-1, LENGTH), as_grey(cv2.transpose(queries))
        (products,) = _product().run(None, {"a": among, "b": columns.view(np.int8)})
        self._products = products.reshape(-1, POINTS, len(queries))
        self._lengths = _squared_lengths(queries), _squared_lengths(among).reshape(-1, POINTS)

    def by_shape(self) -> Nearest:
        nowhere = np.zeros(self._products.shape[:2], np.complex64)
        return self.by_place(nowhere[0, :1], nowhere, weight=0)

    def by_place(
        self, queries: Points, among: Points, weight: float = 1, most: float = _ANYWHERE
    ) -> Nearest:
        """Adds the squared distance between places. The queries' may differ for each signature."""
        rows, _, count = self._products.shape
        laid = np.empty((2, rows, count), np.float32)
        laid[0], laid[1] = queries.real, queries.imag
        places, costs = among.reshape(rows, POINTS), (weight / _UNIT, most / _UNIT)
        keys, backward = _search(self._products, *self._lengths, laid, places, *costs)
        forward = keys // POINTS
        return Nearest(keys - forward * POINTS, _in_floats(forward), _in_floats(backward))


def _in_floats(distances: NDArray[np.int32]) -> Floats:
    return np.multiply(distances, np.float32(_UNIT), dtype=np.float32)


@vectorised
def _search(
    products: Stack[np.int32],
    query_lengths: Row[np.int32],
    lengths: Table[np.int32],
    laid: Stack[np.float32],
    places: Table[np.complex64],
    weight: float,
    most: float,
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """A key is a distance and then a point's number, so that one minimum finds both."""
    rows, points, queries = products.shape
    keys, backward = np.full((rows, queries), _FAR, np.int32), np.empty((rows, points), np.int32)
    for row in range(rows):
        for point in range(points):
            length, place, least = lengths[row, point], places[row, point], np.int32(_FAR)
            for query in range(queries):
                distance = np.int32(length + query_lengths[query] - 2 * products[row, point, query])
                if weight:
                    dx, dy = laid[0, row, query] - place.real, laid[1, row, query] - place.imag
                    astray = min(np.float32(weight) * (dx * dx + dy * dy), np.float32(most))
                    distance = np.int32(distance + np.int32(astray))
                keys[row, query] = min(keys[row, query], np.int32(distance * POINTS + point))
                least = min(least, distance)
            backward[row, point] = least
    return keys, backward


@vectorised
def _squared_lengths(shapes: Table[np.uint8]) -> NDArray[np.int32]:
    lengths = np.empty(len(shapes), np.int32)
    for row in range(len(shapes)):
        total = np.int32(0)
        for column in range(LENGTH):
            total = np.int32(total + np.int32(shapes[row, column]) * np.int32(shapes[row, column]))
        lengths[row] = total
    return lengths


@cache
def _product() -> Any:
    return session(PRODUCT)
