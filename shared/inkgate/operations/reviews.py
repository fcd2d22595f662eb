"""A person's decision on a referred capture."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import func, select

from inkgate.errors import NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.outcomes import OutcomeView
from inkgate.protocol.fields import IDENTIFIER, NOTE, checked
from inkgate.rules import learning, references, reviews
from inkgate.rules.four_eyes import confirmation_waits
from inkgate.rules.reviews import Referral, Step
from inkgate.rules.tries import Tries
from inkgate.store.computing import computed, restartable
from inkgate.store.decisions import captures_of_visit, lock_with_subject
from inkgate.store.events import tell_of_review
from inkgate.store.fingerprints import count_as_accepted
from inkgate.store.learning import (
    can_be_learned,
    judged_with,
    learn,
    load_lesson,
    unlearn,
    whole_visit,
)
from inkgate.store.reviews import PENDING, review_life
from inkgate.store.tables import Decision, KeptInk, ReviewStep, Subject
from inkgate.store.tries import load_tries, save_tries
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Origin, Outcome, Review, Risk

_AUDITED_AS = {
    Review.CONFIRMED: "confirmed a signature",
    Review.REFUSED: "refused a signature",
    Review.IDENTIFIED: "checked identity another way",
    Review.CLOSED: "closed a review",
}


def pending_reviews(
    store: Store, actor: Actor, before: str = "", limit: int = 50, proposed: bool = False
) -> list[OutcomeView]:
    """The newest first, since that customer is still at the counter.

    With `proposed`, the confirmations that wait for a second person, of rejections too.
    """
    waiting = Decision.proposed_by.is_not(None) if proposed else PENDING
    query = select(Decision).where(waiting, actor.may_see(Decision))
    if before:
        query = query.where(Decision.id < before)
    with store.read() as work:
        found = work.sql.scalars(query.order_by(Decision.id.desc()).limit(limit))
        return [OutcomeView.model_validate(decision) for decision in found]


def count_reviews(store: Store, actor: Actor) -> int:
    with store.read() as work:
        return work.sql.scalar(select(func.count()).where(PENDING, actor.may_see(Decision))) or 0


def visible_decision(work: Work, actor: Actor, decision_id: str) -> Decision:
    decision = actor.get(work, Decision, decision_id)
    if decision is None:
        raise NotFound("There is no such capture.")
    return decision


def locked_capture(work: Work, actor: Actor, decision_id: str) -> tuple[Decision, Subject | None]:
    decision = visible_decision(work, actor, decision_id)
    return decision, lock_with_subject(work, decision)


def load_referral(work: Work, decision: Decision, subject: Subject | None) -> Referral | None:
    if decision.review is None:
        return None
    referral = _referral(work, decision, decision.review)
    enrolled_at = subject.enrolled_at if subject else None
    return replace(
        referral, review=reviews.state(referral, enrolled_at, work.now, review_life(work))
    )


@restartable
def settle(
    store: Store,
    actor: Actor,
    decision_id: str,
    answer: Review,
    add_reference: bool = False,
    note: str | None = None,
    reviewer: str | None = None,
) -> OutcomeView:
    """`reviewer` is the person, where the actor is a host that speaks for one.

    A confirmation that needs a second person leaves the review waiting, with `proposed_by` set.
    """
    with store.write() as work:
        decision, subject, referral = _locked(work, actor, decision_id)
        if referral is None:
            raise Refusal("This capture is not waiting for a review.", "no_review")
        tries = reviews.settle(referral, answer, load_tries(work, subject) if subject else Tries())
        step = _step(work, actor, Step.SETTLED, answer, note, reviewer)
        if _take(work, decision, subject, step, tries) and subject and add_reference:
            _add_references(work, actor, subject, decision)
        return OutcomeView.model_validate(decision)


@restartable
def correct(
    store: Store,
    actor: Actor,
    decision_id: str,
    answer: Review,
    note: str | None,
    reviewer: str | None = None,
) -> OutcomeView:
    """Changes someone else's answer, or overturns a rejection by confirming it."""
    with store.write() as work:
        decision, subject, referral = _locked(work, actor, decision_id)
        if referral is None and decision.outcome is Outcome.REJECTED:
            referral = _referral(work, decision, Review.REFUSED)
        if referral is None:
            raise Refusal("Only a review or a rejection can be corrected.", "nothing_to_correct")
        step = _step(work, actor, Step.CORRECTED, answer, note, reviewer)
        earlier = steps_of(work, decision.id)
        tries = reviews.correct(
            referral,
            answer,
            load_tries(work, subject) if subject else Tries(),
            max((each.failures for each in earlier), default=0),
            store.settings.lock_after,
        )
        if answer is referral.review and not decision.proposed_by:
            raise Refusal(f"This capture is {decision.review or 'rejected'} already.", "no_change")
        # Once a colleague has proposed the correction, the first reviewer may be the second.
        first = None if decision.proposed_by else decision.reviewed_by
        reviews.check_corrector(step.reviewer, step.note, first)
        if subject and referral.review is Review.CONFIRMED:
            unlearn(work, subject, judged_with(work, decision), actor.name)
        _take(work, decision, subject, step, tries)
        return OutcomeView.model_validate(decision)


