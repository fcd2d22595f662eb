"""What a real counter does to a clean scan. Each scene takes a grey page and a seeded generator.

Sizes follow the signature's, so a scene looks the same at any resolution.
"""

from collections.abc import Callable, Mapping, Sequence

import cv2
import numpy as np
from matplotlib.font_manager import FontProperties, findfont
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from inkgate.signature.arrays import Grey, as_grey

Scene = Callable[[Grey, Generator], Grey]

CAPTIONS = ("Customer signature", "Signature of applicant", "AUTHORISED SIGNATORY", "Sign here")
FONTS = ("DejaVu Sans", "DejaVu Serif", "STIXGeneral", "cmss10")  # these come with matplotlib


def margin(page: Grey, rng: Generator) -> Grey:
    """More paper all round."""
    side = round(max(page.shape) * rng.uniform(0.1, 0.2))
    return np.pad(page, side, constant_values=paper_of(page))


def signing_line(page: Grey, rng: Generator) -> Grey:
    """A line through the lower part of the signature."""
    return _line(margin(page, rng), rng, duty=1)


def dotted_line(page: Grey, rng: Generator) -> Grey:
    return _line(margin(page, rng), rng, duty=rng.uniform(0.35, 0.7))


def ruled_paper(page: Grey, rng: Generator) -> Grey:
    page = margin(page, rng)
    height, width = page.shape
    layer = np.zeros_like(page)
    spacing = round(width * rng.uniform(0.07, 0.14))
    for row in range(rng.integers(spacing), height, spacing):
        layer[row : row + _pen(page, rng)] = 255
    return _printed(page, _tilted(layer, rng), rng.uniform(0.15, 0.45))


def box(page: Grey, rng: Generator) -> Grey:
    page = margin(page, rng)
    height, width = page.shape
    inset = round(max(page.shape) * rng.uniform(0.03, 0.1))
    layer = np.zeros_like(page)
    cv2.rectangle(layer, (inset, inset), (width - inset, height - inset), (255,), _pen(page, rng))
    return _printed(page, _tilted(layer, rng), rng.uniform(0.6, 0.95))


def caption(page: Grey, rng: Generator) -> Grey:
    """Printed words just above or below the signature."""
    page = margin(page, rng)
    left, top, right, bottom = ink_box(page)
    size = page.shape[1] * rng.uniform(0.035, 0.055)
    row = bottom + 0.1 * size if rng.random() < 0.7 else top - 1.3 * size
    place = rng.uniform(left / 2, (2 * left + right) / 3), row
    layer = _lettered(page, [place], rng.choice(FONTS), size, rng)
    return _printed(page, layer, rng.uniform(0.6, 0.95))


def typed_over(page: Grey, rng: Generator) -> Grey:
    """A typed name that the signature runs through."""
    page = margin(page, rng)
    left, top, _, bottom = ink_box(page)
    place = left * rng.uniform(0.5, 1.5), top + (bottom - top) * rng.uniform(0.7, 0.95)
    layer = _lettered(page, [place], "DejaVu Sans Mono", page.shape[1] * 0.045, rng)
    return _printed(page, layer, 0.9)


def stamp(page: Grey, rng: Generator) -> Grey:
    """A round one, over the signature's end."""
    page = margin(page, rng)
    height, width = page.shape
    x, y, radius = round(width * rng.uniform(0.7, 0.8)), height // 2, round(0.2 * width)
    size = radius / 6
    strip = np.zeros((radius, round(2 * np.pi * 0.85 * radius)), np.uint8)
    places = [(part * strip.shape[1], 0.07 * radius) for part in (0, 1 / 3, 2 / 3)]
    strip = np.ascontiguousarray(_lettered(strip, places, "DejaVu Sans", size, rng).T[:, ::-1])
    flags = cv2.WARP_INVERSE_MAP | cv2.WARP_FILL_OUTLIERS | cv2.INTER_LINEAR
    rim = cv2.warpPolar(strip, (width, height), (x, y), radius, flags)
    middle = _lettered(page, [(x - 0.6 * radius, y)], "DejaVu Sans", 0.7 * size, rng)
    layer = np.maximum(as_grey(rim), middle)
    for ring in (radius, round(0.7 * radius)):
        cv2.circle(layer, (x, y), ring, (255,), _pen(page, rng), cv2.LINE_AA)
    return _printed(page, _turned(layer, rng.uniform(-20, 20), 0, False), rng.uniform(0.4, 0.7))


