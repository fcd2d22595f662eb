"""A model as bytes, for the record and the cache."""

import msgpack
import numpy as np

from inkgate.signature.matchers.interface import Model


def pack(model: Model) -> bytes:
    fields = {name: (a.dtype.str, a.shape, a.tobytes()) for name, a in model.items()}
    return bytes(msgpack.packb(fields))


def unpack(packed: bytes) -> Model:
    """The arrays are read-only."""
    return {
        name: np.frombuffer(body, dtype).reshape(shape)
        for name, (dtype, shape, body) in msgpack.unpackb(packed).items()
    }
