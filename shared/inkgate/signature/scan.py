"""A file's handwriting and the facts that the gate needs, as they cross the broker."""

import math
import struct
import zlib
from dataclasses import dataclass, replace
from typing import Self

import cv2
import msgpack
import numpy as np

from inkgate.signature.arrays import as_grey
from inkgate.signature.cleaning.finishing import finish
from inkgate.signature.cleaning.handwriting import Handwriting
from inkgate.signature.cleaning.lifting import Writing
from inkgate.signature.ink import Ink
from inkgate.vocabulary import Rectangle

_FACTS = struct.Struct(">5d4?")
_NO_INK = bytes(4)  # a shape of nought by nought
EDGE = 0.01  # of the signature's length: ink this near an edge of the field touches it
WHOLE_PAGE = Rectangle(0, 0, 1, 1)


@dataclass(frozen=True)
class Scan:
    ink: Ink | None  # all the handwriting, or on a crowded page its largest legible entry
    brightness: float  # of the paper, 0 to 1
    contrast: float = 0  # of the pen against the paper, 0 to 1
    grain: float = 0  # the paper's noise or pattern, on the same scale
    length: float = 0  # the ink's diagonal, in the file's pixels
    fill: float = 0  # that diagonal over the field's
    touches: tuple[bool, ...] = (False,) * 4  # the field's left, top, right and bottom edge
    hidden: float = 0  # the share of the ink that other ink covers
    picture: bytes | None = None  # a PNG of what was taken away, if anything was
    crowded: bool = False  # the field holds as much writing as a form
    entries: int = 1  # pieces of writing that stand well apart
    place: Rectangle | None = None  # of the ink, on the page
    field: Rectangle = WHOLE_PAGE
    size: tuple[int, int] = (0, 0)  # the field's width and height, in the file's pixels
    packed_handwriting: bytes = b""  # for the references to choose from, unless the scan is plain

    @property
    def plain(self) -> bool:
        """Whether its ink is all in one place, plainly a pen's, and all that there was."""
        return not self.packed_handwriting

    def handwriting(self) -> Handwriting:
        if self.plain:
            return self._ink_as_handwriting()
        images, bits, (left, top, right, bottom), floor = msgpack.unpackb(self.packed_handwriting)
        darkness, chances = (Ink.from_bytes(zlib.decompress(each)).darkness for each in images)
        flags = np.zeros((2, chances.size), bool)
        flags[:, np.flatnonzero(chances > 0)] = np.unpackbits(
            np.frombuffer(bits, np.uint8), count=2 * np.count_nonzero(chances)
        ).reshape(2, -1)
        crossed, near_blot = flags.reshape(2, *chances.shape)
        return Handwriting(darkness, chances, crossed, near_blot, (left, top, right, bottom), floor)

    def _ink_as_handwriting(self) -> Handwriting:
        assert self.ink and self.place
        darkness = as_grey(cv2.convertScaleAbs(self.ink.darkness, alpha=self.contrast))
        chances, nowhere = (darkness > 0) * np.uint8(255), np.zeros(darkness.shape, bool)
        start, stop = np.reshape(self.field, (2, 2))
        corners = (np.reshape(self.place, (2, 2)) - start) / (stop - start) * self.size
        left, top, right, bottom = corners.round().astype(int).ravel().tolist()
        box, floor = (left, top, right, bottom), round(255 * self.grain)
        return Handwriting(darkness, chances, nowhere, nowhere, box, floor)

    def with_handwriting(self, found: Handwriting) -> Self:
        images = [_deflated(Ink(each).to_bytes()) for each in (found.darkness, found.chances)]
        inked = found.chances > 0
        bits = np.packbits([found.crossed[inked], found.near_blot[inked]]).tobytes()
        return replace(
            self, packed_handwriting=msgpack.packb([images, bits, found.box, found.floor])
        )

    def of_writing(self, handwriting: Handwriting, writing: Writing) -> Self:
        """This page's scan, with that writing as its ink."""
        origin, end = np.reshape(handwriting.box, (2, 2))
        corners = np.add(writing.corner, [(0, 0), writing.darkness.shape[::-1]])
        corners = origin + corners * (end - origin) / handwriting.darkness.shape[::-1]
        length = math.dist(*corners)
        margins = np.abs(corners - [(0, 0), self.size]).ravel()
        start, stop = np.reshape(self.field, (2, 2))
        return replace(
            self,
            ink=finish(writing),
            contrast=writing.pen / 255,
            grain=handwriting.floor / 255,
            length=length,
            fill=length / math.hypot(*self.size),
            touches=tuple((margins <= EDGE * length).tolist()),
            hidden=writing.hidden,
            place=Rectangle(
                *(start + corners / self.size * (stop - start)).round(4).ravel().tolist()
            ),
        )

    def to_bytes(self) -> bytes:
        numbers = self.brightness, self.contrast, self.grain, self.length, self.fill
        layout = self.entries, self.place, self.field, self.size, self.packed_handwriting
        rest = msgpack.packb([self.hidden, self.picture, self.crowded, layout])
        ink = self.ink.to_bytes() if self.ink else _NO_INK
        return b"".join([_FACTS.pack(*numbers, *self.touches), ink, rest])

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        """Reads a scan, including one that was queued before an upgrade.

        That may end after its facts or its ink. Engine 3 listed the field's other pieces where
        `crowded` now stands, and had no layout.
        """
        brightness, contrast, grain, length, fill, *touches = _FACTS.unpack_from(packed)
        ink, rest = Ink.split_from(packed[_FACTS.size :] or _NO_INK)
        hidden, picture, crowded, layout = msgpack.unpackb(rest) if rest else (0, None, 0, None)
        facts = brightness, contrast, grain, length, fill, tuple(touches), hidden, picture
        scan = cls(ink if ink.darkness.size else None, *facts, bool(crowded))
        if not isinstance(layout, list):
            return scan
        entries, place, field, (width, height), handwriting = layout
        return replace(
            scan,
            entries=entries,
            place=Rectangle(*place) if place else None,
            field=Rectangle(*field),
            size=(width, height),
            packed_handwriting=handwriting,
        )


def _deflated(image: bytes) -> bytes:
    """Compresses only runs, which is three times as fast. Little else repeats in an image."""
    deflater = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return deflater.compress(image) + deflater.flush()
