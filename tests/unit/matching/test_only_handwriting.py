"""Whole cheques, crowded fields and slips at any angle, judged as `compare` judges them."""

from functools import cache

import cv2
import numpy as np
import pytest
import scenes
from PIL import Image
from scenes.altering import MISHAPS

from inkgate.evaluation.synthetic import Writer, as_png
from inkgate.signature import Judge, are_unfit, default_profile, inspect_file, prepare, with_print
from inkgate.vocabulary import MatcherName, Outcome, Reason
from support import cheques
from unit.scans.pages import OVERPRINTED, TURNED, beside, known_fault, paper, penned, resized, tight

STROKES = MatcherName.STROKES
POLICY = default_profile(STROKES).policy()
CUSTOMER, STRANGER = Writer(0), Writer(1)


def described(page, field=None):
    return prepare(inspect_file(as_png(page), field), STROKES)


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


@pytest.mark.parametrize("mishap", MISHAPS)
def test_the_customers_own_signature_is_not_rejected_for_a_mishap(mishap):
    spoilt = MISHAPS[mishap](CUSTOMER.sign(5), np.random.default_rng(0))
    assert finding(spoilt).outcome is not Outcome.REJECTED


@pytest.mark.parametrize("mishap", ["mirrored", "squashed"])
def test_a_mishap_does_not_excuse_a_stranger(mishap):
    spoilt = MISHAPS[mishap](STRANGER.sign(0), np.random.default_rng(0))
    assert finding(spoilt).outcome is Outcome.REJECTED


@pytest.mark.parametrize("seed", range(12))
def test_an_unsigned_slip_is_not_rejected_for_its_stamp(seed):
    stamped = scenes.stamp(paper(300, 600), np.random.default_rng(seed))
    assert finding(stamped).outcome in (Outcome.RECAPTURE, Outcome.REFERRED)


def test_a_tick_close_to_the_name_is_left_out():
    along, name = np.linspace(0, 1, 12), tight(CUSTOMER.sign(5))
    tick = tight(penned(np.r_[30 * along * (1 - 1j), 30 - 30j + along * (70 + 110j - 9j * along)]))
    alone = judge().examine(described(CUSTOMER.sign(5)))
    assert judge().examine(described(beside(name, tick, 25))).score > alone.score - 1


@known_fault("a lone printed word is taken for a pen's, and is too_small")
def test_a_cheque_that_nobody_wrote_on_is_blank():
    assert finding(cheques.cheque()).reason is Reason.BLANK


@pytest.mark.parametrize("field", [None, cheques.WHOLE])
@pytest.mark.parametrize("gap", [60, 300])
def test_a_slip_with_a_note_on_it_is_judged_by_its_signature(gap, field):
    assert finding(with_a_note(CUSTOMER.sign(5), gap), field).outcome is Outcome.ACCEPTED
    assert finding(with_a_note(STRANGER.sign(0), gap), field).outcome is Outcome.REJECTED


@pytest.mark.parametrize("hand", range(3))
def test_a_whole_page_field_finds_the_signature_and_says_where(hand):
    page = cheques.cheque(CUSTOMER.sign(5), filled_in_by=hand)
    searched, named = (judge().examine(described(page, f)) for f in (cheques.WHOLE, cheques.FIELD))
    assert searched.finding(POLICY).outcome is Outcome.ACCEPTED
    assert searched.place == pytest.approx(named.place, abs=0.01)


@pytest.mark.parametrize("signature", [STRANGER.sign(0), None])
@pytest.mark.parametrize("hand", range(3))
def test_a_signature_that_is_not_found_among_much_writing_is_not_rejected(signature, hand):
    probe = judge().examine(described(cheques.cheque(signature, hand), cheques.WHOLE))
    found = probe.finding(POLICY)
    assert (found.reason, probe.place) == (Reason.SEVERAL_SIGNATURES, None)
    assert "not found" in found.detail


def test_each_holder_of_a_joint_account_is_found_with_the_same_field():
    page = cheques.cheque(CUSTOMER.sign(5), filled_in_by=0)
    cheques.write(page, STRANGER.sign(5), 500, 500)
    other = Judge([described(STRANGER.sign(n)) for n in range(5)], 23)
    first, second = (each.examine(described(page, cheques.WHOLE)) for each in (judge(), other))
    assert first.finding(POLICY).outcome is second.finding(POLICY).outcome is Outcome.ACCEPTED
    assert second.place.right < first.place.left


def test_two_attempts_on_one_page_count_by_their_mean():
    attempts = CUSTOMER.sign(5), cv2.resize(CUSTOMER.sign(6), None, fx=0.75, fy=1.1)
    better, worse = (judge().examine(described(page)).score for page in attempts)
    both = judge().examine(described(beside(*map(tight, attempts), 150)))
    assert better > worse + 4
    assert both.score == pytest.approx((better + worse) / 2, abs=1)


def test_the_gate_prompts_on_the_signature_that_was_found_on_a_cheque():
    page = cheques.cheque(filled_in_by=0)
    cheques.write(page, cv2.GaussianBlur(CUSTOMER.sign(5), None, 4.5), 1300, 540)
    assert finding(page, cheques.WHOLE).reason is Reason.BLURRED


@pytest.mark.parametrize("matcher", [MatcherName.GRID, MatcherName.MORPHOLOGY])
def test_the_papers_matchers_score_the_signature_that_was_found(matcher):
    def seen(page, field=None):
        return prepare(inspect_file(as_png(page), field), matcher)

    theirs = Judge([seen(CUSTOMER.sign(n)) for n in range(5)], 23)
    page = cheques.cheque(CUSTOMER.sign(5), filled_in_by=0)
    searched, named = (theirs.examine(seen(page, f)) for f in (cheques.WHOLE, cheques.FIELD))
    assert searched.score == pytest.approx(named.score, rel=0.15)


def test_references_that_lost_a_word_still_know_their_owner():
    def full_name(writer, number):
        return beside(tight(writer.sign(number)), tight(Writer(7).sign(number)), 120)

    assert finding(full_name(CUSTOMER, 5)).outcome is Outcome.ACCEPTED
    assert finding(full_name(STRANGER, 5)).outcome is Outcome.REJECTED


def test_a_copy_of_a_reference_beside_other_writing_is_still_a_replay():
    assert finding(with_a_note(CUSTOMER.sign(2), 60), cheques.WHOLE).concern == "replay"


def test_a_sample_is_all_the_handwriting_on_its_slip_but_never_a_whole_form():
    slip = with_a_note(CUSTOMER.sign(5), 300)
    assert inspect_file(as_png(slip), sample=True).scan.length > 0.9 * slip.shape[1]
    form = as_png(cheques.cheque(CUSTOMER.sign(5), filled_in_by=0))
    assert inspect_file(form, cheques.WHOLE, sample=True).fault.reason is Reason.SEVERAL_SIGNATURES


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


def test_references_of_which_only_some_lost_a_word_earn_no_allowance():
    names = [beside(tight(CUSTOMER.sign(n)), tight(Writer(7).sign(n)), 400) for n in range(2)]
    mixed = Judge([described(page) for page in (*names, CUSTOMER.sign(2), CUSTOMER.sign(3))], 23)
    assert mixed.allowance == 0
    assert mixed.examine(described(CUSTOMER.sign(5))).finding(POLICY).outcome != Outcome.REJECTED
