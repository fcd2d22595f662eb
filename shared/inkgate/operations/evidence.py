"""The signatures that operators look at, and taking back a reference that was added."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel
from sqlalchemy import select

from inkgate.errors import NotFound
from inkgate.operations.actor import Actor
from inkgate.operations.audit import VIEWED
from inkgate.operations.enrolments import visible_enrolment
from inkgate.operations.outcomes import OutcomeView
from inkgate.operations.reviews import load_referral, steps_of, visible_decision
from inkgate.operations.subjects import existing_subject
from inkgate.rules import reviews
from inkgate.rules.references import is_original
from inkgate.signature import Ink
from inkgate.store.computing import restartable
from inkgate.store.decisions import captures_of_visit
from inkgate.store.learning import remove_references
from inkgate.store.subjects import references_in, references_of, samples_of
from inkgate.store.tables import AuditEntry, Decision, KeptInk, Signature, Subject
from inkgate.store.templates import inks
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Origin, Outcome, Review

_SHOWN_OF_A_VISIT = 12
# A page that is reloaded, and each picture on it, make one entry.
_ONE_VIEWING = timedelta(minutes=10)


@dataclass(frozen=True)
class Specimen:
    id: int
    origin: Origin
    at: datetime
    ink: Ink
    decision_id: str | None  # the probe that it was, if it came from a visit


@dataclass(frozen=True)
class OnFile:
    references: list[Specimen]
    samples: list[Specimen]
    grid_weights: list[list[int]]


class StepView(BaseModel, from_attributes=True):
    at: datetime
    kind: reviews.Step
    answer: Review
    reviewer: str
    actor: str
    note: str | None


@dataclass(frozen=True)
class Case:
    """One capture, and what it was judged by."""

    capture: OutcomeView
    ink: Ink | None
    cleaning: bytes  # a PNG of what was taken away, or empty
    references: list[Specimen]
    visit: list[tuple[OutcomeView, Ink | None]]  # its other captures, the newest first
    answers: tuple[Review, ...]  # those that its review can be given now
    corrections: tuple[Review, ...]  # those that it can be corrected to
    history: list[StepView]  # the oldest first


def on_file(store: Store, actor: Actor, subject_id: str) -> OnFile:
    with store.read() as work:
        subject = work.sql.get(Subject, subject_id)
        if subject is None or not work.can_open(subject):
            return OnFile([], [], [])
        sealed = subject.sealed_weights
        samples = samples_of(work, subject_id) if visible_enrolment(work, actor, subject_id) else []
        found = OnFile(
            _specimens(work, subject, references_of(work, subject_id)),
            _specimens(work, subject, samples),
            json.loads(work.key(subject).open(sealed)) if sealed else [],
        )
    if found.references or found.samples:
        _audit_viewing(store, actor, subject_id, None)
    return found


def kept_capture(store: Store, actor: Actor, decision_id: str) -> tuple[OutcomeView, Ink | None]:
    with store.read() as work:
        capture, ink = _with_ink(work, visible_decision(work, actor, decision_id))
    if ink:
        _audit_viewing(store, actor, capture.subject, capture)
    return capture, ink


def case_of(store: Store, actor: Actor, decision_id: str) -> Case:
    with store.read() as work:
        case = load_case(work, actor, visible_decision(work, actor, decision_id))
    if case.ink or case.references or any(ink for _, ink in case.visit):
        _audit_viewing(store, actor, case.capture.subject, case.capture)
    return case


def load_case(work: Work, actor: Actor, decision: Decision) -> Case:
    """The caller audits the viewing."""
    subject = work.sql.get(Subject, decision.subject) if decision.subject else None
    capture, ink = _with_ink(work, decision)
    references = []
    # Once the ink has gone some of them may have too, and a part of them would mislead.
    if subject and decision.edition and (ink or decision.edition == subject.edition):
        then = references_in(work, subject.id, decision.edition)
        references = _specimens(work, subject, then)
    visit = (
        captures_of_visit(work, decision.subject, decision.visit_id) if decision.visit_id else []
    )
    others = [each for each in reversed(visit) if each is not decision][:_SHOWN_OF_A_VISIT]
    referral = load_referral(work, decision, subject)
    corrections: tuple[Review, ...] = ()
    if referral and referral.review in reviews.ANSWERS:
        corrections = tuple(each for each in reviews.answers(referral) if each != referral.review)
    elif decision.outcome is Outcome.REJECTED and ink and references:
        corrections = (Review.CONFIRMED,)
    return Case(
        capture.model_copy(update={"review": referral and referral.review}),
        ink,
        _kept(work, decision)[1],
        references,
        [_with_ink(work, each) for each in others if actor.get(work, Decision, each.id)],
        reviews.answers(referral) if referral and referral.review is Review.PENDING else (),
        corrections,
        [StepView.model_validate(step) for step in steps_of(work, decision.id)],
    )


def _audit_viewing(
    store: Store, actor: Actor, subject: str | None, capture: OutcomeView | None
) -> None:
    detail = capture.id if capture else None
    entry = {"actor": actor.name, "action": VIEWED, "subject": subject}
    latest = select(AuditEntry.at).filter_by(**entry, detail=detail).order_by(AuditEntry.id.desc())
    seen = store.row(latest.limit(1))
    if seen and datetime.now(UTC) - seen.at < _ONE_VIEWING:
        return
    with store.write() as work:
        # An erasure may have come between, and must leave the id nowhere.
        if subject and work.lock_subject(subject):
            work.audit(actor.name, VIEWED, subject, detail, capture)


@restartable
def remove_reference(store: Store, actor: Actor, subject_id: str, reference_id: int) -> None:
    """The enrolment's own go only together, by enrolling again."""
    with store.write() as work:
        subject = existing_subject(work, subject_id)
        for reference in references_of(work, subject_id):
            if reference.id == reference_id and not is_original(reference.origin):
                remove_references(work, subject, [reference], actor.name)
                return
        raise NotFound(f"{subject_id} has no reference {reference_id} that can be removed.")


def _specimens(work: Work, subject: Subject, rows: list[Signature]) -> list[Specimen]:
    if not work.can_open(subject):
        return []
    pairs = zip(rows, inks(work, subject, rows), strict=True)
    return [Specimen(row.id, row.origin, row.at, ink, row.decision_id) for row, ink in pairs]


def _with_ink(work: Work, decision: Decision) -> tuple[OutcomeView, Ink | None]:
    return OutcomeView.model_validate(decision), _kept(work, decision)[0]


def _kept(work: Work, decision: Decision) -> tuple[Ink | None, bytes]:
    """There is no ink for a blank, an unknown or erased subject, or after the retention time."""
    kept = work.sql.get(KeptInk, decision.id)
    subject = work.sql.get(Subject, decision.subject) if kept else None
    if kept and subject and work.can_open(subject):
        return Ink.split_from(work.key(subject).open(kept.sealed_ink))
    return None, b""
