"""What enrolment makes of a subject's references."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from inkgate.signature.comparison import Enrolled
from inkgate.signature.features import InkFeatures, reference_of
from inkgate.signature.ink import Ink
from inkgate.signature.matchers import MATCHERS
from inkgate.signature.matchers.grid import grid_weights
from inkgate.signature.matchers.interface import Model, without_learned
from inkgate.signature.matchers.morphology import variability_measure
from inkgate.vocabulary import MatcherName, Origin

# Raise it with any change that moves a score: older templates are then rebuilt from their ink.
ENGINE_VERSION = 4


@dataclass(frozen=True)
class Template:
    slant: float  # the subject's own level of the Slant Measure
    variability: float
    matcher: MatcherName
    model: bytes  # all that verifying with that matcher needs


def build_template(
    matcher: MatcherName, references: Sequence[Ink], origins: Sequence[Origin] = ()
) -> Template:
    model = build_model(matcher, references, origins)
    features = [reference_of(ink) for ink in references]
    return Template(own_slant(features), variability_of(features, origins), matcher, model)


def build_model(
    matcher: MatcherName, references: Sequence[Ink], origins: Sequence[Origin] = ()
) -> bytes:
    """Builds the model that `compare` and `search` take. Without origins, weights are equal."""
    return Enrolled.of(matcher, [reference_of(ink) for ink in references], origins).to_bytes()


def own_slant(references: Sequence[InkFeatures]) -> float:
    return median(each.slant for each in references)


def variability_of(references: Sequence[InkFeatures], origins: Sequence[Origin] = ()) -> float:
    return variability_measure(_papers_model(MatcherName.MORPHOLOGY, references, origins))


def grid_weights_of(references: Sequence[Ink], origins: Sequence[Origin] = ()) -> list[list[int]]:
    features = [reference_of(ink) for ink in references]
    return grid_weights(_papers_model(MatcherName.GRID, features, origins))


def _papers_model(
    name: MatcherName, references: Sequence[InkFeatures], origins: Sequence[Origin]
) -> Model:
    return MATCHERS[name].enrol(
        [each.features(name) for each in without_learned(references, origins)]
    )
