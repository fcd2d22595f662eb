"""From a file to its ink, and the facts that the gate needs."""

import struct
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from inkgate.signature.decoding import decode
from inkgate.signature.ink import Ink
from inkgate.vocabulary import Rectangle


@dataclass(frozen=True)
class Scan:
    ink: Ink | None
    contrast: float

    def to_bytes(self) -> bytes:
        return struct.pack(">d", self.contrast) + (self.ink.to_bytes() if self.ink else b"")

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        return cls(
            Ink.from_bytes(packed[8:]) if packed[8:] else None, *struct.unpack_from(">d", packed)
        )


def read_scan(file: bytes, field: Rectangle | None = None) -> Scan:
    page = decode(file)
    shrink = 1 / -(-max(page.shape) // 720)
    grey = cv2.resize(page, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    paper = max(1.0, float(np.median(grey[::4, ::4])))
    darkness = cv2.convertScaleAbs(cv2.subtract(np.full_like(grey, paper), grey), alpha=255 / paper)
    level = cv2.threshold(darkness, 0, 1, cv2.THRESH_OTSU)[0]
    if darkness.max() < 30:
        return Scan(None, 0.0)
    count, labels = cv2.connectedComponents((darkness > 0.6 * level).view(np.uint8))
    strong = darkness > level
    darkness *= (np.bincount(labels[strong], minlength=count) >= 4)[labels]
    x, y, width, height = cv2.boundingRect(darkness)
    if not width:
        return Scan(None, 0.0)
    full = float(np.percentile(darkness[darkness > 0], 95))
    crop = cv2.convertScaleAbs(darkness[y : y + height, x : x + width], alpha=255 / full)
    return Scan(Ink(np.asarray(crop, np.uint8)), full / 255)
