"""A hand carries out a plan, never twice the same way."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from inkgate.evaluation.synthetic.plan import Plan

SAMPLES_PER_MOVE = 14


@dataclass(frozen=True, eq=False)
class Path:
    points: NDArray[np.complex128]
    pressure: NDArray[np.float64]  # 0 while the pen is lifted, and about 1 at its firmest


def vary(plan: Plan, rng: Generator, amount: float) -> Plan:
    """Miss each target a little, drift, and sway the whole. An amount of 1 is a usual writer's."""

    def noise(spread: float, count: int) -> NDArray[np.complex128]:
        return rng.normal(0, spread * amount, 2 * count).view(np.complex128)

    moves, count = np.diff(plan.targets, prepend=plan.targets[0]), len(plan.targets)
    targets = plan.targets + noise(0.06, count) * np.abs(moves) ** 0.25
    targets += noise(0.03, count).cumsum()
    stretch, shear = noise(0.025, 2)
    return replace(
        plan,
        targets=targets * (1 + stretch) + targets.conj() * shear,
        turns=plan.turns + rng.normal(0, 0.25 * amount, count) / (1 + np.abs(moves) / 2),
        force=plan.force * np.exp(rng.normal(0, 0.08 * amount, count)),
    )


def perform(plan: Plan, rng: Generator, fluency: float, tremor: float = 0) -> Path:
    """Carries out a plan.

    Each move is an arc with a bell-shaped speed. In a fluent hand they overlap, which rounds the
    corners; a slow one stops at each target and shakes on the way.
    """
    moves, turns = np.diff(plan.targets), plan.turns[1:] + 1e-6
    time = np.arange(0, len(moves), 1 / SAMPLES_PER_MOVE)
    spans = (1 + fluency) * rng.uniform(0.93, 1.07, len(moves))
    phase = np.clip((time[:, None] - np.arange(len(moves)) - 0.5) / spans + 0.5, 0, 1)
    done = phase * phase * (3 - 2 * phase)
    arcs = (done == 1).astype(complex)
    when, which = np.nonzero((done > 0) & (done < 1))
    arcs[when, which] = np.expm1(1j * turns[which] * done[when, which]) / np.expm1(
        1j * turns[which]
    )
    points = plan.targets[0] + arcs @ moves
    shake = rng.normal(0, tremor, 2 * len(time)).view(np.complex128)
    points += np.convolve(shake, [0.3, 0.4, 0.3], "same")

    force = plan.force[1:][time.astype(int)]
    settled = np.convolve(force, np.ones(5) / 5, "same")
    velocity = np.gradient(points)
    downstroke = -velocity.imag / (np.abs(velocity) + 1e-9)
    pressure = 0.8 + 0.2 * downstroke - 0.25 * np.tanh(2 * np.abs(velocity))
    pressure += np.convolve(
        rng.normal(0, 0.06, len(time)), [1, 1], "same"
    )  # the ink flows unevenly
    return Path(points, (force > 0) * np.maximum(settled * pressure, 0.1))
