"""What else is printed or stamped on a page, as its cover at 300 dpi."""

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from inkgate.signature.arrays import Grey, as_grey
from inkgate.training.chance import between, noise, one_of
from inkgate.training.lettering import SIDE, Fonts, line_of_type, paste, words, worn

_FRACTION_BITS = 4  # OpenCV draws at fixed-point coordinates
_FULL_TURN = np.linspace(0, 2 * np.pi, 181)


def rules(rng: Generator, fonts: Fonts) -> Grey:
    """Signing lines, ruled and squared paper, combs and boxes."""
    page, weight = _blank(), between(rng, 1, 9)
    if rng.random() < 0.25:
        pitch = between(rng, 30, 160)
        for place in np.arange(rng.uniform(0, pitch), SIDE, pitch):
            _draw(page, np.array([0, SIDE]) + 1j * place, weight / 2)
        return np.maximum(page, page.T) if rng.random() < 0.4 else page
    for _ in range(rng.integers(1, 4)):
        start, length = (
            complex(rng.uniform(-300, 300), rng.uniform(0, SIDE)),
            between(rng, 250, 1400),
        )
        mark = _blank()
        _draw(mark, start + np.array([0, length]), weight)
        style = rng.random()
        if style < 0.3:
            period = weight * rng.uniform(2, 8) + 3
            mark[:, np.arange(SIDE) % period > rng.uniform(0.25, 0.8) * period] = 0
        elif style < 0.4:
            _draw(mark, start + np.array([0, length]) + 1j * (2 * weight + 4), weight / 2)
        elif style < 0.55:
            for tick in np.arange(0, length, between(rng, 35, 90)):
                _draw(mark, start + tick - np.array([0, 10j * (weight + 2)]), weight)
        elif style < 0.65:
            paste(
                mark, line_of_type("X", one_of(rng, fonts.latin), 60), start.real, start.imag - 60
            )
        page = np.maximum(page, mark)
    for _ in range(rng.integers(0, 3)):
        size = complex(between(rng, 35, 900), between(rng, 35, 450))
        _draw(page, _box(_anywhere(rng), size, one_of(rng, (0, 0, 15, 40))), weight)
    return worn(page, rng) if weight > 2.5 and rng.random() < 0.4 else page


def ornaments(rng: Generator, fonts: Fonts) -> Grey:
    """Logos, symbols, bar codes, charts and halftone pictures."""
    page = _blank()
    for _ in range(rng.integers(4, 10)):
        place, size, kind = _anywhere(rng), between(rng, 40, 320), rng.random()
        if kind < 0.2:
            _centre(page, _crest(rng, fonts, round(size) + 50), place)
            continue
        if kind < 0.5:
            face = one_of(rng, fonts.symbols)
            paste(
                page, line_of_type(one_of(rng, face.alphabet), face, size), place.real, place.imag
            )
            continue
        corners = one_of(rng, (3, 4, 4, 6, 180, 180))
        outline = np.exp(1j * np.linspace(0, 2 * np.pi, corners + 1) + one_of(rng, (0, 0.785j)))
        outline = place + size * (outline.real + 1j * outline.imag * one_of(rng, (1, 1, 0.5)))
        inside = _blank()
        cv2.fillPoly(inside, [_fixed(outline)], (255,), cv2.LINE_AA, _FRACTION_BITS)
        if kind < 0.8:
            page = np.maximum(page, np.minimum(inside, _filling(rng)))
        elif kind < 0.9:
            page = as_grey(cv2.absdiff(page, inside))
        _draw(page, outline, between(rng, 2, 14))
    return worn(page, rng) if rng.random() < 0.4 else page


def signing_line(rng: Generator, fonts: Fonts) -> Grey:
    """One line across the middle, where the writing is: solid or dotted, often with its X."""
    page, weight = _blank(), between(rng, 1.2, 7)
    start = complex(rng.uniform(-100, 380), SIDE / 2)
    _draw(page, start + np.array([0, between(rng, 400, 1200)]), weight)
    if rng.random() < 0.35:
        period = weight * rng.uniform(2, 8) + 3
        page[:, np.arange(SIDE) % period > rng.uniform(0.2, 0.8) * period] = 0
    if rng.random() < 0.5:
        size = between(rng, 25, 100)
        cross = line_of_type(one_of(rng, "XXx"), one_of(rng, fonts.latin), size)
        paste(page, cross, start.real + rng.uniform(-50, 20), start.imag - size)
    return page


