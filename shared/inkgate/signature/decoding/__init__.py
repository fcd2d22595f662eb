"""File bytes to upright pages with square pixels. Formats are known by content."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from PIL import Image

from inkgate.signature.arrays import Pixels
from inkgate.signature.decoding import images, limits
from inkgate.vocabulary import InvalidCapture, Reason

Page = Callable[[], Pixels]
"""Decodes one page when called: grey, or red, green and blue."""

_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_PDF_MARK_WITHIN = 1024  # bytes: readers allow a byte-order mark, or a mailer's lines, before it


def pages_of(file: bytes) -> list[Page]:
    """Returns the file's pages, of which there is at least one.

    Any fault in the file, now or when a page is called, raises InvalidCapture.
    """
    limits.check_bytes(file)
    with _blaming_the_file():
        if not (pages := _reader(file)(file)):
            raise ValueError("no pages")
    return [partial(_decoded, page) for page in pages]


def _reader(file: bytes) -> Callable[[bytes], Sequence[Page]]:
    # Most stations send neither TIFF nor PDF, and their libraries need not be held in memory.
    if file.startswith(_TIFF_MARKS):
        from inkgate.signature.decoding import tiff

        return tiff.pages
    before, mark, _ = file[:_PDF_MARK_WITHIN].partition(b"%PDF-")
    if mark and b"\0" not in before:  # every image's header has a zero, before any metadata
        from inkgate.signature.decoding import pdf

        return pdf.pages
    return images.pages


def _decoded(page: Page) -> Pixels:
    with _blaming_the_file():
        if not (pixels := page()).size:
            raise ValueError("no pixels")
        return pixels


@contextmanager
def _blaming_the_file() -> Iterator[None]:
    try:
        # Pillow warns of odd metadata, and of sizes that are refused here anyway.
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InvalidCapture, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise limits.too_many_pixels() from error
    except Exception as error:  # decoders raise a dozen types on damaged files
        detail = "The file is damaged or cut short. Scan and send it again."
        raise InvalidCapture(Reason.UNREADABLE, detail) from error
