"""Whole cheques, crowded fields and slips at any angle, judged as `compare` judges them."""

from functools import cache

import cv2
import numpy as np
import pytest
from PIL import Image

from inkgate.evaluation import scenes
from inkgate.evaluation.synthetic import Writer, as_png
from inkgate.signature import Judge, are_unfit, default_profile, describe, inspect_file, with_print
from inkgate.vocabulary import MatcherName, Outcome, Reason
from support import cheques
from unit.scans.pages import OVERPRINTED, TURNED, beside, resized, tight

STROKES = MatcherName.STROKES
POLICY = default_profile(STROKES).policy()
CUSTOMER, STRANGER = Writer(0), Writer(1)


def described(page, field=None):
    return describe(inspect_file(as_png(page), field), STROKES)


@cache
def judge():
    return Judge([described(CUSTOMER.sign(n)) for n in range(5)], 23)


def finding(page, field=None):
    return judge().examine(described(page, field)).finding(POLICY)


def with_a_note(signed, gap):
    return beside(tight(signed), resized(tight(Writer(2).sign(0)), 0.6), gap)


@pytest.mark.parametrize("signature", [CUSTOMER.sign(5), STRANGER.sign(0), None])
@pytest.mark.parametrize("hand", range(3))
def test_a_filled_in_cheque_needs_its_field_named(signature, hand):
    found = finding(cheques.cheque(signature, filled_in_by=hand))
    assert (found.outcome, found.reason) == (Outcome.INVALID, Reason.SEVERAL_SIGNATURES)
    assert "field" in found.detail


@pytest.mark.parametrize(
    ("signature", "outcome"),
    [(CUSTOMER.sign(5), "accepted"), (STRANGER.sign(0), "rejected"), (None, "recapture (blank)")],
)
def test_with_its_field_named_a_cheque_is_judged_by_its_signature(signature, outcome):
    assert str(finding(cheques.cheque(signature, filled_in_by=0), cheques.FIELD)) == outcome


@pytest.mark.parametrize("scene", OVERPRINTED + TURNED)
@pytest.mark.parametrize("seed", range(2))
def test_clutter_lets_the_customer_in_and_no_stranger(scene, seed):
    own, other = (
        scenes.CLUTTER[scene](page, np.random.default_rng(seed))
        for page in (CUSTOMER.sign(5), STRANGER.sign(0))
    )
    # On a grey scan, enough of a stamp or a fold can stay to cost the customer a review.
    excusable = Outcome.REFERRED if scene in ("stamp", "fold") else None
    assert finding(own).outcome in (Outcome.ACCEPTED, excusable)
    assert finding(other).outcome is not Outcome.ACCEPTED


def test_a_cheque_that_nobody_wrote_on_is_blank():
    assert finding(cheques.cheque()).reason is Reason.BLANK


@pytest.mark.parametrize("gap", [60, 500])
def test_in_a_field_the_references_choose_among_the_pieces(gap):
    assert finding(with_a_note(CUSTOMER.sign(5), gap), cheques.WHOLE).outcome is Outcome.ACCEPTED
    assert finding(with_a_note(STRANGER.sign(0), gap), cheques.WHOLE).outcome is Outcome.REJECTED


@pytest.mark.parametrize("gap", [60, 500])
def test_with_no_field_other_writing_is_invalid_and_never_rejects_the_customer(gap):
    assert finding(with_a_note(CUSTOMER.sign(5), gap)).reason is Reason.SEVERAL_SIGNATURES


def test_a_copy_of_a_reference_beside_other_writing_is_still_a_replay():
    assert finding(with_a_note(CUSTOMER.sign(2), 60), cheques.WHOLE).concern == "replay"


def test_a_sample_must_be_alone_in_its_field():
    file = as_png(with_a_note(CUSTOMER.sign(5), 500))
    assert inspect_file(file, cheques.WHOLE, sample=True).fault.reason is Reason.SEVERAL_SIGNATURES


@pytest.mark.parametrize("degrees", [33, 45, 90, 135, 250, 270])
def test_a_slip_at_any_angle_gets_its_upright_verdict(degrees):
    def turned(page):
        image, paper = Image.fromarray(page), int(np.median(page))
        return np.asarray(image.rotate(degrees, Image.Resampling.BICUBIC, True, fillcolor=paper))

    assert finding(turned(CUSTOMER.sign(5))).outcome is Outcome.ACCEPTED
    assert finding(turned(STRANGER.sign(0))).outcome is Outcome.REJECTED
    assert finding(turned(CUSTOMER.sign(1))).concern == "replay"


@pytest.mark.parametrize("share", [0.2, 0.35, 0.5, 0.7])
@pytest.mark.parametrize("across", [True, False])
def test_a_customer_whose_signature_is_partly_blotted_out_is_never_rejected(share, across):
    page = CUSTOMER.sign(5).copy()
    blotted = page if across else page.T
    start = round(len(blotted) * (1 - share) / 2)
    blotted[start : start + round(len(blotted) * share), 10:-10] = 25
    assert finding(np.pad(page, 60, "edge")).outcome is not Outcome.REJECTED


def test_what_repeats_exactly_among_samples_is_found(references):
    pages = [cheques.with_rubber_stamp_of_handwriting(CUSTOMER.sign(n), 3 * n) for n in range(3)]
    stamped = [inspect_file(as_png(page)).ink for page in pages]
    assert with_print([references[4], *stamped]) == [1, 2, 3]
    assert with_print(references) == []


@pytest.mark.parametrize("count", [1, 5])
def test_references_that_engine_1_made_of_cheques_or_stamps_are_unfit(count, references):
    whole = [cheques.cheque(CUSTOMER.sign(n), filled_in_by=n) for n in range(count)]
    paper = np.full((300, 500), 245, np.uint8)
    stamps = [scenes.stamp(paper, np.random.default_rng(n)) for n in range(count)]
    for pages in (whole, [cv2.resize(page, None, fx=0.7, fy=0.7) for page in stamps]):
        assert are_unfit([cheques.as_engine_1_kept_it(page) for page in pages])
    assert not are_unfit(references[:count])
