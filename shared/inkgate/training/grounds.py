"""Grounds that lie under a whole signature, as their cover of the page at 300 dpi."""

import cv2
import numpy as np
from numpy.random import Generator

from inkgate.signature.arrays import Grey, as_grey
from inkgate.training.chance import between, noise, one_of
from inkgate.training.lettering import SIDE, Fonts, line_of_type, paste, words, worn

_DOWN, _ACROSS = np.mgrid[:SIDE, :SIDE].astype(np.float32)


def screened_lettering(rng: Generator, fonts: Fonts) -> Grey:
    """A bank's name in large letters, outlined and filled with a screen of fine lines."""
    letters = np.zeros((SIDE, SIDE), np.uint8)
    face = fonts.pick(rng) if rng.random() < 0.7 else fonts.pick_script(rng)[1]
    size, top = between(rng, 90, 420), rng.uniform(-60, 200)
    while top < SIDE:
        text = words(rng, face, 4)[: int(2 * SIDE / size) + 1]
        line = line_of_type(text.upper() if rng.random() < 0.7 else text, face, size)
        paste(letters, line, rng.uniform(-100, 60), top)
        top += size * rng.uniform(0.9, 2)
    letters = as_grey(cv2.dilate(letters, _disc(between(rng, 1, size / 12))))
    outline = as_grey(cv2.morphologyEx(letters, cv2.MORPH_GRADIENT, _disc(between(rng, 2, 7))))
    angle, period = one_of(rng, (0.8, -0.8, rng.uniform(0, 3))), between(rng, 3.5, 12)
    screen = _lines(_ACROSS * np.cos(angle) + _DOWN * np.sin(angle), period, period / 3)
    inside, outside, edge = one_of(
        rng, ((1, 0, 1), (1, 0, 1), (0, 0, 1), (0, 1, 1), (1, 0, 0), (1, 0.4, 1), (0.4, 0.4, 1))
    )
    cover = np.maximum(screen * np.where(letters > 127, inside, outside), outline * edge)
    if rng.random() < 0.3:  # the outline is itself made of the screen's lines
        cover = np.maximum(np.minimum(outline, screen), cover * rng.uniform(0, 0.5))
    return np.asarray(cover, np.uint8)


def guilloche(rng: Generator, fonts: Fonts) -> Grey:
    """Close families of waves that cross one another, as ripples or as a net of long curves."""
    page, weight = np.zeros((SIDE, SIDE), np.uint8), between(rng, 1, 2.6)
    pitch, ripples = between(rng, 8, 36), rng.random() < 0.5
    for _ in range(rng.integers(1, 4)):
        period = between(rng, 8, 50) if ripples else between(rng, 100, 400)
        swing = between(rng, 5, 30) if ripples else period * rng.uniform(0.4, 1.2)
        wave = swing * np.sin(_ACROSS / period + _DOWN * rng.normal(0, 0.006) + rng.uniform(0, 7))
        page = np.maximum(page if ripples else page.T, _lines(_DOWN + wave, pitch, weight))
    return page


def squared_paper(rng: Generator, fonts: Fonts) -> Grey:
    pitch, weight = between(rng, 24, 110), between(rng, 1.2, 5)
    page = np.maximum(_lines(_ACROSS, pitch, weight), _lines(_DOWN, pitch, weight))
    return worn(page, rng) if weight > 2.5 and rng.random() < 0.4 else page


def speckle(rng: Generator, fonts: Fonts) -> Grey:
    """What a black-and-white scan leaves of a tinted ground."""
    page = np.zeros((SIDE, SIDE), np.uint8)
    density = between(rng, 0.0004, 0.012) * np.exp(rng.random() * noise(rng, page.shape, 150))
    for size in rng.uniform(1, 7, 3):
        specks = (rng.random(page.shape, np.float32) < density / size).astype(np.uint8) * 255
        page = np.maximum(page, as_grey(cv2.dilate(specks, _disc(size))))
    return page


def _lines(distance: np.ndarray, pitch: float, weight: float) -> Grey:
    """Smooth-edged lines wherever the distance is a multiple of the pitch."""
    off_line = np.abs(distance % pitch - pitch / 2)
    return np.asarray(255 * np.clip(weight / 2 + 0.5 - off_line, 0, 1), np.uint8)


def _disc(width: float) -> Grey:
    return as_grey(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(1, round(width)),) * 2))
