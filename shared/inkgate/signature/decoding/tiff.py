"""TIFF, through tifffile: Pillow misreads planar, signed and 32-bit samples without a word."""

import io
import logging
from collections.abc import Callable
from functools import partial
from itertools import islice

import numpy as np
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC, TiffFile, TiffPage

from inkgate.signature.arrays import Pixels
from inkgate.signature.decoding import limits
from inkgate.signature.decoding.pixels import as_page, eight_bits, upright
from inkgate.vocabulary import InvalidCapture, Reason

THUMBNAIL_SHARE = 1 / 8  # of the largest page's pixels
MAX_SAMPLES = 5  # CMYK and transparency
_MODES = {
    PHOTOMETRIC.MINISWHITE: "L",
    PHOTOMETRIC.MINISBLACK: "L",
    PHOTOMETRIC.PALETTE: "RGB",
    PHOTOMETRIC.RGB: "RGB",
    PHOTOMETRIC.YCBCR: "YCbCr",
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.CIELAB: "L",
}
_WITH_ALPHA = {
    ("L", EXTRASAMPLE.UNASSALPHA): "LA",
    ("L", EXTRASAMPLE.ASSOCALPHA): "La",
    ("RGB", EXTRASAMPLE.UNASSALPHA): "RGBA",
    ("RGB", EXTRASAMPLE.ASSOCALPHA): "RGBa",
}

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # what matters is raised


def pages(file: bytes) -> list[Callable[[], Pixels]]:
    """Returns the file's pages, without its thumbnails."""
    listed = islice(TiffFile(io.BytesIO(file)).pages, limits.MAX_PAGES)
    frames = [frame.aspage() for frame in listed]
    sizes = [0 if each.is_reduced else each.imagewidth * each.imagelength for each in frames]
    least = THUMBNAIL_SHARE * max(sizes)
    return [partial(_page, each) for each, size in zip(frames, sizes, strict=True) if size >= least]


def _page(frame: TiffPage) -> Pixels:
    limits.check_pixels(frame.imagewidth, frame.imagelength)
    if frame.photometric not in _MODES or frame.samplesperpixel > MAX_SAMPLES:
        raise InvalidCapture(Reason.UNREADABLE, "The TIFF is not grey, RGB, CMYK or Lab.")
    spans = zip(frame.dataoffsets, frame.databytecounts, strict=True)
    # The fax and JPEG codecs would make up what is missing.
    if max(start + length for start, length in spans) > frame.parent.filehandle.size:
        raise OSError("cut short")
    return upright(as_page(_image(frame)), frame.tags.valueof("Orientation"), frame.resolution)


def _image(frame: TiffPage) -> Image.Image:
    samples, mode = frame.asarray(maxworkers=1), _MODES[PHOTOMETRIC(frame.photometric)]
    samples = np.atleast_3d(np.moveaxis(samples, 0, -1) if frame.axes == "SYX" else samples)
    if frame.photometric == PHOTOMETRIC.PALETTE and frame.colormap is not None:
        return Image.fromarray(eight_bits(frame.colormap.T)[samples[..., 0].astype(np.uint8)])
    bits = frame.bitspersample
    samples = eight_bits(samples, None if bits in (16, 32, 64) else 2**bits - 1)
    if frame.photometric == PHOTOMETRIC.MINISWHITE:
        samples[..., 0] ^= 255
    if mode == "YCbCr" and frame.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
        mode = "RGB"  # the codec has converted it
    if frame.extrasamples and frame.photometric != PHOTOMETRIC.CIELAB:
        mode = _WITH_ALPHA.get((mode, EXTRASAMPLE(frame.extrasamples[0])), mode)
    samples = np.ascontiguousarray(samples[..., : Image.getmodebands(mode)])
    return Image.frombytes(mode, samples.shape[1::-1], samples)
