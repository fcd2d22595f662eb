"""From a file to its scan."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkgate.rules.pages import several_signatures
from inkgate.signature.arrays import Pixels
from inkgate.signature.cleaning import Cleaned, clean
from inkgate.signature.cleaning.lifting import lift
from inkgate.signature.cleaning.strokes import STRICT
from inkgate.signature.decoding import Page, limits, pages_of
from inkgate.signature.gate.assessment import assess
from inkgate.signature.layout import entries, is_a_form, is_too_large
from inkgate.signature.pictures.removed import picture_of_page, picture_of_writing
from inkgate.signature.scan import WHOLE_PAGE, Scan
from inkgate.signature.tuning import ENTRIES_TRIED, PLAIN, SHOW_THROUGH
from inkgate.vocabulary import InvalidCapture, Reason, Rectangle


def read_scan(file: bytes, field: Rectangle | None = None, page: int | None = None) -> Scan:
    """Decodes and cleans a file. Pages count from 1. A fault in the file raises InvalidCapture.

    The field is trusted to lie on the page: protocol/fields.py checks it wherever one comes in.
    """
    view, found = _cleaned(pages_of(file), field or WHOLE_PAGE, page)
    height, width = view.page.shape[:2]
    scan = Scan(None, view.brightness, field=field or WHOLE_PAGE, size=(width, height))
    if not found:
        return replace(scan, picture=picture_of_page(view))
    handwriting, marks, writing = found
    apart, crowded = entries(marks), is_a_form(marks)
    if crowded and not field:
        raise several_signatures(in_field=False)
    scan = replace(scan, crowded=crowded, entries=len(apart))
    # The gate's measures mean nothing of a whole form, so one legible entry speaks for it.
    for entry in sorted(apart, key=is_too_large)[:ENTRIES_TRIED] if crowded else ():
        writing = lift(handwriting, marks, entry) or writing
        if not assess(scan.of_writing(handwriting, writing)).defect:
            break
    picture = picture_of_writing(view, handwriting, writing)
    scan = replace(scan.of_writing(handwriting, writing), picture=picture)
    likely = np.count_nonzero(handwriting.chances > STRICT.likely)
    alone = len(apart) == 1 and not (crowded or picture)
    plain = alone and likely > PLAIN * np.count_nonzero(handwriting.chances)
    return scan if plain else scan.with_handwriting(handwriting)


def _cleaned(pages: Sequence[Page], field: Rectangle, number: int | None) -> Cleaned:
    if number is not None:
        if not 1 <= number <= len(pages):
            detail = f"The file has no page {number}: its last is page {len(pages)}."
            raise InvalidCapture(Reason.UNREADABLE, detail)
        pages = [pages[number - 1]]
    if len(pages) == 1:
        return clean(_within(pages[0](), field))
    if len(pages) > 2:
        raise limits.several_pages()
    # A duplex scan. The side that nobody wrote on is passed over, whatever shows through it.
    sides = [page() for page in pages]
    cleaned = [clean(side) for side in sides]
    front, back = (found[-1].pen if found else 0 for _, found in cleaned)
    if min(front, back) > SHOW_THROUGH * max(front, back):
        raise limits.several_pages()
    signed = back > front
    return cleaned[signed] if field == WHOLE_PAGE else clean(_within(sides[signed], field))


def _within(page: Pixels, field: Rectangle) -> Pixels:
    left, top, right, bottom = field
    height, width = page.shape[:2]
    rows = slice(math.floor(top * height), math.ceil(bottom * height))
    return page[rows, math.floor(left * width) : math.ceil(right * width)]
