"""The engine's array types."""

from typing import cast

import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Flags = NDArray[np.bool_]
Integers = NDArray[np.intp]
Floats = NDArray[np.float64]


def as_grey(image: MatLike) -> Grey:
    """OpenCV's annotations forget that bytes in give bytes out."""
    return cast(Grey, image)


def runs_of(ordered: Integers) -> tuple[Integers, Integers]:
    """Where each run of consecutive numbers starts, and how long it is."""
    breaks = np.ones(ordered.size + 1, bool)
    breaks[1:-1] = ordered[1:] - ordered[:-1] > 1
    edges = np.flatnonzero(breaks)
    return edges[:-1], edges[1:] - edges[:-1]


def quantile(values: NDArray[np.number], share: float) -> float:
    """The nearest rank. np.quantile's overhead alone would be a third of a capture's time."""
    rank = int(share * values.size)
    ordered = values.astype(np.float32).ravel()  # NumPy has no vector code to sort bytes
    ordered.partition(rank)
    return float(ordered[rank])
