"""File bytes to an upright grey page with square pixels. Formats are known by content."""

import io
import math
import warnings
from itertools import islice

import cv2
import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.ExifTags import Base as Tag
from PIL.ImageFile import ImageFile

from inkgate.signature import limits
from inkgate.signature.arrays import Grey, as_grey
from inkgate.vocabulary import InvalidCapture, Reason

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "PPM")
# Pillow takes longer to hand a JPEG over than to decode it, and a minute for text or 48-bit PNM.
BY_OPENCV = ("jpeg", "ppm", "ppm_plain")
DEEP_MODES = ("I", "F", "I;16", "I;16L", "I;16B")
# Scanners put 10, 12 or 14 bits in 16 without saying so, and floats run to 1 or to 255.
WHITE_LEVELS = (1, *(2**bits - 1 for bits in (8, 10, 12, 14, 16, 31)))
MAX_ASPECT = 4.5  # a fax has 204 by 98 dpi and some scanners 300 by 1200; more is a wrong tag
THUMBNAIL_SHARE = 1 / 8  # of the page's pixels
MAX_TIFF_FRAMES = 16


def decode(file: bytes) -> Grey:
    limits.check_bytes(file)
    try:
        # Pillow warns of odd metadata, and of sizes that are refused here anyway.
        with warnings.catch_warnings(action="ignore"):
            is_pdf = file[:1024].lstrip().startswith(b"%PDF-")
            return _render_pdf(file) if is_pdf else _decode_image(file)
    except InvalidCapture:
        raise
    except Image.DecompressionBombError as error:
        raise limits.too_many_pixels() from error
    except UnidentifiedImageError as error:
        detail = "The file is not a readable PNG, JPEG, TIFF, BMP, WebP, GIF, PNM or PDF."
        raise InvalidCapture(Reason.UNREADABLE, detail) from error
    except Exception as error:  # decoders raise a dozen types on damaged files
        detail = "The file is damaged or cut short. Scan and send it again."
        raise InvalidCapture(Reason.UNREADABLE, detail) from error


def _render_pdf(file: bytes) -> Grey:
    # Most workers never meet a PDF, and need not hold PDFium in memory.
    from inkgate.signature.pdf import render

    return np.asarray(render(file))


def _decode_image(file: bytes) -> Grey:
    image = Image.open(io.BytesIO(file), formats=FORMATS)
    limits.check_pixels(*image.size)
    if image.format == "WEBP":
        limits.check_webp_pixels(*image.size)
    _seek_only_page(image)
    limits.check_pixels(*image.size)
    aspect = _pixel_aspect(image)
    if image.tile and image.tile[0].codec_name in BY_OPENCV:
        return _square_pixels(_by_opencv(file), aspect)
    ImageOps.exif_transpose(image, in_place=True)
    return _square_pixels(_grey(image), aspect)


def _by_opencv(file: bytes) -> Grey:
    """It obeys the orientation tag itself."""
    samples = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_ANYDEPTH)
    if samples is None:
        raise OSError("cut short")
    return as_grey(samples) if samples.dtype == np.uint8 else _eight_bits(samples)


def _seek_only_page(image: ImageFile) -> None:
    """A TIFF's thumbnails and a camera JPEG's previews (MPO) are not pages."""
    if image.format == "TIFF":
        frames = islice(ImageSequence.Iterator(image), MAX_TIFF_FRAMES)
        sizes = [0 if _is_preview(frame) else math.prod(frame.size) for frame in frames]
        if sum(size > THUMBNAIL_SHARE * max(sizes) for size in sizes) > 1:
            raise limits.several_pages()
        image.seek(sizes.index(max(sizes)))
    elif image.format != "MPO" and getattr(image, "is_animated", False):
        raise limits.several_pages()


def _is_preview(frame: Image.Image) -> bool:
    return bool(frame.getexif().get(Tag.NewSubfileType, 0) & 1)


def _pixel_aspect(image: Image.Image) -> float:
    """A pixel's height over its width, once the page is upright."""
    tags = (image.info.get(name) for name in ("dpi", "resolution", "aspect", "jfif_density"))
    across, down = map(float, next(filter(None, tags), (1, 1)))
    if not (down > 0 and 1 / MAX_ASPECT < across / down < MAX_ASPECT):
        return 1
    on_its_side = image.getexif().get(Tag.Orientation) in (5, 6, 7, 8)
    return down / across if on_its_side else across / down


def _square_pixels(page: Grey, aspect: float) -> Grey:
    if math.isclose(aspect, 1, rel_tol=0.02):
        return page
    stretch = math.sqrt(aspect)  # shared between the axes, so the pixel count stays
    size = math.ceil(page.shape[1] / stretch), math.ceil(page.shape[0] * stretch)
    return as_grey(cv2.resize(page, size, interpolation=cv2.INTER_LINEAR))


def _grey(image: Image.Image) -> Grey:
    if image.mode in DEEP_MODES:
        return _deep_grey(image)
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    if image.has_transparency_data:
        layers = image if image.mode in ("LA", "RGBA") else image.convert("LA")
        paper = Image.new("L", image.size, "white")
        paper.paste(layers.convert("L"), mask=layers.getchannel("A"))
        return np.asarray(paper)
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def _deep_grey(image: Image.Image) -> Grey:
    """Pillow's own conversion would clip these at 255, and it does not invert them."""
    samples = np.asarray(image)
    page = _eight_bits(samples)
    if "transparency" in image.info:
        page[samples == image.info["transparency"]] = 255
    white_is_zero = image.getexif().get(Tag.PhotometricInterpretation) == 0
    return ~page if white_is_zero else page


def _eight_bits(samples: np.ndarray) -> Grey:
    brightest = float(np.nanmax(samples))
    # Resampling overshoots, so a level may be passed by a little.
    white = next((level for level in WHITE_LEVELS if brightest <= 1.2 * level), brightest)
    page = np.empty(samples.shape, np.uint8)
    for row, source in zip(page, samples, strict=True):  # by rows, to hold no page of floats
        row[:] = np.clip(source * (255 / white) + 0.5, 0, 255)
    return page
