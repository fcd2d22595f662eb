"""Layers of ink become a scanned crop, and the truth about each of its pixels."""

import colorsys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import cv2
import numpy as np
from numpy.random import Generator

from inkgate.signature.arrays import Grey, as_grey
from inkgate.signature.cleaning.view import as_input
from inkgate.signature.images import in_colour
from inkgate.training import grounds, printing
from inkgate.training.chance import between, one_of, some_of, weighted
from inkgate.training.handwriting import handwriting
from inkgate.training.lettering import Fonts, label, paragraphs
from inkgate.training.neat import neat_handwriting, typed_name
from inkgate.training.scanning import scanned

HEIGHT, WIDTH = 160, 224  # of a crop, as the network sees it
STOCK = 400  # layers of each kind that are kept
REUSE = 10  # times that a layer is used, on average: drawing it costs more than laying it


@dataclass(frozen=True, eq=False)
class Crop:
    """One training example. Each array has its channels last."""

    seen: Grey  # the network's input
    truth: Grey  # how surely each pixel holds pen, and how surely other ink
    weights: Grey  # how much each of those answers matters


class Kind(Protocol):
    """Draws a layer of one kind."""

    def __call__(self, rng: Generator, fonts: Fonts) -> Grey: ...


# The chance that a page with any print on it has each kind.
PRINTED: dict[Kind, float] = {
    paragraphs: 0.42,
    typed_name: 0.06,
    printing.rules: 0.2,
    printing.signing_line: 0.24,
    printing.ornaments: 0.11,
    printing.punched_holes: 0.04,
    printing.dust: 0.06,
    grounds.speckle: 0.05,
    grounds.squared_paper: 0.03,
}
PATTERNS: dict[Kind, float] = {
    printing.security_pattern: 0.17,
    grounds.guilloche: 0.11,
    grounds.screened_lettering: 0.08,
}

# What a sparse page has one of. Without these, whatever stands alone would be taken for a pen's.
LONE_PRINT: dict[Kind, float] = {
    label: 5,
    typed_name: 0.5,
    printing.signing_line: 2,
    printing.rules: 1.2,
    printing.punched_holes: 0.5,
    printing.dust: 0.5,
    printing.stamp: 0.8,
}


class Stock:
    """Layers of one kind, which are drawn afresh now and then."""

    def __init__(self, draw: Callable[[Generator], Grey]) -> None:
        self._draw = draw
        self._layers: list[Grey] = []

    def take(self, rng: Generator) -> Grey:
        if not self._layers or rng.random() < 1 / REUSE:
            self._layers = [*self._layers[-STOCK:], self._draw(rng)]
        return one_of(rng, self._layers)


class Page:
    """A page being drawn, with the truth about its inks. Inks multiply, as filters do."""

    def __init__(self, rng: Generator, coloured: bool) -> None:
        self._rng, self._coloured = rng, coloured
        self._zoom = between(rng, 0.27, 0.78)  # the network's pixels to one at 300 dpi
        self._detail = min(rng.uniform(1, 2.2), 1.1 / self._zoom)  # the scan's to the network's
        self._angle = weighted(rng, {0.0: 7, 90.0: 1, 180.0: 0.5, 270.0: 1, rng.uniform(0, 360): 1})
        self.shape = round(HEIGHT * self._detail), round(WIDTH * self._detail)
        paper = _tint(rng.random(), rng.uniform(0, 0.35) * (rng.random() < 0.5), 1)
        self.image: Grey = np.full(self.shape, 255, np.uint8)
        if coloured:
            self.image = np.dstack([np.full(self.shape, 255 * each, np.uint8) for each in paper])
        self.pen, self.other = np.zeros((2, *self.shape), np.uint8)

    def placed(self, layer: Grey, tilt: float, stray: float = 0.25) -> Grey:
        """Turns a layer by about `tilt` degrees, and moves it by about `stray` of its size."""
        rng = self._rng
        middle = np.array(layer.shape[::-1]) * (0.5 + stray * rng.uniform(-1, 1, 2))
        scale = self._zoom * self._detail * between(rng, 0.8, 1.25)
        move = cv2.getRotationMatrix2D(middle.tolist(), self._angle + rng.normal(0, tilt), scale)
        move[:, 2] += np.array(self.shape[::-1]) * rng.uniform(0.3, 0.7, 2) - middle
        return as_grey(cv2.warpAffine(layer, move, self.shape[::-1]))

    def write(self, cover: Grey, colour: np.ndarray) -> None:
        self.tint(cover, colour)
        self.pen = np.maximum(self.pen, cover)

    def print(self, cover: Grey, colour: np.ndarray) -> None:
        self.tint(cover, colour)
        shade = cv2.convertScaleAbs(cover, alpha=1 - colour.mean())
        self.other = np.maximum(self.other, as_grey(shade))

    def tint(self, cover: Grey, colour: np.ndarray) -> None:
        shares = colour if self._coloured else [colour @ (0.3, 0.59, 0.11)]
        passed = [cv2.convertScaleAbs(cover, alpha=share - 1, beta=255) for share in shares]
        self.image = as_grey(cv2.multiply(self.image, cv2.merge(passed), scale=1 / 255))

    def smear(self) -> None:
        """Blurs everything along one direction, as when the slip moves."""
        rng, streak = self._rng, np.zeros((25, 25), np.float32)
        angle = one_of(rng, (0, np.pi / 2, rng.uniform(0, np.pi)))
        half = between(rng, 2, 6) * self._detail * np.array([np.cos(angle), np.sin(angle)])
        cv2.polylines(streak, [np.array([12 - half, 12 + half], np.int32)], False, (1,))
        self.image, self.pen, self.other = (
            as_grey(cv2.filter2D(each, -1, streak / streak.sum()))
            for each in (self.image, self.pen, self.other)
        )


