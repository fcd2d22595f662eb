"""A capture as a reviewer sees it: its visit's signatures, its references and its answers."""

from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import select

from inkgate.operations.actor import Actor
from inkgate.operations.records.outcomes import OutcomeView, view_of, visible_decision
from inkgate.operations.reviewing.reviews import reviewing_of, steps_of
from inkgate.operations.subjects.references import Specimen, audit_viewing, specimens_of
from inkgate.rules import reviews
from inkgate.rules.recaptures import MAX_IN_A_ROW, QUIET_TIME
from inkgate.rules.references import has_room
from inkgate.rules.visits import is_unlike
from inkgate.signature import Ink
from inkgate.store.alerts import raised_by
from inkgate.store.decisions import captures_of_visit
from inkgate.store.subjects import references_in, references_of
from inkgate.store.tables import Decision, KeptInk, Subject
from inkgate.store.visits import visit_of
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern, Reason, Review

_SHOWN_OF_A_VISIT = 12


class StepView(BaseModel, from_attributes=True):
    at: datetime
    kind: reviews.Effect
    answer: Review
    reviewer: str
    actor: str
    note: str | None


@dataclass(frozen=True)
class Shown:
    """One of a visit's captures, as a reviewer sees it."""

    capture: OutcomeView
    ink: Ink | None
    cleaning: bytes  # a PNG of what was taken away, or empty
    unlike: bool  # alone, it would be rejected
    decided: bool  # a confirmation accepts it
    addable: bool  # and may make it a reference


@dataclass(frozen=True)
class Case:
    """One capture, and what it was judged by."""

    capture: OutcomeView
    ink: Ink | None
    cleaning: bytes
    references: list[Specimen]
    signatures: list[Shown]  # its visit's, itself among them, the oldest first
    unusable: list[Reason]  # what was wrong with the scans, if they were too many
    answers: tuple[Review, ...]  # those that its review can be given now
    corrections: tuple[Review, ...]  # those that it can be corrected to
    proposed_addition: str | None  # the signature that a proposed confirmation would add
    may_confirm: bool  # as a second person, if it takes one
    may_correct: bool
    history: list[StepView]  # the oldest first


def kept_capture(store: Store, actor: Actor, decision_id: str) -> tuple[OutcomeView, Ink | None]:
    with store.read() as work:
        decision = visible_decision(work, actor, decision_id)
        capture, ink = view_of(decision), _kept(work, decision)[0]
    if ink:
        audit_viewing(store, actor, capture.subject, capture)
    return capture, ink


def case_of(store: Store, actor: Actor, decision_id: str) -> Case:
    with store.read() as work:
        case = load_case(work, actor, visible_decision(work, actor, decision_id))
    if case.references or any(each.ink for each in case.signatures):
        audit_viewing(store, actor, case.capture.subject, case.capture)
    return case


def load_case(work: Work, actor: Actor, decision: Decision) -> Case:
    """Loads all that a capture's page shows. The caller audits the viewing."""
    subject = work.sql.get(Subject, decision.subject) if decision.subject else None
    capture, (ink, cleaning) = view_of(decision), _kept(work, decision)
    references = []
    # Once the ink has gone some of them may have too, and a part of them would mislead.
    if (
        subject
        and decision.reference_version
        and (ink or decision.reference_version == subject.reference_version)
    ):
        then = references_in(work, subject.id, decision.reference_version)
        references = specimens_of(work, subject, then)
    reviewing, decided, addable = None, set(), set()
    if decision.visit and decision.visit.decision_id == decision.id:
        reviewing = reviewing_of(work, decision, visit_of(work, decision.visit), subject)
        decided = reviews.decided_signatures(reviewing.visit)
        if subject and has_room([each.origin for each in references_of(work, subject.id)]):
            addable = reviews.addable_signatures(reviewing.visit)
    visit = reviewing and reviewing.visit
    proposer, reviewer = visit and visit.proposal and visit.proposal.by, visit and visit.reviewer
    if visit and not decision.joined_at:
        as_it_stands = {"review": visit.review, "proposed_by": proposer and proposer.name}
        capture = capture.model_copy(update=as_it_stands)
    shown = {decision, *captures_of_visit(work, decision, _SHOWN_OF_A_VISIT)}
    return Case(
        capture,
        ink,
        cleaning,
        references,
        [
            Shown(
                capture if each is decision else view_of(each),
                *_kept(work, each),
                unlike=is_unlike(each.score, each.reject_below),
                decided=each.id in decided,
                addable=each.id in addable,
            )
            for each in sorted(shown, key=lambda each: each.at)
            if actor.get(work, Decision, each.id)
        ],
        _unusable(work, actor, decision),
        reviewing.answers if reviewing else (),
        reviewing.corrections if reviewing else (),
        proposed_addition=visit.added if visit and proposer else None,
        may_confirm=not (proposer and proposer.may_be(actor.person())),
        may_correct=bool(proposer) or not (reviewer and reviewer.may_be(actor.person())),
        history=[StepView.model_validate(step) for step in steps_of(work, decision.id)],
    )


def _unusable(work: Work, actor: Actor, decision: Decision) -> list[Reason]:
    """Returns what was wrong with the run of scans that a capture ended, the oldest first."""
    if decision.concern is not Concern.TOO_MANY_RECAPTURES:
        return []
    run = select(Decision).filter_by(subject=decision.subject, purpose=decision.purpose)
    run = run.where(Decision.at.between(decision.at - 2 * QUIET_TIME, decision.at))
    latest = run.where(actor.may_see(Decision)).order_by(Decision.at.desc()).limit(MAX_IN_A_ROW)
    # A referred scan has no reason, since stations would see it. The alert that it raised has.
    alerts = (alert for each in work.sql.scalars(latest).all() for alert in raised_by(work, each))
    return [Reason(each.reason) for each in alerts if each.reason in set(Reason)][::-1]


def _kept(work: Work, decision: Decision) -> tuple[Ink | None, bytes]:
    """Returns a capture's ink and the picture of its cleaning, if they are still kept."""
    kept = work.sql.get(KeptInk, decision.id)
    subject = work.sql.get(Subject, decision.subject) if kept else None
    if kept and subject and work.can_open(subject):
        return Ink.split_from(work.key(subject).open(kept.sealed_ink))
    return None, b""
