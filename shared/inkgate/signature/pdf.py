"""A one-page PDF as an image, at the resolution of the scan inside it."""

import base64
import math
import re
import zlib

import pypdfium2 as pdfium
from PIL import Image

from inkgate.signature.limits import check_pixels, several_pages
from inkgate.vocabulary import MAX_PIXELS, InvalidCapture, Reason

DRAWN_SCALE = 300 / 72  # pixels a point for a page that is not one scan
MAX_DRAWING_BYTES = 8 * 1024 * 1024  # this much takes PDFium seconds, and 20 times the memory
MAX_STREAMS = 10_000
_STREAM = re.compile(rb">>\s{0,16}stream\r?\n")
MAX_EXPANSION = 3000  # LZW's worst, and no filter's is worse
PICTURE_FILTERS = (b"DCTDecode", b"JPXDecode", b"CCITTFaxDecode", b"JBIG2Decode")  # a thumbnail's
_ESCAPE = re.compile(rb"#([0-9a-fA-F]{2})")  # a name may be spelt in these
_FILTERS = re.compile(rb"/Filter\s*(\[[^\]]*\]|/?\w*)")
_NOT_DRAWING = re.compile(rb"/Subtype\s*/Image|/Length1|/EmbeddedFile")


def render(file: bytes) -> Image.Image:
    if _draws_too_much(file):
        detail = "The PDF's page is too intricate. Send it as an image."
        raise InvalidCapture(Reason.TOO_LARGE, detail)
    try:
        document = pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            detail = "The PDF needs a password. Save it without one."
            raise InvalidCapture(Reason.UNREADABLE, detail) from error
        raise
    with document:
        if len(document) > 1:
            raise several_pages()
        page = document[0]
        bitmap = page.render(scale=_scale(page), grayscale=True)
        image: Image.Image = bitmap.to_pil().copy()  # the bitmap's memory is PDFium's
        return image


def _draws_too_much(file: bytes) -> bool:
    """PDFium has no limit of its own, and a small deflated stream can hold millions of shapes."""
    room, end = MAX_DRAWING_BYTES, 0
    for _ in range(MAX_STREAMS):
        if not (stream := _STREAM.search(file, end)):
            return False
        dictionary = file[max(end, file.rfind(b"obj", end, stream.start())) : stream.start()]
        dictionary = _ESCAPE.sub(lambda code: bytes.fromhex(code[1].decode()), dictionary)
        if (end := file.find(b"endstream", stream.end())) < 0:
            end = len(file)
        if not _NOT_DRAWING.search(dictionary):
            room -= _decoded_size(file[stream.end() : end], dictionary, room)
            if room < 0:
                break
    return True


def _decoded_size(stream: bytes, dictionary: bytes, room: int) -> int:
    """Exact up to `room` for the usual filters. Any other is taken to expand all it can."""
    size = len(stream)
    filters = re.findall(rb"\w+", b" ".join(_FILTERS.findall(dictionary)))
    for done, name in enumerate(filters):
        if size > room or name in PICTURE_FILTERS:
            break
        try:
            if name == b"FlateDecode":
                stream = zlib.decompressobj().decompress(stream, room + 1)
            elif name == b"ASCII85Decode":
                stream = base64.a85decode(stream.strip(), adobe=True)
            else:
                return int(size * MAX_EXPANSION ** min(3, len(filters) - done))
        except (ValueError, zlib.error):  # damaged, or encrypted
            break
        size = max(size, len(stream))
    return size


def _scale(page: pdfium.PdfPage) -> float:
    area = math.prod(page.get_size())
    scans, pixels = [], 0
    for picture in page.get_objects(filter=[pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        width, height = picture.get_px_size()
        check_pixels(width, height, already=pixels)
        pixels += width * height
        left, bottom, right, top = picture.get_bounds()
        covered = (right - left) * (top - bottom)
        if covered > area / 2:
            scans.append(math.sqrt(width * height / covered))
    # Rendering rounds each side up, so stay a little under the limit.
    scale = min(max(scans, default=DRAWN_SCALE), 0.99 * math.sqrt(MAX_PIXELS / area))
    check_pixels(*(math.ceil(side * scale) for side in page.get_size()))
    return scale