class CropSource:
    """Draws crops without end. The same generator gives the same ones."""

    def __init__(self, fonts: Fonts, rng: Generator, sparse: float = 0) -> None:
        """`sparse` is the share of pages that have one piece of print, and often no writing."""
        self._rng, self._sparse = rng, sparse
        self._hands = Stock(handwriting)
        self._fonts = fonts
        self._stocks: dict[Kind, Stock] = {}

    def _layer(self, kind: Kind) -> Grey:
        stock = self._stocks.setdefault(kind, Stock(partial(kind, fonts=self._fonts)))
        return stock.take(self._rng)

    def crop(self) -> Crop:
        rng = self._rng
        mode = weighted(rng, {"colour": 4, "grey": 3.5, "black and white": 2.5})
        page, bilevel = Page(rng, mode == "colour"), mode == "black and white"
        palest = 0.8 if bilevel else 0.4
        sparse = self._sparse and rng.random() < self._sparse
        for _ in range(weighted(rng, {0: 1, 1: 1.3} if sparse else {0: 1, 1: 7.6, 2: 1.4})):
            colour = _pen_colour(rng, palest if rng.random() < 0.85 else palest / 2.5)
            hand = self._layer(neat_handwriting) if rng.random() < 0.36 else self._hands.take(rng)
            page.write(page.placed(hand, tilt=one_of(rng, (1.5, 4, 15)), stray=0.2), colour)
        if sparse:
            self._lone_print(page, palest)
        elif rng.random() < 0.78:
            self._clutter(page, palest)
        if not bilevel and rng.random() < 0.04:
            page.smear()
        return _crop(scanned(page.image, rng, bilevel), page)

    def _lone_print(self, page: Page, palest: float) -> None:
        rng, colour = self._rng, _print_colour(self._rng, palest)
        if rng.random() < 0.12:
            page.print(_frame(page.shape, rng), colour)
        else:
            kind, tilt = weighted(rng, LONE_PRINT), one_of(rng, (1, 1, 1, 8))
            page.print(page.placed(self._layer(kind), tilt, stray=0.3), colour)

    def _clutter(self, page: Page, palest: float) -> None:
        rng = self._rng
        for kind in some_of(rng, PRINTED, most=2):
            tilt = 1 if rng.random() < 0.92 else 15
            page.print(page.placed(self._layer(kind), tilt), _print_colour(rng, palest))
        if rng.random() < 0.1:
            page.print(_frame(page.shape, rng), _print_colour(rng, palest))
        if rng.random() < 0.18:
            hue = one_of(rng, (0, 0, 0.62, 0.68, 0.76, rng.random())) + rng.normal(0, 0.02)
            colour = _tint(hue, rng.uniform(0.3, 0.9), rng.uniform(0.2, 0.9))
            page.print(page.placed(self._layer(printing.stamp), tilt=15), colour)
        for kind in some_of(rng, PATTERNS, most=1):
            darkest = 1 if kind is grounds.screened_lettering else 0.75
            colour = 1 - (1 - _print_colour(rng, 0.8)) * darkest * between(rng, 0.15, 1)
            page.print(page.placed(self._layer(kind), one_of(rng, (1, 20)), stray=0.1), colour)
        if rng.random() < 0.15:
            colour = _tint(rng.random(), rng.uniform(0, 0.75), rng.uniform(0.7, 1))
            page.tint(page.placed(self._layer(printing.bands), tilt=2, stray=0.1), colour)
        if rng.random() < 0.1:  # show-through
            typed = rng.random() < 0.75
            behind = self._layer(paragraphs) if typed else self._hands.take(rng)
            mirrored, darkest = page.placed(behind, tilt=2)[:, ::-1], 0.4 if typed else 0.14
            cover = as_grey(cv2.GaussianBlur(mirrored, (0, 0), rng.uniform(0.6, 2)))
            page.print(cover, np.full(3, 1 - darkest * rng.uniform(0.3, 1)))