def highlighter(page: Grey, rng: Generator) -> Grey:
    page = margin(page, rng)
    height, width = page.shape
    layer = np.zeros_like(page)
    layer[height // 2 : height // 2 + width // 14, width // 20 : -width // 20] = 255
    return _printed(page, _tilted(layer, rng), rng.uniform(0.1, 0.4))


def show_through(page: Grey, rng: Generator) -> Grey:
    size = page.shape[1] * 0.07
    places = [(size, row) for row in np.arange(0, page.shape[0], 1.5 * size)]
    layer = _lettered(page, places, "DejaVu Serif", size, rng)[:, ::-1]
    return _printed(page, as_grey(cv2.GaussianBlur(layer, (0, 0), 1.5)), rng.uniform(0.1, 0.25))


def fold(page: Grey, rng: Generator) -> Grey:
    past = np.arange(page.shape[1]) - page.shape[1] * rng.uniform(0.3, 0.7)
    shade = 0.35 * np.exp(-((past / 2.5) ** 2)) + 0.12 * (past > 0) * np.exp(-np.abs(past) / 30)
    return _bytes(page * (1 - shade))


def desk(page: Grey, rng: Generator) -> Grey:
    """A photograph of the slip on wood."""
    page = margin(page, rng)
    side = max(page.shape) // 3
    height, width = np.add(page.shape, 2 * side)
    wood = _bytes(cv2.resize(rng.normal(90, 14, (height // 3, 8)), (width, height)))
    wood[side:-side, side:-side] = page
    return _turned(wood, rng.uniform(-4, 4), 90, False)


def cheque(page: Grey, rng: Generator) -> Grey:
    """Tinted paper under a guilloche of fine waves."""
    height, width = page.shape
    layer = np.zeros_like(page)
    x = np.arange(0, width + 2, 2)
    period, swing = width * rng.uniform(0.1, 0.3), width * rng.uniform(0.015, 0.04)
    for row in np.arange(-swing, height + swing, width * rng.uniform(0.015, 0.03)):
        for sign in (-1, 1):
            wave = np.c_[x, row + sign * swing * np.sin(2 * np.pi * x / period + row / 40)]
            cv2.polylines(layer, [wave.astype(np.int32)], False, (255,), 1, cv2.LINE_AA)
    return _bytes(_printed(page, layer, rng.uniform(0.08, 0.2)) * rng.uniform(0.85, 0.95))


def shadow(page: Grey, rng: Generator) -> Grey:
    """From any side, with an edge that is anything from sharp to as wide as the page."""
    rows, columns = np.indices(page.shape) / max(page.shape)
    angle = rng.uniform(0, 2 * np.pi)
    along = columns * np.cos(angle) + rows * np.sin(angle)
    edge = (along - along.mean() - rng.uniform(-0.2, 0.2)) / 10 ** rng.uniform(-2, -0.3)
    return _bytes(page * (1 - rng.uniform(0.3, 0.6) * (1 + np.tanh(edge)) / 2))


def lid_border(page: Grey, rng: Generator) -> Grey:
    """The slip lies slightly askew on a scanner with a black lid."""
    page = margin(page, rng)
    sides = rng.integers(3, max(page.shape) // 6, size=(2, 2))
    return _turned(np.pad(page, sides, constant_values=15), rng.uniform(-2, 2), 15)


def streaks(page: Grey, rng: Generator) -> Grey:
    """Dirt on a feeder's glass draws lines down the whole page."""
    layer = np.zeros_like(page)
    for column in rng.integers(page.shape[1], size=rng.integers(1, 4)):
        layer[:, column : column + _pen(page, rng)] = 255
    return _printed(page, layer, rng.uniform(0.2, 0.8))


def dust(page: Grey, rng: Generator) -> Grey:
    page = margin(page, rng)
    layer = np.zeros_like(page)
    for place in rng.integers(page.shape[::-1], size=(rng.integers(30, 120), 2)):
        cv2.circle(layer, place.tolist(), _pen(page, rng) - 1, (255,), -1, cv2.LINE_AA)
    return _printed(page, layer, rng.uniform(0.5, 0.9))


def skew(page: Grey, rng: Generator) -> Grey:
    return _turned(page, rng.uniform(-15, 15), paper_of(page))


def any_angle(page: Grey, rng: Generator) -> Grey:
    return _turned(page, rng.uniform(0, 360), paper_of(page))


def whole_page(page: Grey, rng: Generator) -> Grey:
    """Somewhere on an A4 page at 300 dpi."""
    spare = np.subtract((3508, 2480), page.shape)
    before = rng.integers(spare)
    return np.pad(page, np.c_[before, spare - before], constant_values=paper_of(page))


def blur(page: Grey, rng: Generator) -> Grey:
    sigma = max(page.shape) * rng.uniform(0.002, 0.008)
    return as_grey(cv2.GaussianBlur(page, (0, 0), sigma))


def fading(page: Grey, rng: Generator) -> Grey:
    """A dying pen on grainy paper."""
    paper = paper_of(page)
    faded = paper - (paper - page.astype(float)) * rng.uniform(0.25, 0.6)
    return _bytes(faded + rng.normal(0, rng.uniform(2, 6), page.shape))


def low_resolution(page: Grey, rng: Generator) -> Grey:
    scale = rng.uniform(100, 220) / max(page.shape)
    return as_grey(cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))


def broad_pen(page: Grey, rng: Generator) -> Grey:
    size = round(max(page.shape) * rng.uniform(0.006, 0.02)) | 1
    return as_grey(cv2.erode(page, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))))


def busy_counter(page: Grey, rng: Generator) -> Grey:
    """A line, a box, skew and a shadow, each by the toss of a coin, and at least one of them."""
    tosses = rng.integers(1, 16)
    for bit, scene in enumerate((signing_line, box, skew, shadow)):
        if tosses >> bit & 1:
            page = scene(page, rng)
    return page


def named(*scenes: Scene) -> Mapping[str, Scene]:
    return {scene.__name__: scene for scene in scenes}


# Cleaning should undo these.
CLUTTER = named(
    signing_line, dotted_line, ruled_paper, box, caption, typed_over, cheque,
    stamp, highlighter, show_through, fold, desk, shadow, lid_border, streaks, dust,
    skew, any_angle, whole_page, busy_counter,
)  # fmt: skip
# These lose detail for good, and the quality score should say so.
DAMAGE = named(blur, fading, low_resolution, broad_pen)


def _line(page: Grey, rng: Generator, duty: float) -> Grey:
    _, top, _, bottom = ink_box(page)
    width, pen = page.shape[1], _pen(page, rng)
    row = round(top + (bottom - top) * rng.uniform(0.6, 1))
    columns = np.arange(round(width * rng.uniform(0, 0.1)), round(width * rng.uniform(0.9, 1)))
    period = pen * rng.integers(3, 9)
    layer = np.zeros_like(page)
    layer[row : row + pen, columns[columns % period < duty * period]] = 255
    return _printed(page, _tilted(layer, rng), rng.uniform(0.5, 0.95))


def _lettered(
    page: Grey, places: Sequence[tuple[float, float]], family: str, size: float, rng: Generator
) -> Grey:
    font = ImageFont.truetype(findfont(FontProperties(family=[family])), size)
    layer = Image.new("L", page.shape[::-1])
    for place in places:
        ImageDraw.Draw(layer).text(place, rng.choice(CAPTIONS), fill=255, font=font)
    return np.asarray(layer)


def paper_of(page: Grey) -> int:
    return int(np.median(page))


def _pen(page: Grey, rng: Generator) -> int:
    return max(1, round(max(page.shape) * rng.uniform(0.002, 0.005)))


def ink_box(page: Grey) -> tuple[int, int, int, int]:
    left, top, width, height = cv2.boundingRect((page < 0.8 * paper_of(page)).view(np.uint8))
    return left, top, left + width, top + height


def _printed(page: Grey, layer: Grey, darkness: float) -> Grey:
    return _bytes(page * (1 - layer * (darkness / 255)))


def _tilted(layer: Grey, rng: Generator) -> Grey:
    height, width = layer.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-1, 1), 1)
    return as_grey(cv2.warpAffine(layer, turn, (width, height)))


def _turned(page: Grey, degrees: float, fill: int, expand: bool = True) -> Grey:
    image = Image.fromarray(page)
    return np.asarray(image.rotate(degrees, Image.Resampling.BICUBIC, expand, fillcolor=fill))


def _bytes(levels: np.ndarray) -> Grey:
    return np.asarray(np.clip(np.rint(levels), 0, 255), np.uint8)
