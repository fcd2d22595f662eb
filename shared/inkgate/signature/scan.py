"""From a file to its ink, and the facts that the gate needs."""

import math
import struct
from dataclasses import dataclass
from typing import Self

from inkgate.signature.arrays import Grey
from inkgate.signature.cleaning.choosing import the_signature
from inkgate.signature.cleaning.finishing import finish
from inkgate.signature.cleaning.search import Writing, search
from inkgate.signature.cleaning.windows import Window
from inkgate.signature.decoding import decode
from inkgate.signature.ink import Ink
from inkgate.vocabulary import Rectangle

_FACTS = struct.Struct(">5d4?")
EDGE = 0.01  # of the signature's length: ink this near an edge of the page touches it


@dataclass(frozen=True)
class Scan:
    ink: Ink | None
    brightness: float  # of the paper, 0 to 1
    contrast: float = 0  # of the pen against the paper, 0 to 1
    grain: float = 0  # the paper's noise or pattern, on the same scale
    length: float = 0  # the signature's diagonal, in the file's pixels
    fill: float = 0  # that diagonal over the page's
    touches: tuple[bool, ...] = (False,) * 4  # the page's left, top, right and bottom edge

    def to_bytes(self) -> bytes:
        numbers = self.brightness, self.contrast, self.grain, self.length, self.fill
        facts = _FACTS.pack(*numbers, *self.touches)
        return facts + (self.ink.to_bytes() if self.ink else b"")

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        brightness, contrast, grain, length, fill, *touches = _FACTS.unpack_from(packed)
        ink = Ink.from_bytes(packed[_FACTS.size :]) if len(packed) > _FACTS.size else None
        return cls(ink, brightness, contrast, grain, length, fill, tuple(touches))


def read_scan(file: bytes, field: Rectangle | None = None) -> Scan:
    """Raises InvalidCapture, and nothing else, when the file is at fault.

    The field is trusted to lie on the page: protocol/fields.py checks it wherever one comes in.
    """
    page = decode(file)
    if field:
        page = _within(page, field)
    pieces, brightness = search(Window.whole(page))
    if not pieces:
        return Scan(None, brightness)
    signature = the_signature(pieces)
    return Scan(
        ink=finish(signature),
        brightness=brightness,
        contrast=signature.pen / 255,
        grain=signature.floor / 255,
        length=signature.length,
        fill=signature.length / math.hypot(*page.shape),
        touches=_touches(signature, page),
    )


def _within(page: Grey, field: Rectangle) -> Grey:
    left, top, right, bottom = field
    height, width = page.shape
    rows = slice(math.floor(top * height), math.ceil(bottom * height))
    return page[rows, math.floor(left * width) : math.ceil(right * width)]


def _touches(signature: Writing, page: Grey) -> tuple[bool, ...]:
    margins = abs(signature.box - (0, 0, *page.shape[::-1]))
    return tuple((margins <= EDGE * signature.length).tolist())