def _crop(scan: Grey, page: Page) -> Crop:
    def shrunk(image: Grey) -> Grey:
        return as_grey(cv2.resize(image, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA))

    seen = in_colour(as_input(shrunk(scan)))
    pen, other = shrunk(page.pen) / np.float32(255), shrunk(page.other) / np.float32(255)
    is_pen, is_other = np.clip(6 * pen - 0.3, 0, 1), np.clip(8 * other - 0.6, 0, 1)
    # Bare paper hardly matters, since the scan itself says where a stroke ends.
    paper = cv2.morphologyEx(seen, cv2.MORPH_OPEN, np.ones((11, 11), np.uint8))
    stands_out = np.sqrt((seen - paper).max(axis=2) / np.float32(255))
    fringe = cv2.dilate(is_pen, np.ones((3, 3), np.uint8)) * (1 - is_pen) * (1 - is_other)
    weight = (0.03 + np.maximum(stands_out, 0.5 * is_pen * (stands_out > 0.15))) * (
        1 - 0.9 * fringe
    )
    # A stroke that is lost stays lost, while the references can choose to leave print out.
    weight *= 0.6 + 0.4 * is_pen
    truth, weights = (
        np.dstack([is_pen, is_other]),
        np.dstack([weight, weight * (0.1 + 0.3 * is_pen)]),
    )
    return Crop(seen, *(as_grey(cv2.convertScaleAbs(each, alpha=255)) for each in (truth, weights)))


def _frame(shape: tuple[int, int], rng: Generator) -> Grey:
    """A box that the crop was cut along, or that lies askew in it."""
    frame, size = np.zeros(shape, np.uint8), np.array(shape[::-1])
    for _ in range(rng.integers(1, 3)):
        inset, askew = (24, 1) if rng.random() < 0.6 else (80, 7)
        sides = size - rng.uniform(-4, inset, 2)
        box = size / 2 + rng.normal(0, 4, 2), sides, rng.normal(0, askew)
        corners = cv2.boxPoints((box[0].tolist(), box[1].tolist(), box[2])) * 16
        thickness = int(rng.integers(1, 5))
        cv2.polylines(frame, [corners.astype(np.int32)], True, (255,), thickness, cv2.LINE_AA, 4)
    return frame


def _pen_colour(rng: Generator, palest: float) -> np.ndarray:
    hue = weighted(rng, {0.65: 6, 0.58: 1.5, 0.75: 0.7, 0.0: 0.7, 0.38: 0.5}) + rng.normal(0, 0.025)
    black = rng.random() < 0.35
    full = _tint(
        hue, rng.uniform(0.3, 1), rng.uniform(0.02, 0.2) if black else rng.uniform(0.2, 0.85)
    )
    return np.asarray(1 - (1 - full) * min(1, rng.uniform(palest, 1.4)))


def _print_colour(rng: Generator, palest: float) -> np.ndarray:
    if rng.random() < 0.3:  # or blue alone would come to mean a pen
        return _pen_colour(rng, palest)
    black = rng.random() < 0.7
    full = _tint(
        rng.random(), rng.random(), rng.uniform(0, 0.15) if black else rng.uniform(0.1, 0.7)
    )
    return np.asarray(1 - (1 - full) * min(1, rng.uniform(palest, 1.8)))


def _tint(hue: float, saturation: float, value: float) -> np.ndarray:
    """The shares of red, green and blue light that an ink lets through."""
    return np.array(colorsys.hsv_to_rgb(hue % 1, saturation, value))
