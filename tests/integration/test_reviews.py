import csv
import io

import pytest

from inkgate.errors import Forbidden, NotFound, Refusal
from inkgate.monitor.expiry import delete_expired
from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.enrolments import open_enrolment
from inkgate.operations.fleet import alerts
from inkgate.operations.records.audit import audit_trail
from inkgate.operations.records.outcomes import export_csv, find_outcomes
from inkgate.operations.reviewing import reviews
from inkgate.operations.reviewing.cases import case_of, kept_capture
from inkgate.operations.subjects.erasure import erase
from inkgate.operations.subjects.listing import describe_subject
from inkgate.operations.subjects.locks import unlock
from inkgate.operations.subjects.references import on_file, remove_reference
from inkgate.protocol.codec import encode
from inkgate.protocol.messages import Lookup
from inkgate.vocabulary import Outcome, Review
from support import slips
from support.counter import ADMIN, NEVER_SURE


def referred(counter, subject, number):
    counter.use_policy(NEVER_SURE)
    counter.verify(subject, slips.genuine(100 + number))
    assert counter.verify(subject, slips.genuine(200 + number)).outcome is Outcome.REFERRED
    return reviews.pending_reviews(counter.store, ADMIN)[0]


def origins(counter, subject):
    return [reference.origin for reference in on_file(counter.store, ADMIN, subject).references]


@pytest.mark.parametrize(
    ("answer", "final", "failures"),
    [(Review.CONFIRMED, "accepted", 0), (Review.REFUSED, "rejected", 1)],
)
def test_a_review_gives_station_and_host_the_final_outcome_once(counter, answer, final, failures):
    subject = counter.enrolled()
    capture = referred(counter, subject, 0)
    assert counter.send(encode(Lookup()), capture_id=capture.capture_id).outcome == "referred"
    assert reviews.settle(counter.store, ADMIN, capture.id, answer).final_outcome == final
    assert counter.send(encode(Lookup()), capture_id=capture.capture_id).outcome == final
    assert describe_subject(counter.store, subject).failures == failures
    with pytest.raises(Refusal, match="already"):
        reviews.settle(counter.store, ADMIN, capture.id, Review.CLOSED)


def test_confirmed_references_are_audited_and_reversible(counter):
    subject = counter.enrolled()
    counter.verify(subject, slips.genuine(5))
    assert origins(counter, subject) == ["enrolled"] * 5
    for number in range(6):
        reviews.settle(
            counter.store, ADMIN, referred(counter, subject, number).id, Review.CONFIRMED, True
        )
    assert origins(counter, subject) == ["enrolled"] * 5 + ["confirmed"] * 6
    first, *_, last = on_file(counter.store, ADMIN, subject).references
    remove_reference(counter.store, ADMIN, subject, last.id)
    assert describe_subject(counter.store, subject).references == 10
    with pytest.raises(NotFound):
        remove_reference(counter.store, ADMIN, subject, first.id)
    actions = [entry.action for entry in audit_trail(counter.store, ADMIN, subject=subject)]
    assert (actions.count("added a reference"), actions.count("removed a reference")) == (6, 1)


def test_a_replay_cannot_become_a_reference(counter):
    counter.verify(counter.enrolled(), slips.genuine(0))
    (capture,) = reviews.pending_reviews(counter.store, ADMIN)
    with pytest.raises(Refusal, match="cannot become a reference"):
        reviews.settle(counter.store, ADMIN, capture.id, Review.CONFIRMED, True)
    assert len(reviews.pending_reviews(counter.store, ADMIN)) == 1


def test_an_operator_reaches_only_their_own_sites(counter):
    subject = counter.enrolled()
    counter.verify(subject, slips.genuine(0))
    here, away = Actor("here", ("main",)), Actor("away", ("north",))
    (capture,) = reviews.pending_reviews(counter.store, here)
    (alert,) = alerts.list_alerts(counter.store, here)
    assert reviews.pending_reviews(counter.store, away) == []
    assert alerts.list_alerts(counter.store, away) == []
    assert len("".join(export_csv(counter.store, away)).splitlines()) == 1
    for attempt in (
        lambda: reviews.settle(counter.store, away, capture.id, Review.CONFIRMED),
        lambda: kept_capture(counter.store, away, capture.id),
        lambda: alerts.resolve(counter.store, away, alert.id),
        lambda: open_enrolment(counter.store, away, "new", "till"),
    ):
        with pytest.raises(NotFound):
            attempt()
    with pytest.raises(Forbidden):
        erase(counter.store, here, subject)


