"""Listing, unlocking and erasing subjects."""

from datetime import datetime
from secrets import token_hex

from pydantic import BaseModel, Field
from sqlalchemy import select, update

from inkgate.errors import NotFound
from inkgate.operations.actor import Actor
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.store import database
from inkgate.store.subjects import remove_subject
from inkgate.store.tables import Alert, AuditEntry, Decision, Review, Subject
from inkgate.store.tries import reset_tries
from inkgate.store.work import Store, Work


class SubjectView(BaseModel, from_attributes=True):
    subject: str = Field(validation_alias="id")
    state: str
    references: int
    enrolled_at: datetime | None
    slant: float | None
    variability: float | None
    low_assurance: bool
    failures: int
    locked: bool


def list_subjects(
    store: Store, search: str = "", after: str = "", limit: int = 50
) -> list[SubjectView]:
    """In order of id. Pass the last id of one page as `after` for the next."""
    query = select(Subject).order_by(Subject.id).limit(limit)
    if after:
        query = query.where(Subject.id > checked("after", IDENTIFIER, after))
    if search:
        text = checked("search", IDENTIFIER, search)
        query = query.where(Subject.id.icontains(text, autoescape=True))
    with store.read() as work:
        return [SubjectView.model_validate(subject) for subject in work.sql.scalars(query)]


def describe_subject(store: Store, subject_id: str) -> SubjectView:
    with store.read() as work:
        return SubjectView.model_validate(existing_subject(work, subject_id, lock=False))


def existing_subject(work: Work, subject_id: str, lock: bool = True) -> Subject:
    checked("subject", IDENTIFIER, subject_id)
    subject = work.sql.get(Subject, subject_id, with_for_update=lock or None)
    if subject is None:
        raise NotFound(f"There is no subject {subject_id}.")
    return subject


def unlock(store: Store, actor: Actor, subject_id: str) -> None:
    with store.write() as work:
        reset_tries(work, existing_subject(work, subject_id), actor.name)
        work.audit(actor.name, "unlocked", subject_id)


def erase(store: Store, actor: Actor, subject_id: str) -> str:
    """Destroys the subject's key, ink and template. Its history stays, under a random pseudonym.

    Returns the pseudonym, which is the receipt: nothing in the store links it to the id.
    """
    actor.require_administrator("erase a subject")
    pseudonym = f"erased-{token_hex(6)}"
    with store.write() as work:
        subject = work.lock_subject(checked("subject", IDENTIFIER, subject_id))
        if subject:
            remove_subject(work, subject)
        # An id that never enrolled can still stand in the history.
        if not _rename_in_history(work, subject_id, pseudonym) and not subject:
            raise NotFound(f"There is no subject {subject_id}.")
        work.cache.note_erasure(subject_id)
        work.audit(actor.name, "erased", pseudonym)
    database.scrub(store.engine)
    return pseudonym


def _rename_in_history(work: Work, subject_id: str, pseudonym: str) -> bool:
    theirs = Decision.subject == subject_id
    unreviewed = update(Decision).where(theirs, Decision.review == Review.PENDING)
    work.sql.execute(unreviewed.values(review=None))
    renames = [
        update(Decision).where(theirs).values(subject=pseudonym, slant=None),
        update(Alert).where(Alert.subject == subject_id).values(subject=pseudonym, episode=None),
        update(AuditEntry).where(AuditEntry.subject == subject_id).values(subject=pseudonym),
    ]
    return sum(work.connection.execute(rename).rowcount for rename in renames) > 0
