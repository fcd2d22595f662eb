"""Turning a signature to lie as the references do: slips are fed at any angle."""

import cmath
import math
from collections.abc import Iterator, Sequence

import numpy as np

from inkgate.signature.strokes.description import References, Strokes
from inkgate.signature.strokes.geometry import axis_gap, fit_similarity
from inkgate.signature.strokes.nearest import Search
from inkgate.signature.strokes.pairing import trust
from inkgate.signature.strokes.shapes import LENGTH, upside_down
from inkgate.signature.strokes.tracing import POINTS
from inkgate.signature.tuning import (
    AS_SCANNED,
    FAR_OFF,
    NEGLIGIBLE_TURN,
    POOR_TURN,
    SWAY,
    TURN_PLACE_WEIGHT,
    TURN_SAMPLE,
)

_ALL_ROUND = [math.radians(degrees) for degrees in range(30, 180, 30)]


def orient(references: References, probe: Strokes) -> Strokes:
    return probe.turned(_angle(references, probe))


def turnings(references: References, probe: Strokes) -> Iterator[Strokes]:
    """Yields the probe turned a little, and then a long way if that is clearly better.

    Trying all the way round is slow, so a caller that the first satisfies can stop there.
    """
    return map(probe.turned, _ever_better_angles(references, probe))


def orient_together(signatures: Sequence[Strokes]) -> list[Strokes]:
    """Turns each signature towards the one that lies most like the rest."""
    rough = np.array(_angles(signatures[0], signatures))
    turns = np.exp(1j * (rough - rough[:, None]))
    apart = np.abs(turns.imag) + 2 * (turns.real < 0)  # the skew, and more for upside down
    usual = int(apart.sum(axis=1).argmin())
    angles = _angles(signatures[usual], signatures) if usual else rough.tolist()
    return [strokes.turned(angle) for strokes, angle in zip(signatures, angles, strict=True)]


def _angles(towards: Strokes, signatures: Sequence[Strokes]) -> list[float]:
    alone = References.of([towards])
    return [0 if each is towards else _angle(alone, each) for each in signatures]


def _angle(references: References, probe: Strokes) -> float:
    return list(_ever_better_angles(references, probe))[-1]


def _ever_better_angles(references: References, probe: Strokes) -> Iterator[float]:
    """Yields a small turn, and perhaps a large one.

    A forger's slope is evidence too, so a large turn is made only if it fits clearly better.
    """
    axes = _worthwhile(axis_gap(references.places, probe.places))
    cost, angle = _best_fit(references, probe, sorted({0, _within_sway(axes)}, key=abs))
    half_turns = round(angle / math.pi) * math.pi
    yield half_turns + _within_sway(angle - half_turns)
    if cost < POOR_TURN and max(abs(axes), abs(angle - half_turns)) <= SWAY:
        return
    # A round signature has no long axis to go by.
    _, rough = _best_fit(references, probe, [axes, angle, *_ALL_ROUND])
    far_cost, far = _best_fit(references, probe, [rough])
    if far_cost < FAR_OFF * cost:
        yield far


def _best_fit(references: References, probe: Strokes, angles: list[float]) -> tuple[float, float]:
    """The cost of the best of these starts, each either way up, and its angle once refined."""
    starts = [probe.turned(angle) for angle in angles]
    places = np.concatenate([way * start.places for start in starts for way in (1, -1)])
    shapes = np.vstack([way for each in starts for way in (each.shapes, upside_down(each.shapes))])

    sample = slice(None, None, references.places.size // TURN_SAMPLE + 1)
    targets = np.ascontiguousarray(references.places.ravel()[sample])
    search = Search(references.shapes.reshape(-1, LENGTH)[sample], shapes)
    found = search.by_place(targets, places, TURN_PLACE_WEIGHT)
    costs = found.forward.mean(axis=1)
    costs[0] *= 1 if angles[0] else AS_SCANNED
    best = int(costs.argmin())

    paired = places[best * POINTS + found.partners[best]]
    factor, _ = fit_similarity(paired[None], targets[None], trust(found.forward[best, None]))
    start, inverted = divmod(best, 2)
    refinement = _within_sway(cmath.phase(factor.item()))
    return float(costs[best]), inverted * math.pi + _worthwhile(angles[start] + refinement)


def _within_sway(skew: float) -> float:
    return max(-SWAY, min(SWAY, skew))


def _worthwhile(skew: float) -> float:
    return skew if abs(skew) > NEGLIGIBLE_TURN else 0
