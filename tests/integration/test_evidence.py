"""What a decision was judged by stays as it was, for as long as its ink does."""

import hashlib
from datetime import timedelta

from sqlalchemy import func, select, update

from inkgate.monitor.expiry import delete_expired
from inkgate.operations.reviewing.cases import case_of
from inkgate.operations.reviewing.reviews import settle
from inkgate.operations.subjects.references import on_file
from inkgate.signature import ENGINE_VERSION
from inkgate.store.tables import KeptInk, Signature
from inkgate.vocabulary import Concern, Review
from support import slips
from support.counter import ADMIN, NEVER_SURE


def pass_the_retention_time(store):
    with store.write() as work:
        work.sql.execute(update(KeptInk).values(at=work.now - timedelta(days=31)))
    delete_expired(store)


def signatures_held(store):
    with store.read() as work:
        return work.sql.scalar(select(func.count()).select_from(Signature))


def as_bytes(specimens):
    return [each.ink.to_bytes() for each in specimens]


def test_new_references_and_thresholds_leave_an_old_decision_as_it_was(counter):
    store, subject = counter.store, counter.enrolled()
    references, policy = (
        on_file(store, ADMIN, subject).references,
        counter.profile.policy(),
    )
    counter.verify(subject, slips.genuine(5))
    then = counter.latest()
    assert then.file_sha256 == hashlib.sha256(slips.genuine(5)).hexdigest()
    assert (then.accept_from, then.reject_below) == (policy.accept[0], policy.reject)
    assert (then.forged_share, then.genuine_share) == counter.profile.tier().error_rates(then.score)
    assert then.engine_version == ENGINE_VERSION

    counter.enrol_again(subject, range(3), writer=1)
    counter.use_policy(NEVER_SURE)
    counter.verify(subject, slips.stranger(5))
    assert counter.latest().template_id not in (None, then.template_id)
    delete_expired(store)
    case = case_of(store, ADMIN, then.id)
    assert (case.capture, as_bytes(case.references)) == (then, as_bytes(references))

    pass_the_retention_time(store)
    assert (case_of(store, ADMIN, then.id).references, signatures_held(store)) == ([], 3)
    counter.verify(subject, slips.genuine(0))
    assert counter.latest().concern is Concern.REPLAY


def test_references_that_judged_nothing_go_as_soon_as_they_are_replaced(counter):
    counter.enrol_again(counter.enrolled(), (5, 6, 7))
    assert signatures_held(counter.store) == 3


def test_a_waiting_review_keeps_the_ink_of_its_whole_visit(counter):
    store, subject = counter.store, counter.enrolled()
    counter.use_policy(NEVER_SURE)
    for number in (5, 6):
        counter.verify(subject, slips.genuine(number))
    waiting = counter.latest().id
    pass_the_retention_time(store)
    case = case_of(store, ADMIN, waiting)
    assert [bool(each.ink) for each in case.signatures] == [True, True]
    settle(store, ADMIN, waiting, Review.REFUSED)
    delete_expired(store)
    assert case_of(store, ADMIN, waiting).ink is None
