"""Models as bytes, for the record and the cache."""

from collections.abc import Mapping

import msgpack
import numpy as np

from inkgate.signature.matchers.interface import Model


def pack(models: Mapping[str, Model]) -> bytes:
    fields = {
        part: {name: (a.dtype.str, a.shape, a.tobytes()) for name, a in model.items()}
        for part, model in models.items()
    }
    return bytes(msgpack.packb(fields))


def unpack(packed: bytes) -> dict[str, Model]:
    """Returns the models, whose arrays are read-only."""
    return {
        part: {
            name: np.frombuffer(body, dtype).reshape(shape)
            for name, (dtype, shape, body) in model.items()
        }
        for part, model in msgpack.unpackb(packed).items()
    }
