"""A person's decision on a referred capture."""

from dataclasses import replace

from sqlalchemy import func, select

from inkgate.errors import NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.outcomes import OutcomeView
from inkgate.rules import references, reviews
from inkgate.rules.reviews import Referral
from inkgate.rules.tries import Tries
from inkgate.signature import Ink
from inkgate.store.fingerprints import count_as_accepted
from inkgate.store.references import add_sample, change_references
from inkgate.store.reviews import PENDING, review_life
from inkgate.store.subjects import references_of
from inkgate.store.tables import Decision, KeptInk, Subject
from inkgate.store.tries import load_tries, save_tries
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Review

_AUDITED_AS = {
    Review.CONFIRMED: "confirmed a signature",
    Review.REFUSED: "refused a signature",
    Review.IDENTIFIED: "checked identity another way",
    Review.CLOSED: "closed a review",
}


def pending_reviews(
    store: Store, actor: Actor, before: str = "", limit: int = 50
) -> list[OutcomeView]:
    """The newest first, since that customer is still at the counter."""
    query = select(Decision).where(PENDING, actor.within(Decision.site))
    if before:
        query = query.where(Decision.id < before)
    with store.read() as work:
        found = work.sql.scalars(query.order_by(Decision.id.desc()).limit(limit))
        return [OutcomeView.model_validate(decision) for decision in found]


def count_reviews(store: Store, actor: Actor) -> int:
    with store.read() as work:
        return (
            work.sql.scalar(select(func.count()).where(PENDING, actor.within(Decision.site))) or 0
        )


def visible_decision(work: Work, actor: Actor, decision_id: str) -> Decision:
    decision = work.sql.get(Decision, decision_id)
    if decision is None or not actor.sees(decision.site):
        raise NotFound("There is no such capture.")
    return decision


def load_referral(work: Work, decision: Decision, subject: Subject | None) -> Referral | None:
    if decision.review is None:
        return None
    comparable = bool(decision.edition and work.sql.get(KeptInk, decision.id))
    referral = Referral(decision.review, decision.at, comparable, decision.tries_total)
    enrolled_at = subject.enrolled_at if subject else None
    return replace(
        referral, review=reviews.state(referral, enrolled_at, work.now, review_life(work))
    )


def settle(
    store: Store, actor: Actor, decision_id: str, answer: Review, add_reference: bool = False
) -> OutcomeView:
    with store.write() as work:
        decision = visible_decision(work, actor, decision_id)
        subject = work.lock_subject(decision.subject) if decision.subject else None
        work.sql.refresh(decision, with_for_update=True)
        referral = load_referral(work, decision, subject)
        if referral is None:
            raise Refusal("This capture is not waiting for a review.")
        tries = reviews.settle(referral, answer, load_tries(work, subject) if subject else Tries())
        decision.review, decision.reviewed_by, decision.reviewed_at = answer, actor.name, work.now
        work.audit(actor.name, _AUDITED_AS[answer], decision.subject, decision.id)
        if subject:
            save_tries(work, subject, tries, actor.name)
        if subject and answer is Review.CONFIRMED:
            count_as_accepted(work, subject, decision.visit_id, decision.id)
            if add_reference:
                _add_reference(work, actor, subject, decision)
        return OutcomeView.model_validate(decision)


def _add_reference(work: Work, actor: Actor, subject: Subject, decision: Decision) -> None:
    if not references.may_become_one(decision.concern):
        raise Refusal("This capture cannot become a reference. Confirm it without adding it.")
    present = references_of(work, subject.id)
    index = references.displaced([each.origin for each in present])
    retired = [] if index is None else [present[index]]
    for reference in retired:
        work.audit(actor.name, "displaced a reference", subject.id, str(reference.id))
    kept = work.key(subject).open(work.sql.get_one(KeptInk, decision.id).sealed_ink)
    ink = Ink.from_bytes(kept).to_bytes()  # without the picture
    change_references(work, subject, retired, [add_sample(work, subject, ink)])
    work.audit(actor.name, "added a reference", subject.id, decision.id)
