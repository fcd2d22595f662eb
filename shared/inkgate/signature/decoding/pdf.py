"""A PDF's pages as images. Nothing bounds what PDFium spends on one: the caller must."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pypdfium2 as pdfium

from inkgate.signature.arrays import Pixels
from inkgate.signature.decoding import limits
from inkgate.signature.decoding.pixels import HALVED_OVER
from inkgate.vocabulary import InvalidCapture, Reason

# Pixels to a point.
DRAWN_SCALE = 300 / 72
FINEST_INSET = 600 / 72  # a logo may be far finer than any ink


def pages(file: bytes) -> list[Callable[[], Pixels]]:
    try:
        document = pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            detail = "The PDF needs a password. Save it without one."
            raise InvalidCapture(Reason.UNREADABLE, detail) from error
        raise
    document.init_forms()  # or a signature in a form field is not drawn
    # PDFium does not tell of a mask, which in a layered (MRC) page is finer than its picture.
    masked = b"/Mask" in file or b"/SMask" in file
    count = min(len(document), limits.MAX_PAGES)
    return [partial(_render, document, index, masked) for index in range(count)]


def _render(document: pdfium.PdfDocument, index: int, masked: bool) -> Pixels:
    page = document[index]
    bitmap = page.render(scale=_scale(page, masked), rev_byteorder=True)
    return np.array(bitmap.to_numpy()[..., :3])  # the bitmap's memory is PDFium's


def _scale(page: pdfium.PdfPage, masked: bool) -> float:
    """Returns the finest layer's pixels to a point, so that a scan gives back its own pixels."""
    area, layers = math.prod(page.get_size()), list(_layers(page))
    scales = [scale if size > area / 2 else min(scale, FINEST_INSET) for scale, size in layers]
    written_on = pdfium.raw.FPDFPage_GetAnnotCount(page) > 0
    if masked or written_on or not any(size > area / 2 for _, size in layers):
        scales.append(DRAWN_SCALE)
    scale = max(scales)
    while area * scale**2 > HALVED_OVER:
        scale /= 2
    limits.check_pixels(*(math.ceil(side * scale) for side in page.get_size()))
    return scale * (1 - 1e-6)  # each side is rounded up


def _layers(page: pdfium.PdfPage) -> Iterator[tuple[float, float]]:
    """Each picture's pixels to a point, and its area on the page."""
    for picture in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        width, height = picture.get_px_size()
        limits.check_pixels(width, height)
        size, inside = 1.0, picture
        while inside is not None:  # each form object around it scales it again
            a, b, c, d, _, _ = inside.get_matrix().get()
            size, inside = size * abs(a * d - b * c), inside.container
        if size:
            yield math.sqrt(width * height / size), size
