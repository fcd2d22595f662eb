"""A person's decision on a referred capture."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from sqlalchemy import select

from inkgate.errors import Outage, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.records.outcomes import OutcomeView, view_of, visible_decision
from inkgate.protocol.fields import checked_note
from inkgate.rules import reviews
from inkgate.rules.replays import FingerprintKind
from inkgate.rules.reviews import Answer, Answered, Effect, Reviewing
from inkgate.rules.visits import Visit
from inkgate.runtime.profile import load_profile
from inkgate.store.decisions import review_of
from inkgate.store.events import tell_of_review
from inkgate.store.lapses import review_life
from inkgate.store.revocations import note_removals
from inkgate.store.tables import Decision, KeptInk, ReviewStep, StoredVisit, Subject
from inkgate.store.tables.visits import PENDING, PROPOSED
from inkgate.store.tries import save_tries, tries_of
from inkgate.store.visits import lock_visit_of
from inkgate.store.work import Store, Work
from inkgate.templates.fingerprints import keep_longer
from inkgate.templates.learning import learn, save_visit
from inkgate.vocabulary import Origin, Review

_AUDITED_AS = {
    Review.CONFIRMED: "confirmed a signature",
    Review.REFUSED: "refused a signature",
    Review.IDENTIFIED: "checked identity another way",
    Review.CLOSED: "closed a review",
    Effect.PROPOSED: "proposed a confirmation",
    Effect.DECLINED: "declined a confirmation",
    Effect.WITHDRAWN: "withdrew a confirmation",
}


def pending_reviews(
    store: Store, actor: Actor, before: str = "", limit: int = 50, proposed: bool = False
) -> list[OutcomeView]:
    """Returns waiting reviews: those at counters first, and each kind from the newest.

    `before` is the last id of the page before. With `proposed`, it returns the confirmations that
    wait for a second person, of rejections too.
    """
    waiting = select(StoredVisit.decision_id).order_by(StoredVisit.decision_id.desc())
    waiting = waiting.where(PROPOSED if proposed else PENDING, actor.may_see(StoredVisit))
    with store.read() as work:
        parts = [waiting.filter_by(unattended=each) for each in (False, True)]
        if last := actor.get(work, Decision, before) if before else None:
            first, *rest = parts[1:] if last.visit and last.visit.unattended else parts
            parts = [first.where(StoredVisit.decision_id < before), *rest]
        elif before:
            return []
        ids = [each for part in parts for each in work.sql.scalars(part.limit(limit))][:limit]
        found = work.sql.scalars(select(Decision).where(Decision.id.in_(ids)))
        return [view_of(each) for each in sorted(found, key=lambda each: ids.index(each.id))]


def settle(
    store: Store,
    actor: Actor,
    decision_id: str,
    answer: Review,
    add_reference: bool = False,
    note: str | None = None,
    reviewer: str | None = None,
    signature: str | None = None,
) -> OutcomeView:
    """Answers a review. `reviewer` is the person, where the actor is a host that speaks for one.

    `signature` is the id of the one that is confirmed and added, if not the review's own.
    A confirmation that needs a second person leaves the review waiting, with `proposed_by` set.
    """
    with store.write() as work:
        given = Answer(
            answer, actor.person(reviewer), work.now, checked_note(note), signature, add_reference
        )
        capture, reviewing, subject = _lock(work, actor, decision_id, reviews.over)
        _save(work, actor, capture, subject, reviewing.visit, given, reviewing.settle(given))
    return _after_learning(store, actor, capture)


def correct(
    store: Store,
    actor: Actor,
    decision_id: str,
    answer: Review,
    note: str | None,
    reviewer: str | None = None,
    signature: str | None = None,
) -> OutcomeView:
    """Changes someone else's answer, or overturns a rejection by confirming it."""
    with store.write() as work:
        given = Answer(answer, actor.person(reviewer), work.now, checked_note(note), signature)
        capture, reviewing, subject = _lock(work, actor, decision_id, reviews.nothing_to_correct)
        failures = max((each.failures for each in steps_of(work, capture.id)), default=0)
        done = reviewing.correct(given, failures, store.settings.lock_after)
        _save(work, actor, capture, subject, reviewing.visit, given, done)
    return _after_learning(store, actor, capture)


