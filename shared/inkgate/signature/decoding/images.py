"""Every format but TIFF and PDF."""

import io
import re
from collections.abc import Callable
from functools import partial

import cv2
import numpy as np
import pillow_heif
import simplejpeg
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile

from inkgate.signature.arrays import Pixels
from inkgate.signature.decoding import limits
from inkgate.signature.decoding.pixels import as_page, eight_bits, upright
from inkgate.vocabulary import InvalidCapture, Reason

FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "GIF", "PPM", "JPEG2000", "AVIF", "HEIF")
_WITH_PREVIEWS = ("MPO", "HEIF")  # a camera's other images are not pages
_DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B")
_CORRUPT = "Corrupt JPEG data", "Premature end"  # how libjpeg's warnings of lost pixels begin
_DATA_URL = re.compile(rb"\W{0,8}data:[\w/+.-]*;base64,")
# A JPEG's frame header, with a height of 0 or 65,535 that a marker after the pixels puts right.
_HEIGHT_LEFT_OPEN = re.compile(rb"\xff[\xc0-\xc2]\x00[\x0b\x11]\x08(\x00\x00|\xff\xff)")

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, decode_threads=1)


def pages(file: bytes) -> list[Callable[[], Pixels]]:
    try:
        image = Image.open(io.BytesIO(file), formats=FORMATS)
    except UnidentifiedImageError as error:
        raise InvalidCapture(Reason.UNREADABLE, _why_unread(file)) from error
    if image.format == "JPEG" and image.height == 0xFFFF:
        raise InvalidCapture(Reason.UNREADABLE, _why_unread(file))
    limits.check_pixels(*image.size, image.format)
    if image.format not in _WITH_PREVIEWS and getattr(image, "is_animated", False):
        raise limits.several_pages()
    return [partial(_page, image, file)]


def _why_unread(file: bytes) -> str:
    if _DATA_URL.match(file):
        return "The file is a data URL. Decode its base64 and send the image's own bytes."
    if file.startswith(b"\xff\xd8") and _HEIGHT_LEFT_OPEN.search(file):
        return (
            "The JPEG gives its height only at the end, as some sheet feeders do. "
            "Set the scanner to a fixed paper size, or to PNG or TIFF."
        )
    return (
        "The file is not a readable PNG, JPEG, TIFF, BMP, WebP, GIF, PNM, JPEG 2000, AVIF, HEIC "
        "or PDF."
    )


def _page(image: ImageFile, file: bytes) -> Pixels:
    tags = (image.info.get(name) for name in ("dpi", "aspect", "jfif_density"))
    resolution = next(filter(None, tags), (1, 1))
    return upright(_samples(image, file), image.getexif().get(Tag.Orientation), resolution)


def _samples(image: ImageFile, file: bytes) -> Pixels:
    codec = image.tile[0].codec_name if image.tile else None
    if codec == "jpeg":
        return _jpeg(image, file)
    if codec in ("ppm", "ppm_plain"):  # Pillow takes a minute for some of these
        return _by_opencv(image, file)
    if image.mode in _DEEP_MODES:
        samples = np.asarray(image)
        page = eight_bits(samples)
        if "transparency" in image.info:
            page[samples == image.info["transparency"]] = 255
        return page
    return as_page(image)


def _jpeg(image: ImageFile, file: bytes) -> Pixels:
    """Decodes a JPEG. Corrupt data raises ValueError, where Pillow and OpenCV fill in grey."""
    grey = image.mode == "L"
    try:
        samples: Pixels = simplejpeg.decode_jpeg(file, "GRAY" if grey else "RGB", strict=True)
    except ValueError as complaint:
        if str(complaint).startswith(_CORRUPT):
            raise
        return _by_opencv(image, file)  # only its header is odd, as many cameras' are
    return samples[..., 0] if grey else samples


def _by_opencv(image: ImageFile, file: bytes) -> Pixels:
    colours = cv2.IMREAD_GRAYSCALE if image.mode in ("1", "L", "I") else cv2.IMREAD_COLOR_RGB
    flags = colours | cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION
    samples = cv2.imdecode(np.frombuffer(file, np.uint8), flags)
    if samples is None:
        raise OSError("cut short")
    codec, _, _, details = image.tile[0]
    # OpenCV does not scale a binary PNM by the maximum value that it states.
    white = details[-1] if codec == "ppm" and isinstance(details, tuple) else None
    return eight_bits(samples, white if samples.dtype == np.uint8 else None)
