"""The stroke matcher on held-out writers, against the figures and limits in docs/accuracy.md."""

from collections import defaultdict

import numpy as np
import pytest

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.rates import equal_error_rate
from inkgate.signature.comparison import compare
from inkgate.signature.judging import inspect_file
from inkgate.signature.profile import default_profile
from inkgate.signature.samples import strangers
from inkgate.signature.template import build_template
from inkgate.vocabulary import MatcherName

STROKES = MatcherName.STROKES
POLICY = default_profile(STROKES).policy()


def inks(files):
    return [ink for file in files if (ink := inspect_file(file.read_bytes()).ink)]


def test_three_samples_by_one_writer_and_two_by_another_are_told_apart(corpora):
    first, second = (
        inks(sorted((corpora / "cedar" / name / "genuine").iterdir())[:3])
        for name in ("010", "011")
    )
    assert strangers(first + second[:2]) == [3, 4]
    assert (strangers(first[:2]), strangers([first[0], second[0]])) == ([], [0, 1])


@pytest.mark.parametrize(("name", "documented"), [("dutch", 0.123), ("ssbi", 0.148)])
def test_writers_enrol_and_are_told_from_forgers_and_strangers(corpora, name, documented):
    writers = read_corpus(corpora / name, Half.HELD_OUT).writers
    signed = [inks(writer.genuine) for writer in writers]
    scores = defaultdict(list)
    for number, (writer, own) in enumerate(zip(writers, signed, strict=True)):
        assert strangers(own[:5]) == []
        model = build_template(own[:5]).models[STROKES]
        probes = {"own": own[5:], "forged": inks(writer.forged), "other": signed[number - 1][:5]}
        for kind, each in probes.items():
            comparisons = [compare(STROKES, model, ink) for ink in each]
            assert not any(comparison.replay for comparison in comparisons)
            scores[kind] += [comparison.score for comparison in comparisons]
    assert equal_error_rate(scores["own"], scores["forged"]) <= documented + 0.01
    assert np.mean(np.array(scores["own"]) < POLICY.reject) <= 0.05
    assert max(scores["other"]) < POLICY.accept[0]
