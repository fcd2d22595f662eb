"""Templates learn from visits, and forget the disputed ones."""

import pytest
from sqlalchemy import update

from inkgate.errors import NotFound, Refusal
from inkgate.monitor.expiry import delete_expired
from inkgate.operations.actor import Actor
from inkgate.operations.records.audit import audit_trail
from inkgate.operations.reviewing import reviews
from inkgate.operations.reviewing.attesting import dispute, vouch
from inkgate.operations.subjects.erasure import erase
from inkgate.operations.subjects.references import on_file, remove_reference
from inkgate.store.tables import KeptInk
from inkgate.templates import building, learning
from inkgate.vocabulary import Concern, Outcome, Review
from support import slips
from support.counter import ADMIN, NEVER_SURE

ENROLLED = ["enrolled"] * 3


@pytest.fixture
def subject(counter):
    return counter.enrolled(samples=3)


def visit(counter, subject, *numbers):
    for number in numbers:
        counter.verify(subject, slips.genuine(number))
    return counter.latest().id


def actions(counter, subject):
    return [entry.action for entry in audit_trail(counter.store, ADMIN, subject=subject)]


def test_a_clear_match_is_learned_after_the_wait_and_a_dispute_takes_it_out(counter, subject):
    capture = visit(counter, subject, 5)
    counter.pass_time(days=29)
    assert counter.references(subject) == ENROLLED
    counter.pass_time(days=2)
    delete_expired(counter.store)  # the retention time is up too
    assert counter.references(subject) == [*ENROLLED, "learned"]

    assert dispute(counter.store, ADMIN, capture).signatures == 1
    assert dispute(counter.store, ADMIN, capture).signatures == 0
    assert counter.references(subject) == ENROLLED
    for action in ("learned an undisputed signature", "disputed a visit", "removed a reference"):
        assert actions(counter, subject).count(action) == 1
    visit(counter, subject, 5)
    assert counter.latest().concern is Concern.REPLAY


@pytest.mark.parametrize("cause", ["the bar", "turned off", "enrolling again"])
def test_an_accepted_signature_is_not_learned_and_its_ink_goes(counter, subject, cause):
    if cause == "the bar":
        counter.use_tiers(learn_from=1e6)
    capture = visit(counter, subject, 5)
    assert counter.latest().outcome is Outcome.ACCEPTED
    if cause == "enrolling again":
        counter.enrol_again(subject, (6, 7, 8))
    if cause == "turned off":
        settings = counter.store.settings.model_copy(update={"learn_after_days": "off"})
        counter.store.settings = settings
    counter.pass_time(days=31)
    assert counter.references(subject) == ENROLLED
    delete_expired(counter.store)
    with counter.store.read() as work:
        assert work.sql.get(KeptInk, capture) is None


def test_a_vouched_visit_is_learned_at_once_and_only_once(counter, subject):
    counter.use_policy(NEVER_SURE)
    first, last = visit(counter, subject, 5), visit(counter, subject, 6)
    assert vouch(counter.store, ADMIN, first).signatures == 2
    assert counter.references(subject) == [*ENROLLED, "vouched", "vouched"]
    assert vouch(counter.store, ADMIN, last).signatures == 0
    assert counter.latest().attestation == "vouched"

    reviews.settle(counter.store, ADMIN, last, Review.REFUSED)
    assert counter.references(subject) == ENROLLED


def test_vouching_for_a_locked_customer_learns_nothing_from_whoever_locked_them(counter, subject):
    counter.use_policy(NEVER_SURE)
    # The last visit's look, a copy of it, and a later try share one review.
    visit(counter, subject, 5, 6, 7, 8, 9, 9)
    capture = visit(counter, subject, 10)
    assert counter.latest().concern is Concern.LOCKED
    assert vouch(counter.store, ADMIN, capture).captures == [capture]


def test_vouching_for_a_learned_signature_does_not_add_it_twice(counter, subject):
    capture = visit(counter, subject, 5)
    counter.pass_time(days=31)
    counter.references(subject)
    vouch(counter.store, ADMIN, capture)
    assert counter.references(subject) == [*ENROLLED, "vouched"]


def test_no_one_can_vouch_for_a_stranger_a_copy_or_a_disputed_visit(counter, subject):
    counter.verify(subject, slips.stranger(0))
    captures = [counter.latest().id, visit(counter, subject, 0), visit(counter, subject, 5)]
    dispute(counter.store, ADMIN, captures[-1])
    for capture, cause in zip(captures, ("rejected", "fresh", "disputed"), strict=True):
        with pytest.raises(Refusal, match=cause):
            vouch(counter.store, ADMIN, capture)
    with pytest.raises(NotFound):
        dispute(counter.store, Actor("away", ("north",)), captures[0])
    assert counter.references(subject) == ENROLLED


@pytest.mark.parametrize("meanwhile", ["a dispute", "an erasure"])
def test_what_happens_while_a_signature_is_checked_wins(counter, subject, meanwhile, monkeypatch):
    capture, compare = visit(counter, subject, 5), learning.compare
    vouch(counter.store, ADMIN, capture)

    def interrupted(*arguments):
        if meanwhile == "a dispute":
            dispute(counter.store, ADMIN, capture)
        else:
            erase(counter.store, ADMIN, subject)
        return compare(*arguments)

    monkeypatch.setattr(learning, "compare", interrupted)
    assert counter.references(subject) == (ENROLLED if meanwhile == "a dispute" else [])


def test_one_damaged_row_does_not_stop_the_others_being_learned(counter, subject):
    damaged, _ = visit(counter, subject, 5), visit(counter, subject, 6)
    with counter.store.write() as work:
        work.sql.execute(update(KeptInk).filter_by(decision_id=damaged).values(sealed_ink=b"junk"))
    counter.pass_time(days=31)
    assert counter.references(subject) == [*ENROLLED, "learned"]


def test_a_full_template_keeps_its_enrolment_and_is_refreshed_once_a_month(counter):
    subject = counter.enrolled(samples=14)
    visit(counter, subject, 20, 21)
    counter.pass_time(days=31)
    assert counter.references(subject) == ["enrolled"] * 14 + ["learned"]
    assert "displaced a reference" not in actions(counter, subject)
    visit(counter, subject, 22)
    counter.pass_time(days=31)
    assert counter.references(subject) == ["enrolled"] * 14 + ["learned"]
    assert "displaced a reference" in actions(counter, subject)


def test_a_reference_that_an_operator_removed_does_not_come_back_with_a_vouch(counter, subject):
    capture = visit(counter, subject, 5)
    counter.pass_time(days=31)
    counter.references(subject)
    learned = on_file(counter.store, ADMIN, subject).references[-1]
    remove_reference(counter.store, ADMIN, subject, learned.id)
    assert vouch(counter.store, ADMIN, capture).signatures == 0
    assert counter.references(subject) == ENROLLED


def test_a_discarded_template_is_never_used_even_if_its_rebuild_is_lost(counter, monkeypatch):
    subject = counter.enrolled()
    alone = counter.score_of(slips.genuine(6))
    capture = visit(counter, subject, 5)
    vouch(counter.store, ADMIN, capture)
    assert counter.references(subject)[-1] == "vouched"
    monkeypatch.setattr(building, "build", lambda *_: None)  # as if the process had died
    dispute(counter.store, ADMIN, capture)
    visit(counter, subject, 6)
    assert counter.latest().score == alone
