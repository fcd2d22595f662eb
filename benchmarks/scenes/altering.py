"""What a fraudster does to a copy of a signature, and what a device does to an honest one."""

import cv2
import numpy as np
from numpy.random import Generator

from inkgate.signature.arrays import Grey, as_grey
from inkgate.training.chance import noise
from scenes import Scene, any_angle, ink_box, margin, named, paper_of, stamp


def resaved(page: Grey, rng: Generator) -> Grey:
    """Lighter, at another size, as a poor JPEG."""
    scale = rng.choice([0.67, 1.6])
    paler = cv2.convertScaleAbs(cv2.resize(page, None, fx=scale, fy=scale), alpha=0.7, beta=60)
    file = cv2.imencode(".jpg", paler, [cv2.IMWRITE_JPEG_QUALITY, 50])[1]
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_GRAYSCALE), np.uint8)


def cut_short(page: Grey, rng: Generator) -> Grey:
    """With up to a fifth of the signature cut off."""
    left, _, right, _ = ink_box(page)
    return margin(page[:, left + round(rng.uniform(0.05, 0.2) * (right - left)) :], rng)


def stretched(page: Grey, rng: Generator) -> Grey:
    """By about a tenth, one way or the other."""
    across, down = rng.permutation([1, rng.choice([0.88, 1.1, 1.15])])
    return as_grey(cv2.resize(page, None, fx=across, fy=down, interpolation=cv2.INTER_CUBIC))


def sheared(page: Grey, rng: Generator) -> Grey:
    page, slope = margin(page, rng), rng.choice([-1, 1]) * rng.uniform(0.08, 0.2)
    move = np.array([[1, slope, -slope * len(page) / 2], [0, 1, 0]])
    return as_grey(cv2.warpAffine(page, move, page.shape[::-1], borderValue=(paper_of(page),)))


def at_an_angle(page: Grey, rng: Generator) -> Grey:
    """Photographed from one side: each corner moves by up to an eighth."""
    page = margin(page, rng)
    size = page.shape[::-1]
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    moved = np.abs(corners - rng.uniform(0, 0.125, (4, 2)))
    move = cv2.getPerspectiveTransform(
        *((each * size).astype(np.float32) for each in (corners, moved))
    )
    return as_grey(cv2.warpPerspective(page, move, size, borderValue=(paper_of(page),)))


def curled(page: Grey, rng: Generator) -> Grey:
    """On paper that does not lie flat."""
    page = margin(page, rng)
    y, x = np.mgrid[: page.shape[0], : page.shape[1]]
    bow = rng.choice([-0.02, 0.02]) * page.shape[1] * np.cos(np.pi * (x / page.shape[1] - 0.5))
    return _moved(page, x, y + bow)


def black_and_white(page: Grey, rng: Generator) -> Grey:
    return as_grey(cv2.threshold(page, 0, 255, cv2.THRESH_OTSU)[1])


def faxed(page: Grey, rng: Generator) -> Grey:
    """At 200 by 100 dpi, and shown with square pixels."""
    lines = cv2.resize(margin(page, rng), None, fx=2 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA)
    return black_and_white(as_grey(lines), rng).repeat(2, axis=0)


def rubber_stamp(page: Grey, rng: Generator) -> Grey:
    """Broader, and unevenly inked."""
    face = cv2.dilate(~black_and_white(margin(page, rng), rng), _nib(page, 0.004))
    inking = np.clip(0.65 + 0.15 * noise(rng, face.shape, 12), 0, 1)
    return as_grey(cv2.convertScaleAbs(245 - cv2.GaussianBlur(face, (3, 3), 0) * inking * 0.9))


def even_line(page: Grey, rng: Generator) -> Grey:
    """The middle of each stroke, drawn again with one width, as by a plotter or a pad."""
    depth = cv2.distanceTransform(~black_and_white(margin(page, rng), rng), cv2.DIST_L2, 5)
    middle = (depth > 0) & (depth >= 0.8 * cv2.dilate(depth, np.ones((3, 3), np.uint8)))
    line = cv2.dilate(middle.view(np.uint8) * np.uint8(235), _nib(page, 0.003))
    return ~as_grey(cv2.GaussianBlur(line, (3, 3), 0))


def traced(page: Grey, rng: Generator) -> Grey:
    """By a careful hand, which strays by a quarter of a percent of the length: about 0.15 mm."""
    line, length = even_line(page, rng), max(page.shape)
    y, x = np.indices(line.shape, np.float32)
    across, down = (0.0025 * length * noise(rng, line.shape, length / 15) for _ in range(2))
    flow = np.clip(0.75 + 0.15 * noise(rng, line.shape, length / 25), 0, 1)
    return ~as_grey(cv2.convertScaleAbs(~_moved(line, x + across, y + down) * flow))


def mirrored(page: Grey, rng: Generator) -> Grey:
    """As a front camera takes it."""
    return page[:, ::-1].copy()


def squashed(page: Grey, rng: Generator) -> Grey:
    """By a fax whose pixels were taken to be square."""
    return faxed(page, rng)[::2].copy()


def crossed_out(page: Grey, rng: Generator) -> Grey:
    page = margin(page, rng)
    left, top, right, bottom = ink_box(page)
    along = np.linspace(0, 1, 30)
    for start, end in (
        (left + 1j * top, right + 1j * bottom),
        (left + 1j * bottom, right + 1j * top),
    ):
        bow = rng.normal(0, 0.04) * 1j * np.sin(np.pi * along)
        _write(page, start + (end - start) * (along + bow))
    return page


def scribbled_over(page: Grey, rng: Generator) -> Grey:
    page = margin(page, rng)
    left, top, right, bottom = ink_box(page)
    along = np.linspace(0, 1, 200)
    zigzag = np.sin(along * rng.uniform(15, 30)) * rng.uniform(0.3, 0.5) + 0.5
    _write(page, left + (right - left) * along + 1j * (top + (bottom - top) * zigzag))
    return page


def palm_lines(page: Grey, rng: Generator) -> Grey:
    """A pad joins the pen's points to where the palm rests."""
    page = margin(margin(page, rng), rng)
    inked = np.argwhere(page < 0.7 * paper_of(page)) @ (1j, 1)
    palm = complex(*rng.uniform(0.85, 0.98, 2) * page.shape[::-1])
    for point in rng.choice(inked, rng.integers(2, 5)):
        _write(page, np.array([point, palm]))
    return page


COPIES: dict[str, Scene] = {
    **named(resaved, any_angle, cut_short, stamp, stretched, sheared, at_an_angle, curled),
    **named(black_and_white, faxed, rubber_stamp, even_line, traced),
}
MISHAPS = named(mirrored, squashed, crossed_out, scribbled_over, palm_lines)


def _nib(page: Grey, share: float) -> Grey:
    size = max(2, round(share * max(page.shape)))
    return as_grey(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size)))


def _moved(page: Grey, x: np.ndarray, y: np.ndarray) -> Grey:
    maps = x.astype(np.float32), y.astype(np.float32)
    return as_grey(cv2.remap(page, *maps, cv2.INTER_LINEAR, borderValue=(paper_of(page),)))


def _write(page: Grey, points: np.ndarray) -> None:
    """Draws with about the signature's own pen."""
    shade = float(np.quantile(page[page < 0.8 * paper_of(page)], 0.3))
    corners = np.column_stack([points.real, points.imag]).astype(np.int32)
    cv2.polylines(page, [corners], False, (shade,), max(2, max(page.shape) // 400), cv2.LINE_AA)
