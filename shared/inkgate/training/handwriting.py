"""Synthetic handwriting of every kind that a form receives, as its cover of the page at 300 dpi."""

import string
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
from HersheyFonts import HersheyFonts
from numpy.random import Generator

from inkgate.evaluation.synthetic.hand import Path, perform, vary
from inkgate.evaluation.synthetic.plan import Move, Plan, invent_plan
from inkgate.signature.arrays import Grey
from inkgate.training.chance import between, one_of, weighted
from inkgate.training.inking import inked

MARGIN = 16
MAX_SIDE = 1500
_HERSHEY_BASELINE, _HERSHEY_UNIT = 9, 11  # its y runs down, and a small letter is about this high


def handwriting(rng: Generator) -> Grey:
    kinds = {invent_plan: 2.3, _scrawl: 2.3, _sweeps: 3, _cursive: 2, _block: 1.4, _characters: 0.7}
    kind = weighted(rng, kinds)
    plan = vary(_with_dashes(kind(rng), rng), rng, rng.uniform(0.3, 1.4))
    tremor = 0 if rng.random() < 0.8 else rng.uniform(0.01, 0.05)
    path = perform(plan, rng, fluency=rng.uniform(0.1, 1.1), tremor=tremor)
    stretched = path.points.real * between(rng, 0.7, 1.5) + 1j * path.points.imag
    return _traced(replace(path, points=_wandering(stretched, rng)), rng)


def _with_dashes(plan: Plan, rng: Generator) -> Plan:
    """Underlines, headlines, stems and dots: the strokes that are most like print."""
    moves = list(zip(plan.targets, plan.turns, plan.force > 0, strict=True))
    width = np.ptp(plan.targets.real)
    for _ in range(weighted(rng, {0: 4, 1: 3, 2: 2, 3: 1})):
        level, upright, dot = (
            (width * rng.uniform(0.3, 1.1), 0),
            (between(rng, 2, 8), 1.57),
            (0.2, 0),
        )
        length, angle = weighted(rng, {level: 3, upright: 2, dot: 1})
        half = length / 2 * np.exp(1j * rng.normal(angle, one_of(rng, (0.04, 0.15, 0.5))))
        middle = one_of(rng, list(plan.targets)) + complex(*rng.normal(0, 0.8, 2))
        if (length, angle) == level and rng.random() < 0.4:  # clear of the letters, below them
            middle = complex(plan.targets.real.mean(), plan.targets.imag.min() - rng.random())
        moves.append((middle - half, rng.normal(0, 1), rng.random() < 0.3))
        moves.append((middle + half, rng.normal(0, one_of(rng, (0.08, 0.3))), True))
        if rng.random() < 0.25:  # and back along nearly the same line
            moves.append((middle - half * complex(rng.random(), rng.normal(0, 0.05)), 0.05, True))
    return _plan(moves, rng)


def _scrawl(rng: Generator) -> Plan:
    """No letters at all: long sweeps, rings and zigzags, with knots of small loops among them."""
    width, height = rng.uniform(6, 22), rng.uniform(3, 12)
    moves: list[Move] = [(0, 0, False)]
    for _ in range(rng.integers(3, 10)):
        here, kind = moves[-1][0], rng.random()
        there = complex(width * rng.random(), height * rng.random())
        if kind < 0.5:
            moves.append((there, np.clip(rng.normal(0, one_of(rng, (0.3, 1.6))), -3.5, 3.5), True))
        elif kind < 0.62:
            turn = one_of(rng, (-1, 1)) * rng.uniform(1.2, 3)
            moves += [(there, turn, True), (here + complex(*rng.normal(0, 1, 2)), turn, True)]
        elif kind < 0.85:
            swing, pace = between(rng, 0.5, 4) * complex(rng.normal(0.3, 0.3), 1), rng.random()
            turn = rng.normal(0, 1.5)
            for step in range(1, rng.integers(3, 11)):
                end = here + step * (0.15 + 0.6 * pace) + step % 2 * swing * rng.uniform(0.5, 1.3)
                moves.append((end, np.clip(rng.normal(turn, 0.6), -3.5, 3.5), True))
        else:
            dash = between(rng, 0.1, 2) * np.exp(1j * rng.normal(0.5, 0.7))
            moves += [(there, 0, False), (there + dash, rng.normal(0, 1), True)]
    return _plan(moves, rng)


