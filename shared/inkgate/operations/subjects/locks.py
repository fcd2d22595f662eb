"""Lifting a subject's lock."""

from inkgate.operations.actor import Actor
from inkgate.store.lapses import abandon_visits
from inkgate.store.subjects import existing_subject
from inkgate.store.tables import (
    StoredVisit,
)
from inkgate.store.tries import reset_tries
from inkgate.store.work import Store


def unlock(store: Store, actor: Actor, subject_id: str) -> None:
    """Starts the subject afresh: no failed tries, and no visit under way."""
    with store.write() as work:
        reset_tries(work, existing_subject(work, subject_id), actor.name)
        abandon_visits(work, StoredVisit.subject == subject_id)
        work.audit(actor.name, "unlocked", subject_id)
