"""The three things that tell a writer from a forger."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.strokes.description import References, Strokes
from inkgate.signature.strokes.orientation import orient
from inkgate.signature.strokes.pairing import Pairing, pair, trust
from inkgate.signature.strokes.shapes import STEP
from inkgate.signature.tuning import FAIRNESS

_LEAST = 1e-3  # keeps the logarithms finite when the probe is a reference


@dataclass(frozen=True)
class Cues:
    shape: float  # the log of how unlike the paired shapes are
    layout: float  # the log of how far the probe's parts lie from their usual places
    pressure: float  # the correlation of where the pen pressed, from -1 to 1
    greys: float  # how far both sides have greys, from 0 to 1


def measure(references: References, probe: Strokes) -> Cues:
    return measure_upright(references, orient(references, probe))


def measure_upright(references: References, probe: Strokes) -> Cues:
    pairing = pair(references, probe)
    votes = trust(pairing.forward) ** FAIRNESS * references.weights[:, None]
    shares = references.weights / references.weights.sum()
    return Cues(
        _shape(references, probe, pairing, votes, shares),
        _layout(references, probe, pairing, shares),
        _pressure(references, probe, pairing, votes),
        probe.greys * float(shares @ references.greys),
    )


def among_themselves(signatures: list[Strokes], weights: Sequence[float]) -> list[Cues]:
    """The cues of each against all the others, which already lie the same way up."""
    return [
        measure_upright(References.of(others, [*weights[:index], *weights[index + 1 :]]), one)
        for index, one in enumerate(signatures)
        if (others := signatures[:index] + signatures[index + 1 :])
    ]


def distances(signatures: Sequence[Strokes]) -> Floats:
    """Returns the distance in shape between each pair, and infinity from one to itself."""
    together = References.of(signatures)
    table = np.array([pair(together, one).forward.mean(axis=1) for one in signatures])
    np.fill_diagonal(table, np.inf)
    return np.asarray((table + table.T) / 2)


def _shape(
    references: References, probe: Strokes, pairing: Pairing, votes: Floats, shares: Floats
) -> float:
    """Returns the log of how unlike the paired shapes are.

    A forger copies one sample, while a writer scatters about their mean. Strokes left out show only
    backwards, where squaring lets a few of them tell.
    """
    gaps = probe.shapes - _usual(references.shapes, pairing, votes)
    forward = np.vecdot(gaps, gaps).mean() * STEP**2
    backward = np.sqrt(shares @ np.square(pairing.backward).mean(axis=1))
    return float(np.log(np.maximum([forward, backward], _LEAST)).mean())


def _layout(references: References, probe: Strokes, pairing: Pairing, shares: Floats) -> float:
    gaps = shares @ references.places.take(pairing.partners) - probe.places
    return float(np.log(np.abs(gaps - gaps.mean()).mean() + _LEAST))


def _pressure(references: References, probe: Strokes, pairing: Pairing, votes: Floats) -> float:
    usual = _usual(references.pressure, pairing, votes)
    weights = votes.sum(axis=0) / votes.sum()
    usual, seen = (both - weights @ both for both in (usual, probe.tracing.pressure))
    spreads = (weights @ usual**2) * (weights @ seen**2)
    return float(np.mean(weights @ (usual * seen) / np.sqrt(spreads + 1)))


def _usual(values: NDArray[np.uint8], pairing: Pairing, votes: Floats) -> Floats:
    """For each of the probe's points, its partners' mean value, the most similar counting most."""
    partners = values.reshape(-1, values.shape[-1]).take(pairing.partners.T, axis=0)
    return np.asarray(np.vecmat((votes / votes.sum(axis=0)).T, partners.astype(np.float32)))