def _sweeps(rng: Generator) -> Plan:
    """Wide flat ovals and long, nearly straight tails round a small knot, as in Persian."""
    width, flatness = rng.uniform(10, 26), rng.uniform(0.1, 0.6)
    sway = one_of(rng, (0.3, 1))  # a quick hand draws nearly level and straight
    moves: list[Move] = [(0, 0, False)]
    for _ in range(rng.integers(2, 6)):
        here, kind = moves[-1][0], rng.random()
        way = np.exp(1j * rng.normal(0.05, 0.15) * sway) * (-1 if here.real > 0 else 1)
        length = width * rng.uniform(0.5, 1)
        if kind < 0.4:
            angles = rng.uniform(0, 7) + one_of(rng, (-0.3, 0.3)) * np.arange(rng.integers(12, 24))
            oval = way * length / 2 * (np.cos(angles) + 1j * flatness * np.sin(angles))
            moves += [(point, 0, True) for point in here + (oval - oval[0])[1:]]
        elif kind < 0.8:
            moves.append((here + way * length, rng.normal(0, 0.25) * sway, True))
        else:
            knot = here + rng.normal(0, 1.2, (rng.integers(2, 7), 2)) @ (1, 1j)
            moves += [(point, rng.normal(0, 1.5), True) for point in knot]
    return _plan(moves, rng)


def _cursive(rng: Generator) -> Plan:
    words = [_word(rng, string.ascii_lowercase).capitalize() for _ in range(rng.integers(1, 4))]
    return _spelt(" ".join(words), one_of(rng, ("scripts", "cursive")), rng, joined=0.85)


def _block(rng: Generator) -> Plan:
    """Block capitals, separate small letters, or a date or an amount."""
    alphabet = one_of(rng, (string.ascii_uppercase, string.ascii_lowercase, "0123456789/.-"))
    text = " ".join(_word(rng, alphabet) for _ in range(rng.integers(1, 3)))
    return _spelt(text, weighted(rng, {"futural": 5, "greek": 1}), rng, joined=rng.uniform(0, 0.3))


def _characters(rng: Generator) -> Plan:
    """Separate square characters, of mostly level and upright strokes, as in Chinese."""
    moves: list[Move] = []
    size, joined = rng.uniform(3, 6), rng.uniform(0, 0.6)
    for place in np.cumsum(rng.uniform(1, 1.6, rng.integers(2, 5))):
        for stroke in range(rng.integers(3, 11)):
            middle = size * complex(place + rng.uniform(-0.3, 0.3), rng.uniform(0.1, 0.9))
            angle = rng.normal(one_of(rng, (0.15, 0.15, -1.57, -1.57, -2.3, -0.8)), 0.12)
            half = size * between(rng, 0.08, 0.5) * np.exp(1j * angle)
            moves.append((middle - half, rng.normal(0, 0.6), stroke > 0 and rng.random() < joined))
            moves.append((middle + half, rng.normal(0, 0.35), True))
    return _plan(moves, rng)


def _word(rng: Generator, alphabet: str) -> str:
    return "".join(one_of(rng, alphabet) for _ in range(rng.integers(2, 8)))


