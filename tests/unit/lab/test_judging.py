import cv2
import numpy as np
import pytest

from inkgate.evaluation.synthetic import Writer, as_png
from inkgate.evaluation.trials import visits_from
from inkgate.rules.finding import Finding, recapture
from inkgate.rules.looks import Look, Policy
from inkgate.rules.tries import play_visit
from inkgate.signature.comparison import compare
from inkgate.signature.ink import Ink
from inkgate.signature.judging import Examination, Inspection, Judge, inspect_file, prepare
from inkgate.signature.pictures import drawing
from inkgate.signature.pictures.alignment import align
from inkgate.signature.template import build_template
from inkgate.vocabulary import Concern, MatcherName, Outcome, Reason

POLICY = Policy(accept=(6, 6), reject=4)


@pytest.fixture(scope="module")
def signed():
    return [inspect_file(as_png(Writer(1).sign(n))) for n in range(4)]


def judge_of(inspections, matcher=MatcherName.GRID):
    return Judge([prepare(each, matcher) for each in inspections], slant_limit=32)


def colours(png):
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB).astype(int)


@pytest.mark.parametrize("matcher", MatcherName)
def test_the_serverless_path_scores_as_the_verifier_does(signed, matcher):
    *references, probe = signed
    template = build_template(matcher, [reference.ink for reference in references])
    judge = judge_of(references, matcher)

    look = judge.examine(prepare(probe, matcher))

    assert look.score == compare(matcher, template.model, probe.ink).score
    assert judge.own_slant == template.slant
    assert judge.variability == template.variability


def test_a_borderline_probe_of_few_references_is_referred_for_that_reason(signed):
    look = judge_of(signed[:2]).examine(prepare(signed[3], MatcherName.GRID))

    assert look.finding(Policy((9,), -9)) == Finding(
        Outcome.REFERRED, concern=Concern.FEW_REFERENCES
    )


def test_slant_is_refused_only_above_both_the_limit_and_the_persons_own_level():
    capture = Inspection(slant=20)

    assert capture.refusal(10, own_slant=5) == recapture(Reason.SLANT)
    assert capture.refusal(10, own_slant=20) is None
    assert capture.refusal(25, own_slant=5) is None


@pytest.mark.parametrize(
    ("first", "second", "outcome"),
    [
        (Examination(Look(5)), None, Outcome.REFERRED),
        (Examination(Look(5)), Examination(Look(9)), Outcome.ACCEPTED),
        (Examination(Look(5)), Examination(Look(1)), Outcome.REJECTED),
        (Examination(Look(5)), Examination(Look(9, replay=True)), Outcome.REFERRED),
        (Examination(Look(3)), Examination(Look(99)), Outcome.REJECTED),
        (Examination(Look(7)), Examination(Look(0, replay=True)), Outcome.ACCEPTED),
        (Examination(Look(9), Finding(Outcome.RECAPTURE, Reason.FAINT)), None, Outcome.RECAPTURE),
    ],
)
def test_only_a_borderline_probe_gets_a_second_look(first, second, outcome):
    offered = next(visits_from([first, second] if second else [first]))

    assert (first.refusal or play_visit(offered, POLICY)[0]).outcome is outcome


def test_ink_is_drawn_dark_on_white():
    picture = colours(drawing.ink_png(Ink(np.array([[255, 0]], np.uint8))))

    assert picture[2, 2:4].tolist() == [list(drawing.FAMILIAR), [255, 255, 255]]


def test_a_strangers_signature_is_drawn_redder_than_the_subjects_own(signed):
    def redness(probe):
        _, (aligned,) = align([each.ink for each in signed[:3]], [probe.ink])
        picture = colours(drawing.marked_png(aligned))
        return (picture[..., 0] - picture[..., 2])[picture[..., 2] < 100].mean()

    assert redness(inspect_file(as_png(Writer(2).sign(0)))) > redness(signed[3]) + 20
