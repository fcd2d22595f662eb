"""Drawn cheques and stamps, with synthetic handwriting on them."""

import cv2
import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from inkgate.evaluation.synthetic import Writer
from inkgate.signature.ink import Ink
from inkgate.vocabulary import Rectangle

FIELD = Rectangle(0.6, 0.56, 0.99, 0.95)
WHOLE = Rectangle(0, 0, 1, 1)


def font(size):
    return ImageFont.truetype(findfont("DejaVu Serif"), size)


def write(page, signed, left, top, scale=1):
    signed = cv2.resize(signed, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    under = page[top:, left:][: signed.shape[0], : signed.shape[1]]
    passed = np.minimum(signed / np.median(signed), 1)[: under.shape[0], : under.shape[1]]
    under[:] = under * passed


def cheque(signature=None, filled_in_by=None):
    """At 300 dpi. `filled_in_by` seeds the date, the payee and the amounts."""
    image = Image.new("L", (2100, 950), 232)
    draw = ImageDraw.Draw(image)
    draw.rectangle((60, 50, 170, 160), outline=30, width=8)
    draw.regular_polygon((115, 105, 35), 4, 45, 30)
    draw.text((200, 70), "Example Savings Bank", 30, font(56))
    for label, row in (("Pay", 300), ("Sum", 450)):
        draw.text((60, row - 40), label, 30, font(40))
        draw.line((170, row, 1450, row), 30, 3)
    draw.rectangle((1550, 330, 2040, 460), outline=30, width=4)
    draw.text((1500, 855), "Authorised signatory", 30, font(30))
    draw.text((100, 820), "004512  110 220 33  8810", 30, font(54))
    page = np.array(image)
    if filled_in_by is not None:
        places = (1600, 40), (200, 170), (560, 170), (200, 320), (560, 320), (1600, 320)
        for number, (left, top) in enumerate(places):
            write(page, Writer(1000 + 10 * filled_in_by + number).sign(0), left, top, 0.55)
    if signature is not None:
        write(page, signature, 1300, 540)
    return page


def as_engine_1_kept_it(page):
    """With all that is printed or stamped on it."""
    darkness = cv2.convertScaleAbs(np.maximum(np.median(page) - 12 - page, 0), alpha=1.4)
    scale = min(1, (60_000 / darkness.size) ** 0.5)
    return Ink(cv2.resize(darkness, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


def with_rubber_stamp_of_handwriting(signed, shift):
    """No pen finder can know that this second word was stamped."""
    word = Writer(77).sign(0)
    page = np.full((len(signed) + 60, signed.shape[1] + 330), 245, np.uint8)
    write(page, signed, 0, 20)
    write(page, word, signed.shape[1] - 70 + shift, 40 + shift, 0.6)
    return page
