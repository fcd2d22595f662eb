"""File bytes to an upright grey page."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from inkgate.vocabulary import MAX_PIXELS, InvalidCapture, Reason


def decode(file: bytes) -> NDArray[np.uint8]:
    try:
        image = Image.open(io.BytesIO(file))
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        return np.asarray(ImageOps.exif_transpose(image).convert("L"))
    except Image.DecompressionBombError as error:
        raise InvalidCapture(Reason.TOO_LARGE, "The image has too many pixels.") from error
    except OSError as error:
        raise InvalidCapture(Reason.UNREADABLE, "The file is not a whole image.") from error
