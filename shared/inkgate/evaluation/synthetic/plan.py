"""What a writer means to draw: the points that the pen aims for, in order.

A point is a complex number. The baseline is at 0 and small letters reach 1j.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

# A move: where it ends, the angle it turns through (anticlockwise), and whether it leaves ink.
Move = tuple[complex, float, bool]

# The gestures of joined-up writing, each as the ends and turns of its moves.
_GESTURES: tuple[tuple[tuple[complex, float], ...], ...] = (
    ((0.6 + 1j, 0.6), (0.7, 0.5)),  # as in i
    ((0.6 + 1j, 0.5), (0.7, 0.7), (1.3 + 1j, 0.7), (1.4, 0.6)),  # u
    ((0.5 + 1j, -0.7), (0.6, -0.4), (1.3 + 1j, -0.8), (1.4, -0.2)),  # n
    ((1 + 0.7j, 0.5), (0.4 + 1j, 1.5), (0.7 - 0.1j, 1.4)),  # e
    ((1.1 + 2j, 0.6), (0.6 + 2.6j, 1.6), (0.7 - 0.1j, 0.6)),  # l
    ((1.1 + 2.5j, 0.5), (0.5, 0.5), (1.3 + 1j, -0.8), (1.5, 0.1)),  # h
    ((1.2 + 1j, -0.5), (0.4, 1.7), (1.3 + 1j, 1), (1.4, 0.6)),  # a
    ((1.1 + 1j, -0.6), (0.6, 2.2), (1.1 + 1j, 2.2), (1.6 + 0.8j, 0.6)),  # o
    ((1.2 + 1j, -0.5), (0.4, 1.7), (1.4 + 2.4j, 0.6), (1.4, 0.4)),  # d
    ((0.8 + 1j, 0.4), (0.7 - 1.8j, -0.4), (0.1 - 1.3j, -1.5), (1.2 + 0.1j, -0.4)),  # j
    ((0.8 + 1.2j, 0.4), (1.1 + 0.1j, -1), (0.4 + 0.1j, -1), (1.3, 0.4)),  # s
    ((0.6 + 1.2j, 0.3), (1.2 + 0.9j, 0.5), (1.2, 0.7)),  # r
    ((0.7 + 0.5j, -0.4), (1.5, 0.5), (2.4 + 0.3j, 0.3)),  # letters worn down to a wave
)


@dataclass(frozen=True, eq=False)
class Plan:
    targets: NDArray[np.complex128]
    turns: NDArray[np.float64]
    force: NDArray[np.float64]  # how hard each move presses; 0 with the pen lifted


def invent_plan(rng: Generator) -> Plan:
    """A written-out name, or one time in three a compact monogram under large flourishes."""
    monogram = rng.random() < 1 / 3
    moves: list[Move] = []
    for _ in range(1 if monogram else rng.integers(2, 4)):
        start = max(end.real for end, _, _ in moves) + rng.uniform(0.2, 1.2) if moves else 0
        if start < 15:
            moves += _capital(rng, start)
            moves += _letters(rng, moves[-1][0].real, int(rng.integers(3, 6)))
    width = max(end.real for end, _, _ in moves)
    for _ in range(rng.integers(2, 4) if monogram else rng.integers(0, 2)):
        moves += _flourish(rng, width, height=5 if monogram else 1.5)
    targets, turns, inked = (np.array(column) for column in zip(*moves, strict=True))
    slanted = targets.real * rng.uniform(0.8, 1.25) + targets.imag * (rng.normal(0.25, 0.25) + 1j)
    tilted = slanted * np.exp(1j * rng.normal(0.07, 0.1))
    return Plan(tilted, turns, inked * rng.uniform(0.5, 1.2, len(moves)))


def _capital(rng: Generator, left: float) -> list[Move]:
    """Large strokes that go up and down by turns, and end on the baseline."""
    height, width, count = rng.uniform(2.8, 4.5), rng.uniform(1.8, 3.2), int(rng.integers(4, 7))
    moves: list[Move] = []
    for step in range(count):
        level = rng.uniform(0.55, 1) if (count - step) % 2 == 0 else rng.uniform(-0.15, 0.2)
        across = left + width * (step / count / 2 + rng.uniform(0, 0.7))
        moves.append((complex(across, height * level), rng.normal(0, 1.4), step > 0))
    return moves


def _letters(rng: Generator, left: float, count: int) -> list[Move]:
    moves: list[Move] = []
    for gesture in rng.integers(len(_GESTURES), size=count):
        size, joined = rng.uniform(0.85, 1.3), rng.random() < 0.8
        for step, (end, turn) in enumerate(_GESTURES[gesture]):
            habit = complex(*rng.normal(0, 0.13, 2))
            moves.append((left + size * end + habit, rng.normal(turn, 0.3), joined or step > 0))
        left = moves[-1][0].real
    return moves


def _flourish(rng: Generator, width: float, height: float) -> list[Move]:
    """Sweeps from side to side: an underline, a strike or a ring."""
    moves: list[Move] = []
    for step in range(rng.integers(2, 4)):
        across = width * (step % 2 + rng.normal(0, 0.2))
        end = complex(across, rng.uniform(-1.5, height - 1.5))
        bow = rng.choice([-1, 1]) * rng.uniform(0.3, 0.35 * height)  # never as straight as a rule
        moves.append((end, bow, step > 0))
    return moves