def punched_holes(rng: Generator, fonts: Fonts) -> Grey:
    """Holes that show the lid behind them, or only the shadow along their rims."""
    page, radius = _blank(), rng.uniform(22, 48)
    for _ in range(rng.integers(2, 6)):
        hole, rim = _blank(), _anywhere(rng) + radius * np.exp(1j * _FULL_TURN)
        cv2.fillPoly(hole, [_fixed(rim)], (255,), cv2.LINE_AA, _FRACTION_BITS)
        if rng.random() < 0.5:
            hole = as_grey(cv2.subtract(hole, np.roll(hole, rng.integers(-7, 8, 2), (0, 1))))
            if rng.random() < 0.5:
                _draw(hole, rim, rng.uniform(1, 4))
        page = np.maximum(page, hole)
    return page


def dust(rng: Generator, fonts: Fonts) -> Grey:
    """Specks, and the patches of dirt that a copier leaves."""
    specks = noise(rng, (SIDE, SIDE), between(rng, 2, 14))
    specks += rng.uniform(0, 0.7) * noise(rng, (SIDE, SIDE), between(rng, 30, 200))
    return as_grey(cv2.convertScaleAbs(np.maximum(specks - rng.uniform(2.3, 3.8), 0), alpha=900))


def stamp(rng: Generator, fonts: Fonts) -> Grey:
    """A stamp: round, oval or square, or only lines of lettering."""
    page, face, middle = _blank(), one_of(rng, fonts.latin), complex(SIDE, SIDE) / 2
    radius, weight, shape = rng.uniform(110, 300), between(rng, 1.2, 8), rng.random()
    size = radius * rng.uniform(0.14, 0.24)
    if shape < 0.55:
        for ring in (radius, radius - 1.4 * size, radius + 2 * weight + 3)[: rng.integers(1, 4)]:
            _draw(page, middle + ring * np.exp(1j * _FULL_TURN), weight)
        text = words(rng, face, 12).upper()
        for letter, angle in zip(text, np.arange(0, 6.1, 0.85 * size / radius), strict=False):
            glyph = Image.fromarray(line_of_type(letter, face, size))
            turned = np.asarray(
                glyph.rotate(-90 - np.degrees(angle), Image.Resampling.BICUBIC, True)
            )
            _centre(page, turned, middle + (radius - 0.7 * size) * np.exp(1j * angle))
    elif shape < 0.8:
        _draw(page, _box(middle, radius * complex(2.4, 1.3), one_of(rng, (0, 25))), weight)
    spacing = size * (1.3 if shape < 0.8 else rng.uniform(1.3, 4))
    for row in range(count := int(rng.integers(1, 4))):
        line = line_of_type(words(rng, face, 1 if shape < 0.55 else 3).upper(), face, size)
        _centre(page, line, middle + 1j * spacing * (row - (count - 1) / 2))
    if rng.random() < 0.2:
        squashed = as_grey(cv2.resize(page, None, fx=1, fy=0.65, interpolation=cv2.INTER_AREA))
        _centre(page := _blank(), squashed, middle)
    return worn(page, rng) if rng.random() < 0.7 else page


