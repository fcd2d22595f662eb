"""What enrolment makes of a subject's references."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from inkgate.signature.comparison import Described, model_of
from inkgate.signature.ink import Ink
from inkgate.signature.matchers.codec import pack
from inkgate.signature.matchers.grid import grid_weights
from inkgate.signature.matchers.morphology import variability_measure
from inkgate.signature.matchers.strokes.description import Strokes
from inkgate.signature.slant import slant_measure
from inkgate.vocabulary import MatcherName, Origin

# Raise it with any change that moves a score: older templates are then rebuilt from their ink.
ENGINE_VERSION = 3


@dataclass(frozen=True)
class Template:
    slant: float  # the subject's own level of the Slant Measure
    variability: float
    grid_weights: list[list[int]]
    models: Mapping[MatcherName, bytes]  # each is all that verifying with that matcher needs


def build_template(references: Sequence[Ink], origins: Sequence[Origin] = ()) -> Template:
    traced = [(ink, Strokes.of(ink)) for ink in references]
    models = {
        name: model_of([Described.of(ink, name, strokes) for ink, strokes in traced], origins)
        for name in MatcherName
    }
    return Template(
        slant=median(slant_measure(ink) for ink in references),
        variability=variability_measure(models[MatcherName.MORPHOLOGY]),
        grid_weights=grid_weights(models[MatcherName.GRID]),
        models={name: pack(model) for name, model in models.items()},
    )
