"""Finding, making and removing what a subject has in the store. Needs no engine."""

from sqlalchemy import delete, select

from inkgate.store.tables import (
    Decision,
    Enrolment,
    Fingerprint,
    KeptInk,
    Origin,
    Signature,
    Subject,
    TemplateModel,
)
from inkgate.store.work import Work
from inkgate.vocabulary import Purpose


def lock_or_add(work: Work, subject_id: str) -> Subject:
    subject = work.lock_subject(subject_id)
    if subject is None:
        subject = Subject(id=subject_id, wrapped_key=work.store.vault.new_wrapped_key())
        work.sql.add(subject)
        work.sql.flush()
    return subject


def references_of(work: Work, subject_id: str) -> list[Signature]:
    return _signatures(work, subject_id, samples=False)


def samples_of(work: Work, subject_id: str) -> list[Signature]:
    return _signatures(work, subject_id, samples=True)


def enrolment_at(work: Work, subject_id: str, station: str) -> Enrolment | None:
    enrolment = work.sql.get(Enrolment, subject_id)
    if enrolment and enrolment.station == station and enrolment.expires_at > work.now:
        return enrolment
    return None


def close_enrolment(work: Work, subject_id: str) -> None:
    """Samples that did not become references go with it."""
    work.sql.execute(delete(Enrolment).where(Enrolment.subject == subject_id))
    work.sql.execute(
        delete(Signature).where(Signature.subject == subject_id, Signature.origin == Origin.SAMPLE)
    )


def abandon_enrolment(work: Work, subject: Subject) -> None:
    """Someone who never finished enrolling leaves no ink behind."""
    if subject.template_id:
        close_enrolment(work, subject.id)
    else:
        remove_subject(work, subject)


def drop_template(work: Work, subject: Subject) -> None:
    if subject.template_id:
        work.sql.execute(
            delete(TemplateModel).where(TemplateModel.template_id == subject.template_id)
        )
        work.cache.drop_template(subject.template_id)


def remove_subject(work: Work, subject: Subject) -> None:
    """The key, and everything that it sealed."""
    drop_template(work, subject)
    decisions = select(Decision.id).where(Decision.subject == subject.id)
    work.sql.execute(delete(KeptInk).where(KeptInk.decision_id.in_(decisions)))
    for table in (Signature, Fingerprint, Enrolment):
        work.sql.execute(delete(table).where(table.subject == subject.id))
    work.sql.delete(subject)
    work.cache.end_recaptures(subject.id, *Purpose)


def _signatures(work: Work, subject_id: str, samples: bool) -> list[Signature]:
    is_sample = Signature.origin == Origin.SAMPLE
    query = select(Signature).where(
        Signature.subject == subject_id, is_sample if samples else ~is_sample
    )
    return list(work.sql.scalars(query.order_by(Signature.id)))