def withdraw(
    store: Store,
    actor: Actor,
    decision_id: str,
    note: str | None = None,
    reviewer: str | None = None,
) -> OutcomeView:
    """Ends a confirmation that waits for a second person, and leaves all else as it was."""
    with store.write() as work:
        given = Answer(Review.CONFIRMED, actor.person(reviewer), work.now, checked_note(note))
        capture, reviewing, subject = _lock(work, actor, decision_id, reviews.over)
        done = reviewing.drop_proposal(given.by)
        _save(work, actor, capture, subject, reviewing.visit, given, done)
    return view_of(capture)


def steps_of(work: Work, decision_id: str) -> Sequence[ReviewStep]:
    query = select(ReviewStep).filter_by(decision_id=decision_id)
    return work.sql.scalars(query.order_by(ReviewStep.id)).all()


def reviewing_of(work: Work, capture: Decision, visit: Visit, subject: Subject | None) -> Reviewing:
    """Gathers what an answer depends on. `capture` is the visit's latest."""
    enrolled_at = subject.enrolled_at if subject else None
    return Reviewing(
        reviews.as_it_stands(visit, enrolled_at, work.now, review_life(work)),
        tries_of(subject),
        comparable=bool(capture.reference_version and work.sql.get(KeptInk, capture.id)),
        four_eyes=work.store.settings.four_eyes,
    )


def _lock(
    work: Work, actor: Actor, decision_id: str, refusal: Callable[[Review | None], Refusal]
) -> tuple[Decision, Reviewing, Subject | None]:
    """Locks a review. Only a visit's latest capture has one, so nobody answers for one unseen."""
    capture = visible_decision(work, actor, decision_id)
    if capture.visit is None:
        raise refusal(None)
    visit, subject = lock_visit_of(work, capture)
    if capture.id != visit.decision_id:
        raise refusal(review_of(capture, capture.visit))
    return capture, reviewing_of(work, capture, visit, subject), subject


def _save(
    work: Work,
    actor: Actor,
    capture: Decision,
    subject: Subject | None,
    before: Visit,
    given: Answer,
    done: Answered,
) -> None:
    name, is_final = given.by.name, done.effect in (Effect.SETTLED, Effect.CORRECTED)
    step = ReviewStep(
        decision_id=capture.id,
        at=work.now,
        kind=done.effect,
        answer=given.review if is_final else Review.CONFIRMED,
        reviewer=name,
        actor=actor.name,
        note=given.note,
        failures=subject.failures if subject else 0,
    )
    work.sql.add(step)
    by = name if name == actor.name else f"{name} via {actor.name}"
    if done.effect is Effect.CORRECTED:
        action = "corrected a review" if before.review else "overturned a rejection"
        work.audit(by, action, capture.subject, capture.id, capture)
    action = _AUDITED_AS[given.review if is_final else done.effect]
    work.audit(by, action, capture.subject, capture.id, capture)
    if is_final:
        tell_of_review(work, capture.id, given.review, name, done.effect is Effect.CORRECTED)
    note_removals(work, save_visit(work, subject, before, done.visit, by))
    work.sql.refresh(capture.visit)
    if subject:
        save_tries(work, subject, done.tries, by)
    if subject and done.visit.review is Review.CONFIRMED:
        keep_longer(work, subject, reviews.decided_signatures(done.visit), FingerprintKind.ACCEPTED)


def _after_learning(store: Store, actor: Actor, capture: Decision) -> OutcomeView:
    """Adds a confirmed signature before answering. If that fails, enrolment-model will add it."""
    if capture.visit and capture.visit.to_learn is Origin.CONFIRMED:
        with suppress(Outage):
            learn(store, load_profile(store.settings), capture.visit.id, actor.name)
    return view_of(capture)
