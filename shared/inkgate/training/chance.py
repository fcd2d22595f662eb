"""The random choices that every layer makes."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Choice = TypeVar("Choice")


def one_of(rng: Generator, choices: Sequence[Choice]) -> Choice:
    return choices[int(rng.integers(len(choices)))]


def weighted(rng: Generator, weights: Mapping[Choice, float]) -> Choice:
    shares = np.array(list(weights.values()))
    return list(weights)[rng.choice(len(shares), p=shares / shares.sum())]


def some_of(rng: Generator, chances: Mapping[Choice, float], most: int) -> list[Choice]:
    """Takes each by its own chance, and keeps no more than `most` of those."""
    taken = [choice for choice, chance in chances.items() if rng.random() < chance]
    return [taken[index] for index in rng.permutation(len(taken))[:most]]


def between(rng: Generator, low: float, high: float) -> float:
    """Draws a log-uniform number, as sizes are."""
    return float(low * (high / low) ** rng.random())


def noise(rng: Generator, shape: Sequence[int], grain: float) -> NDArray[np.float32]:
    """Draws noise of about unit spread, which is smooth over `grain` pixels."""
    height, width = shape[:2]
    coarse = rng.standard_normal((int(height / grain) + 2, int(width / grain) + 2), np.float32)
    return np.asarray(cv2.resize(coarse, (width, height)), np.float32) * np.float32(1.4)
