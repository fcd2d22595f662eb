"""Print, stamps and other writing, through the four handlers and `import`."""

import cv2
import numpy as np
import pytest
import scenes
from sqlalchemy import select

from inkgate.evaluation.synthetic import Writer, as_png
from inkgate.operations.enrolling.archives import Source
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.enrolling.importing import Import, ImportState
from inkgate.operations.reviewing.cases import case_of
from inkgate.operations.subjects.listing import describe_subject
from inkgate.signature import inspect_file
from inkgate.store.tables import Signature, Subject
from inkgate.vocabulary import Concern, Outcome, Reason
from support import cheques, slips
from support.counter import ADMIN

CUSTOMER = Writer(0)


def cheque(number):
    return as_png(cheques.cheque(CUSTOMER.sign(number), filled_in_by=number))


def stamped(number):
    return as_png(cheques.with_rubber_stamp_of_handwriting(CUSTOMER.sign(number), 3 * number))


def test_whole_cheques_enrol_and_verify_only_with_their_field(counter):
    open_enrolment(counter.store, ADMIN, "s", "till", 3)
    assert counter.enrol("s", cheque(0)).reason is Reason.SEVERAL_SIGNATURES
    replies = [counter.enrol("s", cheque(n), field=cheques.FIELD) for n in range(3)]
    assert replies[-1].outcome is Outcome.ENROLLED
    unsigned = as_png(cheques.cheque(filled_in_by=0))
    assert counter.verify("s", unsigned).outcome is Outcome.INVALID
    assert counter.verify("s", unsigned, field=cheques.FIELD).reason is Reason.BLANK
    assert counter.verify("s", cheque(5), field=cheques.FIELD).outcome is Outcome.ACCEPTED


def test_a_second_signature_in_the_field_does_not_stop_a_verification(counter):
    both = slips.one_above_another(slips.stranger(0), slips.genuine(5))
    subject = counter.enrolled()
    assert counter.verify(subject, both, field=cheques.WHOLE).outcome is Outcome.ACCEPTED
    counter.verify(subject, slips.genuine(5))
    assert counter.latest().concern is Concern.REPLAY


def test_samples_that_share_a_stamp_are_neither_enrolled_nor_imported(counter, tmp_path):
    open_enrolment(counter.store, ADMIN, "s", "till", 3)
    last = [counter.enrol("s", stamped(n)) for n in range(3)][-1]
    assert (last.reason, last.have) == (Reason.OBSCURED, 0)

    files = [tmp_path / f"{n}.png" for n in range(3)]
    for number, file in enumerate(files):
        file.write_bytes(stamped(number))
    imported = Import(counter.store, ADMIN, counter.profile, [None], False).take(
        "other", [*map(Source, files)]
    )
    assert imported.result is ImportState.FAILED
    assert all("repeats exactly" in each.reason for each in imported.left_out)


@pytest.mark.parametrize("of_cheques", [True, False])
def test_an_engine_1_template_of_whole_cheques_refers_until_enrolled_again(counter, of_cheques):
    subject = counter.enrolled()
    with counter.store.write() as work:
        row = work.sql.get(Subject, subject)
        row.engine_version, row.unfit = 1, True  # as the migration marks it, to be checked
        for number, reference in enumerate(
            work.sql.scalars(select(Signature)) if of_cheques else ()
        ):
            ink = cheques.as_engine_1_kept_it(cheques.cheque(CUSTOMER.sign(number), number))
            reference.sealed_ink = work.key(row).seal(ink.to_bytes())
    if of_cheques:
        for number in (5, 6, 7):
            assert counter.verify(subject, slips.genuine(number)).outcome is Outcome.REFERRED
        assert counter.alert_reasons() == {Concern.UNFIT_TEMPLATE}
        assert not describe_subject(counter.store, subject).locked
        counter.enrol_again(subject, range(10, 15))
    assert counter.verify(subject, slips.genuine(8)).outcome is Outcome.ACCEPTED


def test_a_signature_under_a_grey_stamp_is_accepted_at_once(counter):
    page = scenes.stamp(CUSTOMER.sign(5), np.random.default_rng(0))
    assert counter.verify(counter.enrolled(), as_png(page)).outcome is Outcome.ACCEPTED


def test_what_was_taken_away_is_kept_with_the_capture(counter):
    page = scenes.stamp(CUSTOMER.sign(5), np.random.default_rng(0))
    counter.verify(counter.enrolled(), as_png(page))
    assert case_of(counter.store, ADMIN, counter.latest().id).cleaning.startswith(b"\x89PNG")


def test_a_whole_cheque_is_searched_and_its_outcome_says_where_the_signature_was(counter):
    subject = counter.enrolled()
    assert counter.verify(subject, cheque(5), field=cheques.WHOLE).outcome is Outcome.ACCEPTED
    case = case_of(counter.store, ADMIN, counter.latest().id)
    named = inspect_file(cheque(5), cheques.FIELD)
    assert case.capture.place == pytest.approx(named.scan.place, abs=0.01)
    assert case.capture.quality == pytest.approx(named.quality, abs=2)
    assert case.ink.darkness.shape == pytest.approx(named.ink.darkness.shape, abs=4)
    assert case.cleaning.startswith(b"\x89PNG")


def test_a_signature_that_is_not_found_costs_no_try_and_the_third_brings_help(counter):
    subject = counter.enrolled()
    unsigned = [as_png(cheques.cheque(filled_in_by=hand)) for hand in range(3)]
    replies = [counter.verify(subject, file, field=cheques.WHOLE) for file in unsigned]
    assert [each.outcome for each in replies] == ["invalid", "invalid", "referred"]
    assert "not found" in replies[0].detail
    assert counter.latest().place is None
    assert not describe_subject(counter.store, subject).locked


def test_the_signature_that_was_found_must_pass_the_gate(counter):
    page = cheques.cheque(filled_in_by=0)
    cheques.write(page, cv2.GaussianBlur(CUSTOMER.sign(5), None, 4.5), 1300, 540)
    reply = counter.verify(counter.enrolled(), as_png(page), field=cheques.WHOLE)
    assert (reply.outcome, reply.reason) == (Outcome.RECAPTURE, Reason.BLURRED)