def steps_of(work: Work, decision_id: str) -> Sequence[ReviewStep]:
    query = select(ReviewStep).filter_by(decision_id=decision_id)
    return work.sql.scalars(query.order_by(ReviewStep.id)).all()


def _referral(work: Work, decision: Decision, review: Review) -> Referral:
    comparable = bool(decision.edition and work.sql.get(KeptInk, decision.id))
    return Referral(review, decision.at, comparable, decision.tries_total)


def _locked(
    work: Work, actor: Actor, decision_id: str
) -> tuple[Decision, Subject | None, Referral | None]:
    decision, subject = locked_capture(work, actor, decision_id)
    return decision, subject, load_referral(work, decision, subject)


def _step(
    work: Work, actor: Actor, kind: Step, answer: Review, note: str | None, reviewer: str | None
) -> ReviewStep:
    person = checked("reviewer", IDENTIFIER, actor.name if reviewer is None else reviewer).strip()
    note = checked("note", NOTE, note or "").strip() or None
    return ReviewStep(
        at=work.now, kind=kind, answer=answer, reviewer=person, actor=actor.name, note=note
    )


def _take(
    work: Work, decision: Decision, subject: Subject | None, step: ReviewStep, tries: Tries
) -> bool:
    """Records the step, and says whether the signature now stands confirmed."""
    step.decision_id, step.failures = decision.id, subject.failures if subject else 0
    work.sql.add(step)
    by = step.actor if step.reviewer == step.actor else f"{step.reviewer} via {step.actor}"
    if work.store.settings.four_eyes and confirmation_waits(
        step.answer, _risk_of_visit(work, decision), step.reviewer, decision.proposed_by
    ):
        step.kind, decision.proposed_by = Step.PROPOSED, step.reviewer
        work.audit(by, "proposed a confirmation", decision.subject, decision.id, decision)
        return False
    corrected = step.kind is Step.CORRECTED
    if corrected:
        action = "corrected a review" if decision.review else "overturned a rejection"
        work.audit(by, action, decision.subject, decision.id, decision)
    work.audit(by, _AUDITED_AS[step.answer], decision.subject, decision.id, decision)
    decision.review, decision.proposed_by = step.answer, None
    decision.reviewed_by, decision.reviewed_at = step.reviewer, work.now
    tell_of_review(work, decision.id, step.answer, step.reviewer, corrected)
    if subject:
        save_tries(work, subject, tries, by)
    if subject and step.answer is Review.CONFIRMED:
        count_as_accepted(work, subject, decision.visit_id, decision.id)
    if subject and step.answer is Review.REFUSED:
        unlearn(work, subject, judged_with(work, decision), by)
    return step.answer is Review.CONFIRMED


def _risk_of_visit(work: Work, decision: Decision) -> Risk:
    visit = captures_of_visit(work, decision.subject, decision.visit_id or decision.id)
    return Risk.highest(decision.risk, *(each.risk for each in visit))


def _add_references(work: Work, actor: Actor, subject: Subject, decision: Decision) -> None:
    """A template that has no room is left as it is, and the confirmation stands."""
    if not references.may_become_one(decision.concern):
        raise Refusal("This capture cannot become a reference. Confirm it without adding it.")
    learning.check_undisputed([each.attestation for each in whole_visit(work, decision)])
    _, *earlier = judged_with(work, decision)
    for capture in learning.chosen(
        [decision, *filter(can_be_learned, earlier)], subject.references
    ):
        if lesson := load_lesson(work, subject, capture, Origin.CONFIRMED):
            learn(work, subject, capture, computed(lesson.revision), actor.name)
