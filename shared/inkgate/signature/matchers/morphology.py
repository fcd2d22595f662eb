"""The matcher of Alonso-Fernandez et al.: stroke and envelope directions, and their spread.

The paper leaves its structuring elements to another paper, so the lines are a reconstruction.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgate.signature.arrays import as_grey
from inkgate.signature.gate.slant import erosion_counts, preprocess, structuring_element
from inkgate.signature.ink import Ink
from inkgate.signature.matchers.interface import Match, Model, without_learned
from inkgate.signature.tuning import LEAST_DEVIATION, LINE_LENGTH, TYPICAL_DEVIATION
from inkgate.vocabulary import Origin

Vector = NDArray[np.float64]

ORIENTATIONS = 6  # the paper's
DILATIONS = 5  # the paper's
LEAST_DISTANCE = 0.01  # the mean itself would score infinity
_TURNS = np.exp(-1j * (np.arange(ORIENTATIONS) * np.pi / ORIENTATIONS))
_REACH = LINE_LENGTH // 2
_LINES = [structuring_element(turn * np.arange(-_REACH, _REACH + 1)) for turn in _TURNS]


class MorphologyMatcher:
    def describe(self, ink: Ink) -> Vector:
        """Returns 32 slant features and 30 envelope ones, as shares to discount pen width."""
        binary = preprocess(ink)
        parts = erosion_counts(binary), envelope_counts(binary).ravel()
        return np.concatenate([counts / max(counts.sum(), 1) for counts in parts])

    def enrol(
        self, references: Sequence[Vector], origins: Sequence[Origin] = (), whole: bool = True
    ) -> Model:
        """Takes the references' mean and deviation.

        A typical deviation counts as one more sample, so that few references give a sane one.
        """
        vectors = np.array(without_learned(references, origins))
        mean = vectors.mean(axis=0)
        typical = np.maximum(TYPICAL_DEVIATION * mean, LEAST_DEVIATION)
        squares = np.square(vectors - mean).sum(axis=0) + np.square(typical)
        return {"references": vectors, "mean": mean, "deviation": np.sqrt(squares / len(vectors))}

    def match(self, model: Model, probe: Vector) -> Match[Vector]:
        return Match(1 / _distance(model, probe), probe)

    def allowance(self, model: Model) -> float:
        return 0


def envelope_counts(binary: NDArray[np.uint8]) -> NDArray[np.int64]:
    """For each of the 6 lines, the pixels that each of 5 successive dilations adds."""
    padded, areas = np.pad(binary, DILATIONS * _REACH), []
    for line in _LINES:
        stages = [padded]
        for _ in range(DILATIONS):
            stages.append(as_grey(cv2.dilate(stages[-1], line)))
        areas.append([cv2.countNonZero(stage) for stage in stages])
    return np.diff(areas)


def variability_measure(model: Model) -> float:
    """How unevenly the references lie round their mean. Zero for fewer than three."""
    distances = np.array([_distance(model, vector) for vector in model["references"]])
    return float(np.var(distances / distances.mean()))


def _distance(model: Model, vector: Vector) -> float:
    """Mahalanobis with a diagonal covariance, per feature: 1 is one deviation out on average."""
    deviations_out = (vector - model["mean"]) / model["deviation"]
    return max(float(np.sqrt(np.mean(np.square(deviations_out)))), LEAST_DISTANCE)
