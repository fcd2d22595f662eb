"""The three things that tell a writer from a forger."""

from dataclasses import dataclass

import numpy as np

from inkgate.signature.matchers.strokes.description import References, Strokes
from inkgate.signature.matchers.strokes.orientation import orient
from inkgate.signature.matchers.strokes.pairing import Pairing, pair, trust

_LEAST = 1e-3  # keeps the logarithms finite when the probe is a reference


@dataclass(frozen=True)
class Cues:
    shape: float  # the log of how unlike the paired shapes are
    layout: float  # the log of how far the probe's parts lie from their usual places
    pressure: float  # the correlation of where the pen pressed, from -1 to 1


def measure(references: References, probe: Strokes) -> Cues:
    probe = orient(references, probe)
    pairing = pair(references, probe)
    return Cues(
        _shape(pairing), _layout(references, probe, pairing), _pressure(references, probe, pairing)
    )


def among_themselves(signatures: list[Strokes]) -> list[Cues]:
    """The cues of each against all the others, which already lie the same way up."""
    return [
        measure(References.of(others), one)
        for index, one in enumerate(signatures)
        if (others := signatures[:index] + signatures[index + 1 :])
    ]


def _shape(pairing: Pairing) -> float:
    """A writer mixes their habits, so each point may take its best reference. A forger copies
    one sample, so the mean over all counts too. Strokes left out show only backwards."""
    means = [pairing.forward.min(axis=0).mean(), pairing.forward.mean(), pairing.backward.mean()]
    return float(np.log(np.maximum(means, _LEAST)).mean())


def _layout(references: References, probe: Strokes, pairing: Pairing) -> float:
    gaps = references.places.take(pairing.partners).mean(axis=0) - probe.places
    return float(np.log(np.abs(gaps - gaps.mean()).mean() + _LEAST))


def _pressure(references: References, probe: Strokes, pairing: Pairing) -> float:
    """Each point's ranks against those of its partners, the likest counting most."""
    votes = trust(pairing.forward) ** 0.6
    ranks = references.pressure.reshape(-1, 2).take(pairing.partners, axis=0)
    weights = votes.sum(axis=0)
    usual = np.einsum("rp,rpk->pk", votes, ranks) / weights[:, None]
    weights /= weights.sum()
    usual, seen = (both - weights @ both for both in (usual, probe.tracing.pressure))
    spreads = (weights @ usual**2) * (weights @ seen**2)
    return float(np.mean(weights @ (usual * seen) / np.sqrt(spreads + 1)))