def security_pattern(rng: Generator, fonts: Fonts) -> Grey:
    """A cheque's ground: guilloche waves and rosettes, tiles, microprint or embossed letters."""
    page, kind, weight = _blank(), rng.random(), between(rng, 1, 3.2)
    if kind < 0.25:
        along = np.linspace(0, SIDE, 200)
        period, swing, drift = between(rng, 10, 200), between(rng, 3, 90), rng.normal(0, 0.02)
        for row in np.arange(-swing, SIDE + swing, between(rng, 7, 45)):
            for sign in (1, -1)[: 1 + (kind < 0.15)]:
                wave = row + sign * swing * np.sin(along / period + drift * row)
                _draw(page, along + 1j * wave, weight)
    elif kind < 0.7:
        for _ in range(rng.integers(1, 3)):
            middle, radius = _anywhere(rng), between(rng, 60, 500)
            along = radius * (rng.uniform(0, 1) + np.cos(_FULL_TURN) * 0.7)
            petal = along + 1j * radius * np.sin(_FULL_TURN) * rng.uniform(0.1, 0.7)
            for angle in np.linspace(0, 2 * np.pi, rng.integers(10, 40), endpoint=False):
                _draw(page, middle + petal * np.exp(1j * angle), weight)
    else:
        face = one_of(rng, fonts.symbols if kind < 0.8 else fonts.latin)
        text = one_of(rng, face.alphabet) if kind < 0.8 else words(rng, face, 1).upper()
        tile = np.pad(line_of_type(text, face, between(rng, 10, 220)), rng.integers(1, 20))
        page = np.tile(tile, SIDE // np.array(tile.shape) + 1)[:SIDE, :SIDE].copy()
        if kind > 0.88:  # embossing shows only as the shade along one side
            page = as_grey(cv2.subtract(page, np.roll(page, rng.integers(2, 6, 2), (0, 1))))
    return page


def bands(rng: Generator, fonts: Fonts) -> Grey:
    """Highlighter strokes and tinted panels: flat, and far broader than a pen."""
    page = _blank()
    for _ in range(rng.integers(1, 3)):
        middle = complex(SIDE, SIDE) / 2 + complex(*rng.normal(0, 130, 2))
        size = complex(between(rng, 200, 1200), between(rng, 28, 300))
        outline = _box(middle, size, one_of(rng, (0, 12)))
        cv2.fillPoly(page, [_fixed(outline)], (255,), cv2.LINE_AA, _FRACTION_BITS)
    streaks = 1 - rng.uniform(0, 0.08) * np.abs(noise(rng, (SIDE, 1), 4))
    return np.asarray(page * streaks, np.uint8)


def _crest(rng: Generator, fonts: Fonts, side: int) -> Grey:
    """An intricate crest that is the same on both sides."""
    half = np.zeros((side, side // 2), np.uint8)
    for _ in range(rng.integers(4, 14)):
        face, mark = one_of(rng, fonts.symbols), np.zeros_like(half)
        symbol = line_of_type(one_of(rng, face.alphabet), face, side * rng.uniform(0.15, 0.45))
        if rng.random() < 0.6:
            symbol = as_grey(cv2.morphologyEx(symbol, cv2.MORPH_GRADIENT, np.ones((3, 3))))
        _centre(mark, symbol, side * complex(rng.uniform(0.2, 0.5), rng.uniform(0.25, 0.75)))
        half = as_grey(cv2.absdiff(half, mark))
    return worn(np.hstack([half, half[:, ::-1]]), rng)


def _filling(rng: Generator) -> Grey:
    if rng.random() < 0.4:
        tones = noise(rng, (SIDE, SIDE), 60) + noise(rng, (SIDE, SIDE), between(rng, 1.5, 12))
        return np.asarray(255 * (tones > rng.normal(0, 0.7)), np.uint8)
    period = between(rng, 5, 40)
    bars = np.arange(SIDE) % period < period * rng.uniform(0.1, 0.6)
    if rng.random() < 0.4:
        bars = (rng.random(SIDE) < 0.5).repeat(rng.integers(2, 7))[:SIDE]
    hatching = np.tile(255 * bars.astype(np.uint8), (SIDE, 1))
    return np.asarray(Image.fromarray(hatching).rotate(one_of(rng, (0, 90, 45, 120))))


def _box(middle: complex, size: complex, rounding: float) -> np.ndarray:
    rounding = min(rounding, size.real / 2, size.imag / 2)
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False) + np.pi / 40
    across = np.sign(np.cos(angles)) * (size.real / 2 - rounding)
    down = np.sign(np.sin(angles)) * (size.imag / 2 - rounding)
    outline = middle + across + 1j * down + rounding * np.exp(1j * angles)
    return np.array([*outline, outline[0]])


def _blank() -> Grey:
    return np.zeros((SIDE, SIDE), np.uint8)


def _anywhere(rng: Generator) -> complex:
    return complex(*rng.uniform(0, SIDE, 2))


def _centre(page: Grey, mark: Grey, at: complex) -> None:
    paste(page, mark, at.real - mark.shape[1] / 2, at.imag - mark.shape[0] / 2)


def _draw(page: Grey, points: np.ndarray, weight: float) -> None:
    thickness = max(1, round(weight))
    cv2.polylines(page, [_fixed(points)], False, (255,), thickness, cv2.LINE_AA, _FRACTION_BITS)


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.column_stack([points.real, points.imag]) * 2**_FRACTION_BITS, np.int32)
