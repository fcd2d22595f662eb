"""What was kept of a page and what was taken away, as a small PNG for a person to check."""

import io

import cv2
import numpy as np
from PIL import Image

from inkgate.signature.arrays import Grey, as_grey
from inkgate.signature.cleaning.handwriting import Handwriting
from inkgate.signature.cleaning.lifting import Writing
from inkgate.signature.cleaning.view import View
from inkgate.signature.images import grey_of, shrunk_to, widened

PIXELS = 120_000
WORTH_SHOWING = 0.03  # of the ink
MIN_DARKNESS = 40  # of 255, on a page with no handwriting
# Slate and teal differ in lightness as well as hue, for colour-blind readers.
KEPT, REMOVED = (30, 41, 59), (45, 190, 190)
_SHADES = 8  # of each
_PALETTE = np.concatenate([np.linspace((255,) * 3, each, _SHADES) for each in (KEPT, REMOVED)])


def picture_of_writing(view: View, handwriting: Handwriting, writing: Writing) -> bytes | None:
    """Draws what was kept and what was taken away. Returns None if that was next to nothing."""
    if writing.share > 1 - WORTH_SHOWING:
        return None
    kept = _in_place(handwriting, writing, handwriting.chances.shape)
    removed = (handwriting.chances > 0) > widened(kept > 0)
    left, top = (round(side * view.scale) for side in handwriting.box[:2])
    seen = grey_of(view.darkness[top:, left:][: kept.shape[0], : kept.shape[1]])
    both = kept, as_grey(cv2.resize(seen, kept.shape[::-1])) * removed
    return _png(*(_shades(shrunk_to(each, PIXELS), writing.pen) for each in both))


def picture_of_choice(earlier: bytes | None, handwriting: Handwriting, writing: Writing) -> bytes:
    """Draws the chosen writing in a frame, among all that the earlier picture shows."""
    if earlier:
        rest = np.asarray(Image.open(io.BytesIO(earlier))) % _SHADES
    else:
        rest = _shades(shrunk_to(handwriting.darkness, PIXELS), writing.pen)
    kept = _shades(_in_place(handwriting, writing, rest.shape), writing.pen)
    left, top, width, height = cv2.boundingRect(kept)
    cv2.rectangle(kept, (left - 4, top - 4), (left + width + 3, top + height + 3), (_SHADES - 1,))
    return _png(kept, rest)


def picture_of_page(view: View) -> bytes | None:
    """Draws a page on which nothing was kept. Returns None if it is bare."""
    removed = grey_of(view.darkness)
    if (darkest := float(removed.max())) <= MIN_DARKNESS:
        return None
    shades = _shades(shrunk_to(removed, PIXELS), darkest)
    return _png(np.zeros_like(shades), shades)


def _in_place(handwriting: Handwriting, writing: Writing, shape: tuple[int, ...]) -> Grey:
    kept, (left, top) = np.zeros_like(handwriting.darkness), writing.corner
    height, width = writing.darkness.shape
    kept[top : top + height, left : left + width] = writing.darkness
    return as_grey(cv2.resize(shrunk_to(kept, shape[0] * shape[1]), shape[::-1]))


def _shades(darkness: Grey, full: float) -> Grey:
    shades = cv2.convertScaleAbs(darkness, alpha=_SHADES / full)
    return as_grey(np.minimum(shades, _SHADES - 1))


def _png(kept: Grey, removed: Grey) -> bytes:
    image, file = Image.fromarray(np.where(kept, kept, removed + _SHADES)), io.BytesIO()
    image.putpalette(_PALETTE.astype(np.uint8).tobytes())
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()
