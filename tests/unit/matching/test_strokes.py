import math

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from inkgate.rules.looks import decide
from inkgate.signature.comparison import compare
from inkgate.signature.ink import Ink
from inkgate.signature.pictures.departures import departures
from inkgate.signature.profile import default_profile
from inkgate.signature.template import build_model
from inkgate.vocabulary import MatcherName, Outcome

STROKES = MatcherName.STROKES
POLICY = default_profile(STROKES).policy()


def model_of(references):
    return build_model(STROKES, references)


def score(model, probe):
    return compare(STROKES, model, probe).score


def outcome(model, probe):
    return decide(POLICY, [score(model, probe)])


def turned(page, degrees):
    padded = np.pad(page, 120, mode="edge")
    height, width = padded.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    return cv2.warpAffine(padded, turn, (width, height), borderMode=cv2.BORDER_REPLICATE)


@pytest.fixture(scope="session")
def model(references):
    return model_of(references)


def test_a_writer_is_accepted_and_imitations_and_strangers_are_not(model, writer, stranger, ink_of):
    for n in range(5, 10):
        assert outcome(model, ink_of(writer.sign(n))) is Outcome.ACCEPTED
        assert outcome(model, ink_of(writer.imitation(n))) is not Outcome.ACCEPTED
        assert outcome(model, ink_of(stranger.sign(n))) is Outcome.REJECTED


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda page: cv2.convertScaleAbs(page, alpha=0.75), id="darker paper"),
        pytest.param(lambda page: cv2.convertScaleAbs(page, alpha=0.6, beta=100), id="lighter ink"),
        pytest.param(lambda page: cv2.imencode(".jpg", page)[1].tobytes(), id="JPEG"),
        pytest.param(lambda page: cv2.imencode(".tiff", page)[1].tobytes(), id="TIFF"),
        pytest.param(lambda page: cv2.resize(page, None, fx=2, fy=2), id="twice the size"),
    ],
)
def test_paper_ink_format_and_size_barely_move_a_score(change, model, writer, ink_of):
    genuine, forged = ([sign(n) for n in range(5, 8)] for sign in (writer.sign, writer.imitation))
    before, after = (
        np.array([score(model, ink_of(prepare(page))) for page in genuine + forged])
        for prepare in (np.copy, change)
    )
    gap = before[:3].mean() - before[3:].mean()
    assert np.abs(after - before).mean() < 0.05 * gap


@pytest.mark.parametrize("degrees", [-15, 7, 15, 180, 195])
def test_a_probe_fed_askew_or_upside_down_is_accepted(degrees, model, writer, ink_of):
    assert outcome(model, ink_of(turned(writer.sign(5), degrees))) is Outcome.ACCEPTED


@pytest.mark.parametrize("place", [0, 4])
def test_an_upside_down_reference_serves_as_well(place, references, model, writer, ink_of):
    mixed = references.copy()
    mixed[place] = Ink(cv2.flip(mixed[place].darkness, -1))
    for probe in (ink_of(writer.sign(5)), ink_of(writer.imitation(5))):
        assert score(model_of(mixed), probe) == pytest.approx(score(model, probe), abs=1)


def test_one_scan_given_five_times_does_not_shut_its_writer_out(references, writer, ink_of):
    assert outcome(model_of(references[:1] * 5), ink_of(writer.sign(5))) is not Outcome.REJECTED


def test_references_from_many_hands_do_not_let_a_stranger_in(writer, stranger, ink_of):
    model = model_of([ink_of(type(writer)(seed).sign(0)) for seed in range(50, 55)])
    assert outcome(model, ink_of(stranger.sign(0))) is not Outcome.ACCEPTED


def test_a_model_of_five_references_fits_in_60_kb(references):
    assert max(len(build_model(name, references)) for name in MatcherName) <= 60_000


@pytest.mark.parametrize("count", [1, 2, 15])
def test_every_matcher_ranks_a_writer_over_a_stranger(count, writer, stranger, ink_of):
    references = [ink_of(writer.sign(n)) for n in range(count)]
    for name in MatcherName:
        model = build_model(name, references)
        own, other = (compare(name, model, ink_of(hand.sign(20))) for hand in (writer, stranger))
        assert own.score > other.score


def test_departures_mark_an_added_stroke_and_little_else(references, writer, ink_of):
    darkness = np.pad(ink_of(writer.sign(5)).darkness, ((0, 0), (0, 50)))
    height, width = darkness.shape
    cv2.circle(darkness, (width - 22, height // 2), 18, 255, 3)
    x, _, amount = departures(references, Ink(darkness)).T
    assert amount[x > width - 45].mean() > 0.5 > 2 * amount[x < width - 90].mean()


@settings(max_examples=40)
@given(
    st.one_of(
        arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=40)),
        st.sampled_from([(1, 3000), (3000, 1), (700, 700)]).map(lambda s: np.ones(s, np.uint8)),
    ).filter(np.any)
)
def test_any_ink_at_all_gets_a_finite_score(darkness):
    ink, dash = Ink(darkness), Ink(np.full((4, 90), 255, np.uint8))
    assert math.isfinite(score(model_of([ink, dash]), ink))
    assert math.isfinite(score(model_of([dash]), ink))
