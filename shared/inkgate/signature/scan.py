"""From a file to its ink, and the facts that the gate needs."""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import msgpack

from inkgate.rules.pages import several_signatures
from inkgate.signature.arrays import Pixels
from inkgate.signature.cleaning import MAX_PIECES, clean
from inkgate.signature.cleaning.finishing import finish
from inkgate.signature.cleaning.grouping import is_too_much_writing
from inkgate.signature.cleaning.lifting import Writing
from inkgate.signature.cleaning.picture import picture_of_page, picture_of_writing
from inkgate.signature.cleaning.view import View
from inkgate.signature.decoding import Page, limits, pages_of
from inkgate.signature.ink import Ink
from inkgate.signature.measures import could_be_a_signature
from inkgate.vocabulary import InvalidCapture, Reason, Rectangle

_FACTS = struct.Struct(">5d4?")
_NO_INK = bytes(4)  # a shape of nought by nought
EDGE = 0.01  # of the signature's length: ink this near an edge of the page touches it
# A second signature has at least these shares of the first one's length and contrast.
RIVAL_LENGTH, RIVAL_CONTRAST = 0.3, 0.3
LONG_SIGNATURE = 600  # pixels
ROOM_FOR_A_DATE = 1.35  # writing in a named field may be this much longer than a signature
MIN_RIVAL_LENGTH = 75  # pixels; smaller pieces are the crumbs of a faint signature


@dataclass(frozen=True)
class Scan:
    ink: Ink | None
    brightness: float  # of the paper, 0 to 1
    contrast: float = 0  # of the pen against the paper, 0 to 1
    grain: float = 0  # the paper's noise or pattern, on the same scale
    length: float = 0  # the signature's diagonal, in the file's pixels
    fill: float = 0  # that diagonal over the page's
    touches: tuple[bool, ...] = (False,) * 4  # the page's left, top, right and bottom edge
    hidden: float = 0  # the share of the signature that other ink covers
    picture: bytes | None = None  # a PNG of what was taken away, if anything was
    rivals: tuple["Scan", ...] = ()  # the other pieces of handwriting in a named field
    in_field: bool = False

    def to_bytes(self) -> bytes:
        numbers = self.brightness, self.contrast, self.grain, self.length, self.fill
        rivals = [each.to_bytes() for each in self.rivals]
        rest = msgpack.packb([self.hidden, self.picture, rivals, self.in_field])
        ink = self.ink.to_bytes() if self.ink else _NO_INK
        return b"".join([_FACTS.pack(*numbers, *self.touches), ink, rest])

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        """One that was queued before an upgrade may end after its facts, or after its ink."""
        brightness, contrast, grain, length, fill, *touches = _FACTS.unpack_from(packed)
        ink, rest = Ink.split_from(packed[_FACTS.size :] or _NO_INK)
        hidden, picture, rivals, in_field = msgpack.unpackb(rest) if rest else (0, None, (), False)
        facts = brightness, contrast, grain, length, fill, tuple(touches), hidden, picture
        others = tuple(map(cls.from_bytes, rivals))
        return cls(ink if ink.darkness.size else None, *facts, others, in_field)


def read_scan(file: bytes, field: Rectangle | None = None, page: int | None = None) -> Scan:
    """Raises InvalidCapture, and nothing else, when the file is at fault. Pages count from 1.

    The field is trusted to lie on the page: protocol/fields.py checks it wherever one comes in.
    """
    pixels = _chosen(pages_of(file), page)
    cleaned = clean(_within(pixels, field) if field else pixels)
    found: list[tuple[Scan, Writing]] = []
    most, room = (MAX_PIECES, ROOM_FOR_A_DATE) if field else (1, 1)
    for writing in cleaned.pieces:
        ink = finish(writing)
        scan = _scan_of(ink, writing, cleaned.view)
        if not found or (_is_rival(scan, found[0][0]) and could_be_a_signature(ink)):
            found.append((scan, writing))
            if len(found) > most or is_too_much_writing(
                ink, scan.length * cleaned.view.scale / room
            ):
                raise several_signatures(in_field=field is not None)
    if not found:
        return Scan(None, cleaned.view.brightness, picture=picture_of_page(cleaned.view))
    largest, *rivals = (replace(scan, picture=picture_of_writing(each)) for scan, each in found)
    return replace(largest, rivals=tuple(rivals), in_field=field is not None)


def _chosen(pages: Sequence[Page], number: int | None) -> Pixels:
    if number is not None:
        if not 1 <= number <= len(pages):
            detail = f"The file has no page {number}: its last is page {len(pages)}."
            raise InvalidCapture(Reason.UNREADABLE, detail)
        return pages[number - 1]()
    if len(pages) == 1:
        return pages[0]()
    if len(pages) > 2:
        raise limits.several_pages()
    # A duplex scan. The side that nobody wrote on is passed over, whatever shows through it.
    sides = [page() for page in pages]
    front, back = (max((each.pen for each in clean(side).pieces), default=0) for side in sides)
    if min(front, back) > RIVAL_CONTRAST * max(front, back):
        raise limits.several_pages()
    return sides[back > front]


def _within(page: Pixels, field: Rectangle) -> Pixels:
    left, top, right, bottom = field
    height, width = page.shape[:2]
    rows = slice(math.floor(top * height), math.ceil(bottom * height))
    return page[rows, math.floor(left * width) : math.ceil(right * width)]


def _scan_of(ink: Ink, writing: Writing, view: View) -> Scan:
    height, width = view.page.shape[:2]
    margins = abs(writing.box - (0, 0, width, height))
    return Scan(
        ink=ink,
        brightness=view.brightness,
        contrast=writing.pen / 255,
        grain=writing.floor / 255,
        length=writing.length,
        fill=writing.length / math.hypot(height, width),
        touches=tuple((margins <= EDGE * writing.length).tolist()),
        hidden=writing.hidden,
    )


def _is_rival(piece: Scan, largest: Scan) -> bool:
    return (
        piece.length >= MIN_RIVAL_LENGTH
        and piece.length >= RIVAL_LENGTH * min(largest.length, LONG_SIGNATURE)
        and piece.contrast >= RIVAL_CONTRAST * largest.contrast
    )
