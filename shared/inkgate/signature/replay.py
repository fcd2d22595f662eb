"""Tells a copy of an image from the same hand signing again."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkgate.signature.ink import Ink


def fingerprint(ink: Ink) -> bytes:
    small = cv2.resize(ink.darkness.astype(np.float32), (40, 24), interpolation=cv2.INTER_AREA)
    return bytes((small * (255 / small.max())).astype(np.uint8).tobytes())


def is_copy(mark: bytes, others: Sequence[bytes]) -> bool:
    rows = np.frombuffer(b"".join([mark, *others]), np.uint8).reshape(-1, len(mark)) + 0.0
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return bool((rows[1:] @ rows[0] > 0.95).any())
