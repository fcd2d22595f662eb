"""The stroke matcher: shapes along the pen's path, each sought in the references."""

from collections.abc import Iterator, Sequence

import numpy as np

from inkgate.rules.references import weights_of
from inkgate.signature.ink import Ink
from inkgate.signature.matchers.interface import Match, Model, without_learned
from inkgate.signature.strokes import (
    Cues,
    References,
    Strokes,
    among_themselves,
    distances,
    measure_upright,
    orient_together,
    pair,
    turnings,
)
from inkgate.signature.tuning import (
    BIAS,
    PER_LAYOUT,
    PER_MISSING,
    PER_PRESSURE,
    PER_SHAPE,
    RIGHT_WAY_UP,
    UNSEEN_PRESSURE,
    USUAL_VARIATION,
    VARIATION_BOUNDS,
)
from inkgate.vocabulary import Origin


class StrokeMatcher:
    def describe(self, ink: Ink) -> Strokes:
        return Strokes.of(ink)

    def enrol(
        self, references: Sequence[Strokes], origins: Sequence[Origin] = (), whole: bool = True
    ) -> Model:
        upright = orient_together(references)
        weights = [1.0] * len(upright)
        if Origin.LEARNED in origins:
            weights = weights_of(origins, distances(upright).argmin(axis=1).tolist())
        variation = _variation(upright, weights, origins)
        return {
            **References.of(upright, weights).to_arrays(),
            "variation": np.array(variation if whole else min(variation, USUAL_VARIATION)),
            "angles": np.array([each.angle for each in upright]),
        }

    def match(self, model: Model, probe: Strokes) -> Match[Strokes]:
        for found in matches(model, probe):
            if found.score >= RIGHT_WAY_UP:
                break
        return found

    def allowance(self, model: Model) -> float:
        return max(0, -PER_SHAPE * (float(model["variation"]) - USUAL_VARIATION))


def matches(model: Model, probe: Strokes) -> Iterator[Match[Strokes]]:
    """Scores the probe turned a little, and then turned a long way if that fits clearly better."""
    references = References.from_arrays(model)
    for turned in turnings(references, probe):
        yield Match(_score(measure_upright(references, turned), model), turned)


def extra_ink(model: Model, probe: Strokes) -> float:
    """How much better the references' strokes are found in the probe than its strokes in them.

    It is about 0 for another writer, and higher for the right signature with more ink over it.
    """
    pairing = pair(References.from_arrays(model), probe)
    forward, backward = np.log([pairing.forward.mean(), pairing.backward.mean()])
    return float(forward - backward - PER_MISSING * (backward - model["variation"] - 1))


def as_enrolled(model: Model, references: Sequence[Strokes]) -> list[Strokes]:
    """Turns each of a model's references to lie as it does in the model."""
    pairs = zip(references, model["angles"].tolist(), strict=True)
    return [each.turned(angle - each.angle) for each, angle in pairs]


def _score(cues: Cues, model: Model) -> float:
    shape = cues.shape - float(model["variation"])
    pressure = cues.pressure + (1 - cues.greys) / 2 * (UNSEEN_PRESSURE - cues.pressure)
    return PER_SHAPE * shape + PER_LAYOUT * cues.layout + PER_PRESSURE * pressure + BIAS


def _variation(
    references: list[Strokes], weights: Sequence[float], origins: Sequence[Origin]
) -> float:
    """Returns the mean shape cue of each against the others, drawn towards the usual if few.

    Learned ones were picked for being alike. Counting them would make a hand seem steadier than it
    is, and lower its owner's scores.
    """
    apart = [cues.shape for cues in among_themselves(references, weights)]
    fair = without_learned(apart, origins) or [USUAL_VARIATION]
    seen = np.clip(np.mean(fair), *VARIATION_BOUNDS)
    return float(seen + (USUAL_VARIATION - seen) / len(fair))
