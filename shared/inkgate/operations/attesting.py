"""Saying afterwards who signed at a visit: vouching for it, or disputing it."""

from pydantic import BaseModel

from inkgate.errors import Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.reviews import locked_capture
from inkgate.rules import learning
from inkgate.store.computing import restartable
from inkgate.store.learning import can_be_learned, judged_with, load_lesson, unlearn, whole_visit
from inkgate.store.tables import Decision, Subject
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Attestation, Origin, Outcome, Purpose


class Attested(BaseModel):
    attestation: Attestation
    captures: list[str]  # those that it now stands for
    signatures: int  # to be learned, or taken out of the references, by this request


def vouch(store: Store, actor: Actor, decision_id: str) -> Attested:
    """The customer was checked another way, so enrolment-model learns from this visit at once.

    It changes no outcome, review or lock.
    """
    with store.write() as work:
        capture, subject = _probe(work, actor, decision_id)
        looks = judged_with(work, capture)
        learning.check_undisputed([each.attestation for each in whole_visit(work, capture)])
        if any(each.final_outcome is Outcome.REJECTED for each in looks):
            raise Refusal("This visit's signature was rejected or refused.", "nothing_to_learn")
        chosen = []
        if not any(each.attestation for each in looks):
            chosen = _to_learn(work, subject, looks)
            work.audit(actor.name, "vouched for a visit", capture.subject, capture.id, capture)
        for each in looks:
            each.attestation = Attestation.VOUCHED
        for each in chosen:
            each.candidate = Origin.VOUCHED
        ids = [each.id for each in looks]
        return Attested(attestation=Attestation.VOUCHED, captures=ids, signatures=len(chosen))


@restartable
def dispute(store: Store, actor: Actor, decision_id: str) -> Attested:
    """Nothing is learned from this visit, and what was is taken out before this returns."""
    with store.write() as work:
        capture, subject = _probe(work, actor, decision_id)
        visit = whole_visit(work, capture)
        if capture.attestation is not Attestation.DISPUTED:
            work.audit(actor.name, "disputed a visit", capture.subject, capture.id, capture)
        for each in visit:
            each.attestation = Attestation.DISPUTED
        removed = unlearn(work, subject, visit, actor.name) if subject else 0
        ids = [each.id for each in visit]
        return Attested(attestation=Attestation.DISPUTED, captures=ids, signatures=removed)


def _probe(work: Work, actor: Actor, decision_id: str) -> tuple[Decision, Subject | None]:
    capture, subject = locked_capture(work, actor, decision_id)
    if capture.purpose is not Purpose.VERIFY:
        raise Refusal("This capture is not a verification.", "not_a_visit")
    return capture, subject


def _to_learn(work: Work, subject: Subject | None, looks: list[Decision]) -> list[Decision]:
    if subject is None or not (fit := list(filter(can_be_learned, looks))):
        raise Refusal(
            "This visit has no clear, fresh signature that resembles the references.",
            "nothing_to_learn",
        )
    chosen = learning.chosen(fit, subject.references)
    return [each for each in chosen if load_lesson(work, subject, each, Origin.VOUCHED)]
