"""Showing the signatures on file for a subject, and removing one that was added."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property

from sqlalchemy import select

from inkgate.errors import NotFound
from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.enrolments import visible_enrolment
from inkgate.operations.records.audit import VIEWED
from inkgate.operations.records.outcomes import OutcomeView
from inkgate.rules.references import is_original
from inkgate.signature import Ink, grid_weights_of
from inkgate.store.revocations import note_removals
from inkgate.store.subjects import existing_subject, references_of, samples_of
from inkgate.store.tables import AuditEntry, Decision, Signature, Subject
from inkgate.store.visits import lock_visit_of
from inkgate.store.work import Store, Work
from inkgate.templates.building import inks
from inkgate.templates.learning import save_visit
from inkgate.templates.references import remove_references
from inkgate.vocabulary import Origin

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

    @cached_property
    def grid_weights(self) -> list[list[int]]:
        if not (references := self.references):
            return []
        return grid_weights_of([one.ink for one in references], [one.origin for one in references])


def on_file(store: Store, actor: Actor, subject_id: str) -> OnFile:
    with store.read() as work:
        subject = work.sql.get(Subject, subject_id)
        if subject is None or not work.can_open(subject):
            return OnFile([], [])
        samples = samples_of(work, subject_id) if visible_enrolment(work, actor, subject_id) else []
        found = OnFile(
            specimens_of(work, subject, references_of(work, subject_id)),
            specimens_of(work, subject, samples),
        )
    if found.references or found.samples:
        audit_viewing(store, actor, subject_id, None)
    return found


def remove_reference(store: Store, actor: Actor, subject_id: str, reference_id: int) -> None:
    """Removes a reference that was added. The enrolment's own go only by enrolling again."""
    with store.write() as work:
        subject = existing_subject(work, subject_id)
        for reference in references_of(work, subject_id):
            if reference.id == reference_id and not is_original(reference.origin):
                note_removals(work, [reference])
                return remove_within(work, actor, subject, reference)
        raise NotFound(f"{subject_id} has no reference {reference_id} that can be removed.")


def remove_within(work: Work, actor: Actor, subject: Subject, reference: Signature) -> None:
    """Removes a reference, and notes that in its visit so that nothing brings it back."""
    remove_references(work, subject, [reference], actor.name)
    if reference.decision_id:
        visit, _ = lock_visit_of(work, work.sql.get_one(Decision, reference.decision_id))
        after = replace(visit, removed=visit.removed | {reference.decision_id})
        save_visit(work, subject, visit, after, actor.name)


def specimens_of(work: Work, subject: Subject, rows: list[Signature]) -> list[Specimen]:
    if not work.can_open(subject):
        return []
    pairs = zip(rows, inks(work, subject, rows), strict=True)
    return [Specimen(row.id, row.origin, row.at, ink, row.decision_id) for row, ink in pairs]


def audit_viewing(
    store: Store, actor: Actor, subject: str | None, capture: OutcomeView | None
) -> None:
    """Audits that signatures were shown, unless the same viewing was audited just now."""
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
