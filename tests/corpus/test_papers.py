"""Both papers' matchers on real signatures, by writers that they were not tuned on."""

import pytest

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.papers.signatures import describe_corpus
from inkgate.evaluation.papers.weighted_grids import grid_tables
from inkgate.evaluation.parallel import quietly
from inkgate.evaluation.rates import equal_error_rate
from inkgate.signature.matchers import MATCHERS


@pytest.fixture(scope="module")
def writers(corpora):
    return describe_corpus(read_corpus(corpora / "cedar", Half.HELD_OUT), quietly)


@pytest.mark.parametrize(
    ("name", "features", "one_threshold", "per_writer"),
    [("morphology", "vector", 0.26, 0.20), ("grid", "profiles", 0.30, 0.23)],
)
def test_each_matcher_is_as_accurate_as_published(
    writers, name, features, one_threshold, per_writer
):
    matcher, genuine, forged, each = MATCHERS[name], [], [], []
    for writer in writers:
        model = matcher.enrol([getattr(one, features) for one in writer.genuine[:5]])
        own, others = (
            [matcher.score(model, getattr(probe, features)) for probe in probes]
            for probes in (writer.genuine[5:], writer.forged)
        )
        genuine += own
        forged += others
        each.append(equal_error_rate(own, others))

    assert equal_error_rate(genuine, forged) < one_threshold
    assert sum(each) / len(each) < per_writer


def test_some_grid_beats_the_ungridded_baseline(writers):
    baseline, *grids = (row[1].ours for row in grid_tables(writers)[0].rows)

    assert min(grids) < baseline
