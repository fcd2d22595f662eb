"""Neat, upright writing in many scripts, made from fonts' centre lines, and the same in type."""

import cv2
import numpy as np
from numpy.random import Generator

from inkgate.signature.arrays import Grey, as_grey
from inkgate.training.chance import between, noise, one_of
from inkgate.training.inking import inked
from inkgate.training.lettering import Fonts, line_of_type, paste, worn

EM = 72  # pixels
MARGIN = 40
WAVELENGTHS = 240, 110, 55, 28  # pixels


def neat_handwriting(rng: Generator, fonts: Fonts) -> Grey:
    line = _centre_lines(_name(rng, fonts)).astype(np.float32)
    if rng.random() < 0.25:
        left, top, width, height = cv2.boundingRect(line.astype(np.uint8))
        row = one_of(rng, (top + height + 10, top + 0.2 * height))  # an underline or a headline
        ends = [(left + width * rng.uniform(*span), row + rng.uniform(-8, 8))
                for span in ((0, 0.3), (0.7, 1))]  # fmt: skip
        cv2.polylines(line, [np.array(ends, np.int32)], False, (1,))
    scale = between(rng, 0.75, 2.2)
    line = _bent(as_grey(cv2.GaussianBlur(line, (0, 0), 0.7)), scale, rng)
    line *= between(rng, 1, 2)  # a gel pen, or a black-and-white scan, leaves solid strokes
    line *= np.clip(1 + rng.uniform(0, 0.3) * noise(rng, line.shape, 25), 0.2, 1.5) / scale
    line *= noise(rng, line.shape, 9) < rng.uniform(1.5, 3.5)  # the pen is lifted here and there
    return inked(line, 0.2 * EM * scale, rng)


def typed_name(rng: Generator, fonts: Fonts) -> Grey:
    """The counter-example: such words unbent, in the font's own weight or as an even hairline."""
    name = _name(rng, fonts)
    if rng.random() < 0.1:
        brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (int(rng.integers(3, 6)),) * 2)
        name = as_grey(cv2.blur(cv2.dilate(_centre_lines(name) * np.uint8(255), brush), (2, 2)))
    scale = between(rng, 0.5, 1.8)
    name = as_grey(cv2.resize(name, None, fx=scale, fy=scale))
    return worn(name, rng) if rng.random() < 0.15 else name


def _name(rng: Generator, fonts: Fonts) -> Grey:
    """One to three random words in one script, each of its own size."""
    script, face = fonts.pick_script(rng)
    words = [
        line_of_type(script.word(rng), face, EM * rng.uniform(0.875, 1.125))
        for _ in range(one_of(rng, (1, 2, 2, 3)))
    ]
    lefts = np.cumsum([MARGIN, *(word.shape[1] + EM * rng.uniform(0.3, 1.6) for word in words)])
    height = max(len(word) for word in words) + 2 * MARGIN
    name = np.zeros((height, int(lefts[-1]) + MARGIN), np.uint8)
    for word, left in zip(words, lefts, strict=False):
        paste(name, word, left, (height - len(word)) / 2 + rng.normal(0, 3))
    return name


def _centre_lines(letters: Grey) -> Grey:
    """Zhang and Suen's thinning. The result is 1 on the lines."""
    # Bit 0 is the neighbour above, and the others follow clockwise.
    bits = np.array([[128, 1, 2], [64, 0, 4], [32, 16, 8]], np.float32)
    ring = np.arange(256)[:, None] >> np.arange(8) & 1
    count, arcs = ring.sum(axis=1), (ring < np.roll(ring, -1, axis=1)).sum(axis=1)
    above, right, below, left = ring[:, ::2].T
    needed = (count < 2) | (count > 6) | (arcs != 1)
    passes = needed | (right & below & (above | left)), needed | (above & left & (right | below))
    lines, before = (letters > 127).astype(np.uint8), -1
    while before != (before := cv2.countNonZero(lines)):
        for stays in passes:
            lines &= as_grey(cv2.LUT(cv2.filter2D(lines, -1, bits), stays.astype(np.uint8)))
    return lines


def _bent(line: np.ndarray, scale: float, rng: Generator) -> np.ndarray:
    """Enlarged, stretched and slanted, and bent by two sine waves at each wavelength."""
    height, width = line.shape
    y, x = np.mgrid[0:height:2, 0:width:2].astype(np.float32)
    places = x + 1j * y + rng.normal(0.05, 0.18) * (y - height / 2)
    unsteady = rng.uniform(0.01, 0.033)
    for wavelength in WAVELENGTHS * 2:
        wave, sway = np.exp(1j * rng.uniform(0, 2 * np.pi, 2))
        phase = 2 * np.pi * ((x * wave.real + y * wave.imag) / wavelength + rng.random())
        places += unsteady * wavelength * sway * np.sin(phase)
    size = round(width * scale * between(rng, 0.75, 1.3)), round(height * scale)
    maps = [cv2.resize(each.astype(np.float32), size) for each in (places.real, places.imag)]
    return np.asarray(cv2.remap(line, maps[0], maps[1], cv2.INTER_LINEAR))
