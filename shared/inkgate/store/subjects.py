"""Finding, making and removing what a subject has in the store. Needs no engine."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import ColumnElement, delete, select

from inkgate.errors import NotFound
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.protocol.messages import Ticket
from inkgate.rules.enrolments import Enrolment
from inkgate.store.spelling import folded, refuse_lookalike
from inkgate.store.tables import (
    Decision,
    Fingerprint,
    KeptInk,
    Signature,
    StoredEnrolment,
    Subject,
    TemplateModel,
)
from inkgate.store.work import Work
from inkgate.vocabulary import Origin

_SAMPLE = Signature.origin == Origin.SAMPLE


def lock_or_add(work: Work, subject_id: str) -> Subject:
    subject = work.lock_subject(subject_id)
    if subject is None:
        work.advisory_lock(f"new subject {folded(subject_id)}")
        refuse_lookalike("subject", subject_id, similar_ids(work, subject_id))
        key = work.store.vault.new_wrapped_key()
        subject = Subject(id=subject_id, wrapped_key=key, created_at=work.now)
        work.sql.add(subject)
        work.sql.flush()
    return subject


def similar_ids(work: Work, subject_id: str) -> Sequence[str]:
    return work.sql.scalars(select(Subject.id).filter_by(folded_id=folded(subject_id))).all()


def references_of(work: Work, subject_id: str) -> list[Signature]:
    return _signatures(work, subject_id, ~_SAMPLE & Signature.last_version.is_(None))


def references_in(work: Work, subject_id: str, version: int) -> list[Signature]:
    """Returns one version of the references. Retired ones last as long as the ink they judged."""
    not_yet_retired = Signature.last_version.is_(None) | (Signature.last_version >= version)
    return _signatures(work, subject_id, (Signature.first_version <= version) & not_yet_retired)


def samples_of(work: Work, subject_id: str) -> list[Signature]:
    return _signatures(work, subject_id, _SAMPLE)


def drop_unneeded_references(work: Work, *subject_ids: str) -> None:
    """Deletes the retired references that judged no ink that is still kept."""
    judged_by_it = (
        select(Decision.id)
        .join(KeptInk, KeptInk.decision_id == Decision.id)
        .where(
            Decision.subject == Signature.subject,
            Decision.reference_version.between(Signature.first_version, Signature.last_version),
        )
    )
    retired = Signature.subject.in_(subject_ids) & Signature.last_version.is_not(None)
    work.sql.execute(delete(Signature).where(retired, ~judged_by_it.exists()))


def load_enrolment(work: Work, subject_id: str) -> Enrolment | None:
    row = work.sql.get(StoredEnrolment, subject_id)
    if row is None:
        return None
    have = len(samples_of(work, subject_id))
    return Enrolment(row.station, row.need, row.opened_at, row.expires_at, have, row.slant_prompted)


def enrolment_taking(work: Work, subject: Subject | None, sample: Ticket) -> Enrolment | None:
    """Returns the open enrolment that this sample belongs to, if there is one."""
    enrolment = load_enrolment(work, subject.id) if subject else None
    if enrolment and enrolment.takes(sample.station, sample.received_at, work.now):
        return enrolment
    return None


def close_enrolment(work: Work, subject: Subject) -> None:
    """Deletes an enrolment, with those of its samples that did not become references."""
    work.sql.execute(delete(StoredEnrolment).filter_by(subject=subject.id))
    work.sql.execute(delete(Signature).where(Signature.subject == subject.id, _SAMPLE))
    subject.changes += 1


def abandon_enrolment(work: Work, subject: Subject) -> None:
    """Closes an unfinished enrolment. A subject who has no template is removed with it."""
    if subject.template_id:
        close_enrolment(work, subject)
    else:
        remove_subject(work, subject)


def drop_template(work: Work, subject: Subject) -> None:
    if subject.template_id:
        work.sql.execute(delete(TemplateModel).filter_by(template_id=subject.template_id))


def remove_subject(work: Work, subject: Subject) -> None:
    """Deletes a subject's key, and everything that it sealed."""
    drop_template(work, subject)
    decisions = select(Decision.id).where(Decision.subject == subject.id)
    work.sql.execute(delete(KeptInk).where(KeptInk.decision_id.in_(decisions)))
    for table in (Signature, Fingerprint, StoredEnrolment):
        work.sql.execute(delete(table).where(table.subject == subject.id))
    work.sql.delete(subject)
    if work.store.settings.redis_url:
        work.after_commit.append(partial(work.cache.forget, subject.id))


def _signatures(work: Work, subject_id: str, which: ColumnElement[bool]) -> list[Signature]:
    query = select(Signature).where(Signature.subject == subject_id, which)
    return list(work.sql.scalars(query.order_by(Signature.id)))


def existing_subject(work: Work, subject_id: str, lock: bool = True) -> Subject:
    checked("subject", IDENTIFIER, subject_id)
    subject = work.sql.get(Subject, subject_id, with_for_update=lock or None)
    if subject is None:
        raise NotFound(f"There is no subject {subject_id}.")
    return subject
