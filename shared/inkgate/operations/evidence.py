"""The signatures that operators look at, and taking back a reference that was added."""

import json
from dataclasses import dataclass
from datetime import datetime

from inkgate.errors import NotFound
from inkgate.operations.actor import Actor
from inkgate.operations.outcomes import OutcomeView
from inkgate.operations.reviews import visible_decision
from inkgate.operations.subjects import existing_subject
from inkgate.signature import Ink
from inkgate.store.subjects import references_of, samples_of
from inkgate.store.tables import KeptInk, Origin, Subject
from inkgate.store.templates import inks, rebuild
from inkgate.store.work import Store


@dataclass(frozen=True)
class Specimen:
    id: int
    origin: Origin
    at: datetime
    ink: Ink


@dataclass(frozen=True)
class OnFile:
    references: list[Specimen]
    samples: list[Specimen]
    grid_weights: list[list[int]]


def on_file(store: Store, subject_id: str) -> OnFile:
    with store.read() as work:
        subject = existing_subject(work, subject_id, lock=False)
        references, samples = (
            [
                Specimen(row.id, row.origin, row.at, ink)
                for row, ink in zip(rows, inks(work, subject, rows), strict=True)
            ]
            for rows in (references_of(work, subject_id), samples_of(work, subject_id))
        )
        sealed = subject.sealed_weights
        return OnFile(
            references, samples, json.loads(work.key(subject).open(sealed)) if sealed else []
        )


def kept_capture(store: Store, actor: Actor, decision_id: str) -> tuple[OutcomeView, Ink | None]:
    """There is no ink for a blank, an unknown or erased subject, or after the retention time."""
    with store.read() as work:
        decision = visible_decision(work, actor, decision_id)
        kept = work.sql.get(KeptInk, decision_id)
        subject = work.sql.get(Subject, decision.subject) if kept else None
        ink = Ink.from_bytes(work.key(subject).open(kept.sealed_ink)) if kept and subject else None
        return OutcomeView.model_validate(decision), ink


def remove_reference(store: Store, actor: Actor, subject_id: str, reference_id: int) -> None:
    """Only a confirmed one. Those signed at enrolment go together, by enrolling again."""
    with store.write() as work:
        subject = existing_subject(work, subject_id)
        for reference in references_of(work, subject_id):
            if reference.id == reference_id and reference.origin is Origin.CONFIRMED:
                work.sql.delete(reference)
                rebuild(work, subject)
                work.audit(actor.name, "removed a reference", subject_id, str(reference_id))
                return
        raise NotFound(f"{subject_id} has no confirmed reference {reference_id}.")