def _spelt(text: str, face: str, rng: Generator, joined: float) -> Plan:
    """Hershey's single-stroke letters give the pen's targets. No two come out alike."""
    moves: list[Move] = []
    left, slant, spacing = 0.0, rng.normal(0.1, 0.25), rng.uniform(0.9, 1.3)
    for letter in text:
        strokes = _strokes(face, letter)
        size = between(rng, 0.8, 1.25) * (between(rng, 1, 1.8) if not moves else 1)
        turn, skew = size * np.exp(1j * rng.normal(0, 0.08)), complex(*rng.normal(0, 0.09, 2))
        origin = complex(left, rng.normal(0, 0.12))
        for index, stroke in enumerate(strokes):
            points = stroke * turn + stroke.conj() * skew + complex(*rng.normal(0, 0.07, 2))
            points = points + slant * points.imag + origin
            linked = bool(moves) and rng.random() < (joined / 3 if index else joined)
            moves.append((points[0], rng.normal(0, 0.5), linked))
            moves += [(point, rng.normal(0, 0.2), True) for point in points[1:]]
        left += size * spacing * max((stroke.real.max() for stroke in strokes), default=1.2)
    return _plan(moves, rng)


@cache
def _font(face: str) -> HersheyFonts:
    font = HersheyFonts()
    font.load_default_font(face)
    return font


def _strokes(face: str, letter: str) -> Sequence[np.ndarray]:
    strokes = [
        np.array([complex(x, _HERSHEY_BASELINE - y) for x, y in stroke]) / _HERSHEY_UNIT
        for stroke in _font(face).strokes_for_text(letter)
    ]
    # Every other corner of a curve is enough, since the hand rounds them.
    return [np.append(each[:-1:2], each[-1]) if len(each) > 5 else each for each in strokes]


def _plan(moves: Iterable[Move], rng: Generator) -> Plan:
    targets, turns, down = (np.array(column) for column in zip(*moves, strict=True))
    force = down * rng.uniform(0.5, 1.2, len(down))
    force[-1] = 1  # so that there is always some ink
    return Plan(targets.astype(complex), turns.astype(float), force)


def _wandering(points: np.ndarray, rng: Generator) -> np.ndarray:
    """Slow waves, so that no line is quite straight and no curve quite round."""
    unsteady = between(rng, 0.0006, 0.016)
    for wavelength in (20, 7, 2.5):
        wave = complex(*rng.normal(0, 2 * np.pi / wavelength, 2))
        sway = complex(*rng.normal(0, wavelength * unsteady, 2))
        points = points + sway * np.sin((points * wave).real + rng.uniform(0, 7))
    return points


def _traced(path: Path, rng: Generator) -> Grey:
    """Ink is laid along the path by pressure, spread by the nib, and taken up by the paper."""
    extent = max(np.ptp(path.points.real), np.ptp(path.points.imag), 1)
    scale = min(between(rng, 16, 75), MAX_SIDE / extent)
    # A long stroke's few samples would show as corners, so they are smoothed.
    pairs = path.points.conj().view(float).reshape(-1, 2) * scale
    points = cv2.GaussianBlur(cv2.resize(pairs, (2, 4 * len(pairs))), (1, 9), 0) @ (1, 1j)
    points += complex(MARGIN - points.real.min(), MARGIN - points.imag.min())
    travelled = np.append(0, np.abs(np.diff(points)).cumsum())
    steps = np.arange(0, travelled[-1], 0.25)
    spots = np.interp(steps, travelled, points)
    pressure = np.interp(steps, travelled, path.pressure.repeat(4))
    flow = (pressure > 0.05) * (pressure / path.pressure.max()) ** rng.uniform(0, 1.1)
    if rng.random() < 0.1:  # a pad that reports few points, or drops some, draws dots or dashes
        period = between(rng, 6, 24)
        pace = steps + period * np.sin(steps / (6 * period))
        share = between(rng, 0.08, 0.8)
        flow = (pressure > 0.05) * (pace % period < share * period) * max(1, 7 / (share * period))
    height, width = int(points.imag.max()) + MARGIN, int(points.real.max()) + MARGIN
    places = spots.imag.astype(int) * width + spots.real.astype(int)
    laid = np.bincount(places, flow / 4, height * width).astype(np.float32).reshape(height, width)
    return inked(laid, scale, rng)
