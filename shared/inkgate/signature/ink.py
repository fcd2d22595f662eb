"""A signature with the paper taken away: what workers pass on and templates keep."""

import struct
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

_SHAPE = struct.Struct(">HH")


@dataclass(frozen=True, eq=False)
class Ink:
    """A tight crop. Paper is exactly 0; strokes keep their greys, scaled so ink colour is lost."""

    darkness: NDArray[np.uint8]

    def to_bytes(self) -> bytes:
        """The shape, a bit for each pixel, then the greys of the inked ones. A stored format."""
        inked = self.darkness > 0
        shape = _SHAPE.pack(*inked.shape)
        return shape + np.packbits(inked).tobytes() + self.darkness[inked].tobytes()

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        return cls.split_from(packed)[0]

    @classmethod
    def split_from(cls, packed: bytes) -> tuple[Self, bytes]:
        """The ink that these bytes begin with, and whatever follows it."""
        height, width = _SHAPE.unpack_from(packed)
        body = np.frombuffer(packed, np.uint8, offset=_SHAPE.size)
        bits, rest = np.split(body, [(height * width + 7) // 8])
        inked = np.unpackbits(bits, count=height * width).view(bool)
        darkness = np.zeros(inked.size, np.uint8)
        darkness[inked], rest = np.split(rest, [np.count_nonzero(inked)])
        return cls(darkness.reshape(height, width)), rest.tobytes()
