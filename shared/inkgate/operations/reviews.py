"""A person's decision on a referred capture."""

from sqlalchemy import func, select

from inkgate.errors import NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.outcomes import OutcomeView
from inkgate.store.subjects import references_of
from inkgate.store.tables import Decision, KeptInk, Origin, Review, Subject
from inkgate.store.templates import add_signature, rebuild
from inkgate.store.tries import reset_tries
from inkgate.store.work import Store, Work
from inkgate.vocabulary import MAX_REFERENCES, Concern

# Bounded, so that operators' mistakes cannot crowd out what was signed at enrolment.
MAX_CONFIRMED_REFERENCES = 5

# A copy adds nothing, and an unusable scan would do harm.
_MAY_JOIN = {Concern.BORDERLINE, Concern.LOCKED, Concern.FEW_REFERENCES}
_PENDING = Decision.review == Review.PENDING


def pending_reviews(
    store: Store, actor: Actor, before: str = "", limit: int = 50
) -> list[OutcomeView]:
    """The newest first, since that customer is still at the counter."""
    query = select(Decision).where(_PENDING, actor.within(Decision.site))
    if before:
        query = query.where(Decision.id < before)
    with store.read() as work:
        found = work.sql.scalars(query.order_by(Decision.id.desc()).limit(limit))
        return [OutcomeView.model_validate(decision) for decision in found]


def count_reviews(store: Store, actor: Actor) -> int:
    with store.read() as work:
        return (
            work.sql.scalar(select(func.count()).where(_PENDING, actor.within(Decision.site))) or 0
        )


def visible_decision(work: Work, actor: Actor, decision_id: str) -> Decision:
    decision = work.sql.get(Decision, decision_id)
    if decision is None or not actor.sees(decision.site):
        raise NotFound("There is no such capture.")
    return decision


def may_join_references(concern: Concern | None) -> bool:
    return concern in _MAY_JOIN


def settle(
    store: Store, actor: Actor, decision_id: str, genuine: bool, add_reference: bool = False
) -> OutcomeView:
    with store.write() as work:
        decision = visible_decision(work, actor, decision_id)
        subject = work.lock_subject(decision.subject) if decision.subject else None
        work.sql.refresh(decision, with_for_update=True)
        if decision.review is None:
            raise Refusal("This capture is not waiting for a review.")
        if decision.review is not Review.PENDING:
            raise Refusal(f"{decision.reviewed_by} has already {decision.review} this capture.")
        decision.review = Review.CONFIRMED if genuine else Review.REFUSED
        decision.reviewed_by, decision.reviewed_at = actor.name, work.now
        work.audit(actor.name, f"{decision.review} a signature", decision.subject, decision.id)
        if genuine and subject:
            reset_tries(work, subject, actor.name)
        if genuine and add_reference:
            _add_reference(work, actor, subject, decision)
        return OutcomeView.model_validate(decision)


def _add_reference(work: Work, actor: Actor, subject: Subject | None, decision: Decision) -> None:
    kept = work.sql.get(KeptInk, decision.id)
    if not (subject and kept and may_join_references(decision.concern)):
        raise Refusal("This capture cannot become a reference. Confirm it without adding it.")
    references = references_of(work, subject.id)
    confirmed = [each for each in references if each.origin is Origin.CONFIRMED]
    if len(confirmed) >= MAX_CONFIRMED_REFERENCES or len(references) >= MAX_REFERENCES:
        if not confirmed:
            raise Refusal(f"A template holds {MAX_REFERENCES} references. Confirm without adding.")
        work.sql.delete(confirmed[0])
        work.audit(actor.name, "displaced a reference", subject.id, str(confirmed[0].id))
    add_signature(work, subject, work.key(subject).open(kept.sealed_ink), Origin.CONFIRMED)
    rebuild(work, subject)
    work.audit(actor.name, "added a reference", subject.id, decision.id)
