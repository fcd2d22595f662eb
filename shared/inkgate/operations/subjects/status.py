"""Where any id stands now: enrolled, enrolling, erased or unknown."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.enrolments import EnrolmentView, visible_enrolment
from inkgate.operations.subjects.listing import SubjectView
from inkgate.store.spelling import lookalike
from inkgate.store.subjects import load_enrolment, similar_ids
from inkgate.store.tables import AuditEntry, Decision, Subject
from inkgate.store.work import Store


@dataclass(frozen=True)
class SubjectStatus:
    subject: SubjectView | None = None
    reference_version: int = 0
    enrolment: EnrolmentView | None = None
    erased_at: datetime | None = None  # the id is the pseudonym of someone who was erased
    lookalike: str | None = None

    @property
    def state(self) -> str:
        return (
            self.subject.state if self.subject else "erased" if self.erased_at else "not_enrolled"
        )


def subject_status(store: Store, actor: Actor, subject_id: str) -> SubjectStatus:
    with store.read() as work:
        subject, begun = work.sql.get(Subject, subject_id), load_enrolment(work, subject_id)
        # After an expiry, the row stays until the monitor next runs.
        if subject and (subject.template_id or (begun and begun.is_open(work.now))):
            enrolment = visible_enrolment(work, actor, subject_id)
            view = EnrolmentView(subject=subject_id, **vars(enrolment)) if enrolment else None
            return SubjectStatus(
                SubjectView.model_validate(subject), subject.reference_version, view
            )
        erasure = select(AuditEntry.at).filter_by(subject=subject_id, action="erased")
        return SubjectStatus(
            erased_at=work.sql.scalar(erasure),
            lookalike=lookalike(subject_id, similar_ids(work, subject_id)),
        )


def visible_among(store: Store, actor: Actor, decision_ids: Sequence[str | None]) -> set[str]:
    """Returns the decisions that the actor may see. A reference's visit is one site's."""
    query = select(Decision.id).where(Decision.id.in_(decision_ids), actor.may_see(Decision))
    with store.read() as work:
        return set(work.sql.scalars(query))
