"""What every matcher offers."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from numpy.typing import NDArray

from inkgate.signature.ink import Ink
from inkgate.vocabulary import Origin

Features = TypeVar("Features")

# Named arrays, so that one codec stores every matcher's model.
Model = dict[str, NDArray[Any]]


class Match(NamedTuple, Generic[Features]):
    score: float  # finite, higher for more alike, and comparable between subjects
    probe: Features  # as it was turned to get that score


class Matcher(Protocol[Features]):
    def describe(self, ink: Ink) -> Features:
        """Does the work that depends on one signature alone."""

    def enrol(
        self, references: Sequence[Features], origins: Sequence[Origin] = (), whole: bool = True
    ) -> Model:
        """Makes the model of one subject's references, of which there is at least one.

        Their origins set their weights. With none given, each has full weight. Unless all are
        `whole`, with no word lost, their differences earn no allowance.
        """

    def match(self, model: Model, probe: Features) -> Match[Features]:
        """Scores a probe against a model."""

    def allowance(self, model: Model) -> float:
        """What every score against this model gains because its references vary unusually much."""


def without_learned(references: Sequence[Features], origins: Sequence[Origin]) -> list[Features]:
    """Leaves out the learned references, for a measure that cannot give them less weight."""
    pairs = zip(references, origins or repeat(Origin.ENROLLED), strict=False)
    return [reference for reference, origin in pairs if origin is not Origin.LEARNED]
