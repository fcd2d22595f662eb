"""The engine's array types."""

from typing import cast

import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Pixels = NDArray[np.uint8]  # grey, or with red, green and blue along a third axis
Flags = NDArray[np.bool_]
Integers = NDArray[np.intp]
Floats = NDArray[np.float32]

NEIGHBOURS = np.ones((3, 3), np.uint8)


def as_grey(image: MatLike) -> Grey:
    """Types an image as bytes, since OpenCV's annotations forget that bytes in give bytes out."""
    return cast(Grey, image)


def ranks(values: NDArray[np.floating]) -> Integers:
    """Each value's rank along the first axis, from 0. Equal values keep their order."""
    # NumPy's default sort has different code for each kind of processor, and ties go differently.
    return values.argsort(axis=0, kind="stable").argsort(axis=0, kind="stable")
