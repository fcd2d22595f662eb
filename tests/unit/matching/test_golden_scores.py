"""A score that moves needs a new engine version, or stored templates would be misread.

After raising ENGINE_VERSION, add its row to golden_scores.json from this test's failure.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import scenes

from inkgate.evaluation.synthetic import Writer, as_png
from inkgate.signature import ENGINE_VERSION, build_model, compare, read_scan
from inkgate.vocabulary import MatcherName

GOLDEN = json.loads(Path(__file__).with_name("golden_scores.json").read_text())
# Processors round differently, which can move a stroke's edge by a pixel.
TOLERANCE = {MatcherName.STROKES: 0.05, MatcherName.MORPHOLOGY: 0.01, MatcherName.GRID: 0.01}


def scores():
    writer, rng = Writer(0), np.random.default_rng(0)
    pages = [writer.sign(n) for n in range(6)] + [writer.imitation(0), Writer(1).sign(0)]
    pages.append(scenes.signing_line(writer.sign(6), rng))
    inks = [read_scan(as_png(page)).ink for page in pages]
    models = {matcher: build_model(matcher, inks[:5]) for matcher in MatcherName}
    return {
        matcher.value: [round(compare(matcher, model, ink).score, 3) for ink in inks[5:]]
        for matcher, model in models.items()
    }


def test_scores_are_those_of_this_engine_version():
    found = scores()
    assert str(ENGINE_VERSION) in GOLDEN, json.dumps(found)
    for matcher, golden in GOLDEN[str(ENGINE_VERSION)].items():
        assert found[matcher] == pytest.approx(golden, abs=TOLERANCE[matcher]), json.dumps(found)
