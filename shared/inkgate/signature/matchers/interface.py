"""What every matcher offers."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeVar

from numpy.typing import NDArray

from inkgate.signature.ink import Ink

Features = TypeVar("Features")

# Named arrays, so that one codec stores every matcher's model.
Model = dict[str, NDArray[Any]]


class Matcher(Protocol[Features]):
    def describe(self, ink: Ink) -> Features:
        """The work that depends on one signature alone."""

    def enrol(self, references: Sequence[Features]) -> Model:
        """What is kept of one subject's references, of which there is at least one."""

    def score(self, model: Model, probe: Features) -> float:
        """Finite, higher for more alike, and comparable between subjects."""