def test_an_event_after_an_alert_is_resolved_starts_a_new_one(counter):
    counter.verify("a", slips.BLANK)
    (first,) = alerts.list_alerts(counter.store, ADMIN)
    alerts.resolve(counter.store, ADMIN, first.id)
    counter.verify("b", slips.BLANK)
    (second,) = alerts.list_alerts(counter.store, ADMIN)
    assert (second.id != first.id, second.count) == (True, 1)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1"])
def test_the_export_never_holds_a_formula(counter, text):
    counter.verify(text, slips.BLANK, transaction='a;=1,"b"')
    exported = "".join(export_csv(counter.store, ADMIN)).encode().decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(exported))
    assert (row["subject"], row["transaction"], row["reason"]) == (f"'{text}", 'a;=1,"b"', "blank")


def settle_latest(counter, answer):
    return reviews.settle(counter.store, ADMIN, counter.latest().id, answer)


def test_a_review_lifts_its_own_lock_and_no_later_one(counter):
    subject = counter.enrolled()
    counter.lock(subject)
    counter.verify(subject, slips.genuine(5))
    old = counter.latest()
    unlock(counter.store, ADMIN, subject)
    counter.lock(subject, first=3)
    reviews.settle(counter.store, ADMIN, old.id, Review.CONFIRMED)
    assert describe_subject(counter.store, subject).locked
    counter.verify(subject, slips.genuine(6))
    settle_latest(counter, Review.CONFIRMED)
    assert not describe_subject(counter.store, subject).locked


@pytest.mark.parametrize("cause", ["time", "new references"])
def test_a_review_lapses_and_station_and_host_can_see_it(counter, cause):
    subject = counter.enrolled()
    capture = referred(counter, subject, 0)
    if cause == "time":
        counter.pass_time(hours=25)
    else:
        counter.enrol_again(subject, (5, 6, 7))
    with pytest.raises(Refusal, match="lapsed"):
        reviews.settle(counter.store, ADMIN, capture.id, Review.CONFIRMED, True)
    delete_expired(counter.store)
    (seen,) = find_outcomes(counter.store, ADMIN, capture_id=capture.capture_id)
    assert (seen.review, seen.final_outcome) == ("lapsed", "referred")
    assert counter.send(encode(Lookup()), capture_id=capture.capture_id).review == "lapsed"
    assert len(reviews.pending_reviews(counter.store, ADMIN)) == 0


@pytest.mark.parametrize(("answer", "locked"), [(Review.CLOSED, True), (Review.IDENTIFIED, False)])
def test_with_no_signature_to_judge_nothing_is_accepted(counter, answer, locked):
    subject = counter.enrolled()
    counter.lock(subject)
    for name, slip, times in (("nobody", slips.genuine(5), 1), (subject, slips.BLANK, 3)):
        for _ in range(times):
            counter.verify(name, slip)
        for judgement in (Review.CONFIRMED, Review.REFUSED):
            with pytest.raises(Refusal, match="no signature"):
                settle_latest(counter, judgement)
        settled = settle_latest(counter, answer)
        assert (settled.review, settled.final_outcome) == (answer, "referred")
    assert describe_subject(counter.store, subject).locked is locked


def test_further_tries_join_one_review_which_accepts_only_the_signature_judged(counter):
    subject = counter.enrolled()
    counter.lock(subject)
    counter.verify(subject, slips.stranger(3))
    forged = counter.latest()
    for slip in (*[slips.BLANK] * 4, slips.genuine(5)):
        counter.verify(subject, slip)
    (waiting,) = reviews.pending_reviews(counter.store, ADMIN)
    assert len(case_of(counter.store, ADMIN, waiting.id).signatures) == 4
    with pytest.raises(Refusal, match="joined"):
        reviews.settle(counter.store, ADMIN, forged.id, Review.CONFIRMED)
    assert settle_latest(counter, Review.CONFIRMED).final_outcome == "accepted"
    (forged,) = find_outcomes(counter.store, ADMIN, capture_id=forged.capture_id)
    assert (forged.review, forged.final_outcome) == ("joined", "referred")


@pytest.mark.parametrize("rest", [[slips.genuine(5)], [slips.BLANK] * 3], ids=["look", "blanks"])
def test_a_review_knows_the_first_look_of_its_visit(counter, rest):
    subject = counter.enrolled()
    counter.use_policy(NEVER_SURE)
    first = counter.verify(subject, slips.stranger(0))
    for slip in rest:
        counter.verify(subject, slip)
    other, _ = case_of(counter.store, ADMIN, counter.latest().id).signatures
    assert (other.capture.capture_id, other.ink is not None) == (first.capture_id, True)
