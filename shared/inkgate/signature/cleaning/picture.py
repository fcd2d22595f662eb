"""What cleaning took away, as a small PNG for a person to check."""

import io

import cv2
import numpy as np
from PIL import Image

from inkgate.signature.arrays import Grey
from inkgate.signature.cleaning.lifting import Writing
from inkgate.signature.cleaning.preparing import grey_of
from inkgate.signature.cleaning.view import View, shrunk_to

PIXELS = 120_000
WORTH_SHOWING = 0.03  # of the ink that was kept
MIN_DARKNESS = 40  # of 255, on a page with no handwriting
# Slate and teal differ in lightness as well as hue, for colour-blind readers.
KEPT, REMOVED = (30, 41, 59), (45, 190, 190)
_SHADES = 8  # of each
_PALETTE = np.concatenate([np.linspace((255,) * 3, each, _SHADES) for each in (KEPT, REMOVED)])


def picture_of_writing(writing: Writing) -> bytes | None:
    if cv2.sumElems(writing.removed)[0] < WORTH_SHOWING * cv2.sumElems(writing.darkness)[0]:
        return None
    return _png(writing.darkness, writing.removed, writing.pen)


def picture_of_page(view: View) -> bytes | None:
    """Of one on which nothing was kept."""
    removed = grey_of(view.darkness)
    darkest = float(removed.max())
    return _png(np.zeros_like(removed), removed, darkest) if darkest > MIN_DARKNESS else None


def _png(kept: Grey, removed: Grey, full: float) -> bytes:
    kept, removed = (
        np.minimum(cv2.convertScaleAbs(shrunk_to(each, PIXELS), alpha=_SHADES / full), _SHADES - 1)
        for each in (kept, removed)
    )
    image, file = Image.fromarray(np.where(kept, kept, removed + _SHADES)), io.BytesIO()
    image.putpalette(_PALETTE.astype(np.uint8).tobytes())
    image.save(file, "PNG", compress_level=1)
    return file.getvalue()
