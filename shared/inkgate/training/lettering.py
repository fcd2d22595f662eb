"""Type in many faces and sizes, as its cover of the page at 300 dpi."""

import string
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from matplotlib.ft2font import FT2Font
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from inkgate.errors import Refusal
from inkgate.signature.arrays import Grey, as_grey
from inkgate.training.chance import between, noise, one_of, weighted
from inkgate.training.scripts import SCRIPTS, Script

SIDE = 768
_LATIN = "eeeetttaaaooiinnsshrrdlcumwfgypbvkjxqz"
_SYMBOLS = range(0xF000, 0xF2E0), range(0x2600, 0x27C0)


@dataclass(frozen=True)
class Face:
    path: Path
    alphabet: str


class Fonts:
    """Every font under a folder, sorted by what it can print."""

    def __init__(self, folder: Path) -> None:
        self.latin: list[Face] = []
        self.typewriters: list[Face] = []
        self.by_script: dict[Script, list[Face]] = {}
        self.symbols: list[Face] = []
        for path in sorted(folder.rglob("*.[ot]t[fc]")):
            font = FT2Font(str(path))
            codes = font.get_charmap()
            for symbols in _SYMBOLS:
                if len(held := [code for code in symbols if code in codes]) > 25:
                    self.symbols.append(Face(path, "".join(map(chr, held))))
            for script in SCRIPTS.values():
                if all(ord(letter) in codes for letter in script.letters + script.vowel_signs):
                    self.by_script.setdefault(script, []).append(Face(path, script.letters))
            if all(ord(letter) in codes for letter in string.ascii_letters):
                self.latin.append(Face(path, _LATIN))
                if any(word in path.name.lower() for word in ("cour", "cursor", "typew", "mono")):
                    self.typewriters.append(self.latin[-1])
        if not (self.latin and self.typewriters and self.symbols):
            raise Refusal(f"{folder} has too few kinds of font. Try `make build/fonts`.")

    def pick(self, rng: Generator) -> Face:
        if rng.random() < 0.14:
            return self.pick_script(rng)[1]
        return one_of(rng, self.latin if rng.random() < 0.6 else self.typewriters)

    def pick_script(self, rng: Generator) -> tuple[Script, Face]:
        """A script, and a face that prints it. Most are sans-serif, as a pen's letters are."""
        script = weighted(rng, {each: each.weight for each in self.by_script})
        faces = self.by_script[script]
        plain = [
            face for face in faces if "Sans" in face.path.name and "Bold" not in face.path.name
        ]
        return script, one_of(rng, plain if plain and rng.random() < 0.7 else faces)


def words(rng: Generator, face: Face, count: int) -> str:
    case = one_of(rng, (str.lower, str.title, str.title, str.upper))
    made = []
    for _ in range(count):
        numeric = face.alphabet == _LATIN and rng.random() < 0.15
        letters = "0123456789012345678900$%/-()*#:&X" if numeric else face.alphabet
        word = "".join(one_of(rng, letters) for _ in range(rng.integers(1, 10)))
        made.append(case(word) + one_of(rng, ("",) * 8 + (".", ",")))
    return " ".join(made)


def line_of_type(text: str, face: Face, size: float) -> Grey:
    font = ImageFont.truetype(face.path, size)
    left, top, right, bottom = font.getbbox(text)
    image = Image.new("L", (int(right - left) + 4, int(bottom - top) + 4))
    ImageDraw.Draw(image).text((2 - left, 2 - top), text, 255, font)
    return np.asarray(image)


def paste(page: Grey, mark: Grey, left: float, top: float) -> None:
    """Lays the mark on the page, in place. Whatever falls off the page is lost."""
    x, y = int(left), int(top)
    mark = mark[max(0, -y) :, max(0, -x) :]
    under = page[max(0, y) :, max(0, x) :][: mark.shape[0], : mark.shape[1]]
    np.maximum(under, mark[: under.shape[0], : under.shape[1]], out=under)


def paragraphs(rng: Generator, fonts: Fonts) -> Grey:
    """Anything from a page of text to a few captions."""
    page = np.zeros((SIDE, SIDE), np.uint8)
    dense = rng.random() < 0.4
    face, size, top = fonts.pick(rng), between(rng, 20, 75), rng.uniform(-20, 60)
    while top < SIDE:
        if not dense:
            face, size = fonts.pick(rng), between(rng, 16, 75 if rng.random() < 0.7 else 200)
        count = int(SIDE / size / 2.5) + 1 if dense else int(rng.integers(1, 5))
        line = line_of_type(words(rng, face, count), face, size)
        if rng.random() < 0.08:
            line = line.copy()
            line[-int(rng.integers(2, 6)) :] = 255
        paste(page, line, rng.uniform(-40, 40 if dense else SIDE * 0.6), top)
        top += size * rng.uniform(1, 1.6) + (0 if dense else between(rng, 3, 160))
    return worn(page, rng) if rng.random() < 0.55 else page


def label(rng: Generator, fonts: Fonts) -> Grey:
    """A word or a number by itself, such as a caption or a cheque's code line."""
    face = one_of(rng, fonts.latin) if rng.random() < 0.75 else fonts.pick(rng)
    digits = " ".join(str(rng.integers(10 ** rng.integers(1, 7))) for _ in range(3))
    kinds = {words(rng, face, int(rng.integers(1, 4))): 6.0, one_of(rng, "Xx"): 1.0}
    text = digits if face.alphabet == _LATIN and rng.random() < 0.25 else weighted(rng, kinds)
    line = np.pad(line_of_type(text, face, between(rng, 22, 90)), 40)
    return worn(line, rng) if rng.random() < 0.25 else line


def worn(cover: Grey, rng: Generator) -> Grey:
    """Swells and breaks type, as a ribbon, a rubber stamp or a copy of a copy does."""
    soft = cv2.GaussianBlur(cover, (0, 0), rng.uniform(0.7, 2.2)).astype(np.float32) / 255
    uneven = rng.uniform(0.03, 0.3) * noise(rng, cover.shape, between(rng, 1.5, 5))
    uneven += rng.uniform(0, 0.2) * noise(rng, cover.shape, between(rng, 12, 80))
    inked = np.maximum(soft * (1 + uneven) - rng.uniform(0.1, 0.45), 0)
    return as_grey(cv2.convertScaleAbs(inked, alpha=255 / between(rng, 0.04, 0.4)))
