"""A rough measure of shape, at any size and angle, that is cheap enough for every cluster."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from operator import mul

import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import Floats
from inkgate.signature.cleaning.marks import Cluster, Marks
from inkgate.signature.ink import Ink
from inkgate.signature.tuning import BODY, LONG_NAME, PER_LOG_HARMONICS, PER_PROPORTION, RING_WIDTH

# A row each: the logs of its elongation and of its ink's length, then its circular harmonics.
Silhouettes = NDArray[np.complex64]

POINTS, RINGS, HARMONICS = 384, 4, 6
_TURNS = np.exp(1j * np.outer(np.arange(HARMONICS), np.arange(24) * np.pi / 12), dtype=np.complex64)


def silhouettes_of(clusters: Sequence[Cluster]) -> Silhouettes:
    steps = np.arange(POINTS)
    points = np.array([np.concatenate(c.outlines)[steps * c.ink // POINTS] for c in clusters])
    points -= points.mean(axis=1, keepdims=True)
    spread, bias = _mean(np.abs(points) ** 2) + 1, _mean(points**2)
    elongation = np.sqrt((spread + np.abs(bias)) / (spread - np.abs(bias)))
    travel = np.array([[each.ink] for each in clusters]) / np.sqrt(spread)

    # Whitening makes the ink as broad as it is long, so that a flat name shows its layout too.
    points -= points.conj() * bias / (spread + np.sqrt(spread**2 - np.abs(bias) ** 2))
    radii = np.abs(points) + np.float32(1e-3)
    rings = (radii / np.sqrt(_mean(radii**2)) / RING_WIDTH).clip(0, RINGS - 1)
    shares = (1 - np.abs(rings[:, None] - np.arange(RINGS, dtype=np.float32)[:, None])).clip(0, 1)
    waves = accumulate([points / radii] * (HARMONICS - 1), mul, initial=np.ones_like(points))
    harmonics = shares @ np.stack(list(waves), axis=1).mT / POINTS
    rows = np.log(elongation), np.log(travel), harmonics.reshape(len(clusters), -1)
    return np.hstack(rows).astype(np.complex64)


def silhouette_of(ink: Ink) -> Silhouettes:
    marks = Marks.of(ink.darkness > min(BODY, ink.darkness.max() // 2))
    assert marks
    return silhouettes_of([reduce(Cluster.joined, marks.each)])


def are_whole(references: Silhouettes) -> bool:
    """Whether none seems to have lost a word, and so is half as elongated as a long name."""
    elongations = np.exp(references[:, 0].real)
    return bool(elongations.max() < max(LONG_NAME, 2 * elongations.min()))


def unlikeness(probes: Silhouettes, references: Silhouettes) -> Floats:
    """Returns each probe's log-odds against being by the references' writer."""
    proportions = np.abs(probes[:, :2] - references[:, :2].mean(axis=0)).sum(axis=1)
    own, known = (each[:, 2:].reshape(-1, RINGS, HARMONICS) for each in (probes, references))
    alike = (np.einsum("prh,krh->pkh", own, known.conj()) @ _TURNS).real.max(axis=2)
    own_power, known_power = ((np.abs(each) ** 2).sum(axis=(1, 2)) for each in (own, known))
    apart = (own_power[:, None] + known_power - 2 * alike).mean(axis=1)
    return np.asarray(PER_PROPORTION * proportions + PER_LOG_HARMONICS * np.log(apart + 1e-3))


def _mean(values: np.ndarray) -> np.ndarray:
    return np.asarray(values.mean(axis=1, keepdims=True))
