"""Erasing a subject."""

from functools import partial
from secrets import token_hex

from sqlalchemy import delete, exists, select, update

from inkgate.errors import NotFound
from inkgate.operations.actor import Actor
from inkgate.operations.records.holds import refuse_if_held
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.store import database
from inkgate.store.lapses import close_visits_of
from inkgate.store.revocations import Revoked, note_revocation
from inkgate.store.subjects import remove_subject
from inkgate.store.tables import (
    Alert,
    AuditEntry,
    Decision,
    Hold,
    Replacement,
    ReviewStep,
    StoredVisit,
)
from inkgate.store.work import Store, Work

# Where an id stands, apart from the subject's own rows.
HISTORY = (Decision.subject, Alert.subject, AuditEntry.subject)


def erase(store: Store, actor: Actor, subject_id: str) -> str:
    """Destroys the subject's key, ink and template. Its history stays, under a random pseudonym.

    Returns the pseudonym, which is the receipt: nothing in the store links it to the id.
    """
    actor.require_administrator("erase a subject")
    with store.write() as work:
        work.lock_subject(checked("subject", IDENTIFIER, subject_id))
        refuse_if_held(work, subject_id)
        pseudonym = erase_within(work, actor, subject_id)
        note_revocation(work, Revoked.SUBJECT, subject_id)
        work.after_commit.insert(0, partial(database.scrub, store.engine))
    return pseudonym


def erase_within(work: Work, actor: Actor, subject_id: str) -> str:
    subject, pseudonym = work.lock_subject(subject_id), f"erased-{token_hex(6)}"
    if subject:
        remove_subject(work, subject)
    elif not _has_history(work, subject_id):
        raise NotFound(f"There is no subject {subject_id}.")
    theirs = Decision.subject == subject_id
    close_visits_of(work, subject_id)
    # A file's hash would tie the pseudonym to the bank's own copy of the scan.
    # So might what a reviewer wrote.
    reviewed = ReviewStep.decision_id.in_(select(Decision.id).where(theirs))
    for rename in (
        update(ReviewStep).where(reviewed).values(note=None),
        delete(Hold).filter_by(subject=subject_id),
        delete(Replacement).filter_by(subject=subject_id),
        update(Decision).where(theirs).values(subject=pseudonym, slant=None, file_sha256=None),
        update(StoredVisit).filter_by(subject=subject_id).values(subject=pseudonym),
        update(Alert).filter_by(subject=subject_id).values(subject=pseudonym, episode=None),
        update(AuditEntry).filter_by(subject=subject_id).values(subject=pseudonym),
    ):
        work.connection.execute(rename)
    work.audit(actor.name, "erased", pseudonym)
    return pseudonym


def _has_history(work: Work, subject_id: str) -> bool:
    """Whether the record names an id, as it may one that never enrolled."""
    return any(work.sql.scalar(select(exists().where(each == subject_id))) for each in HISTORY)
