"""Changing the master key while services run."""

from sqlalchemy import select

from inkgate.operations.actor import Actor
from inkgate.store import database
from inkgate.store.alerts import raise_event
from inkgate.store.tables import KeyCheck, Subject
from inkgate.store.work import Store
from inkgate.vocabulary import Concern

# Small, since each batch holds up those subjects' verifications.
_BATCH = 200


def rewrap_all(store: Store, actor: Actor) -> int:
    """Puts every subject's key under the newest master key. Safe to interrupt and to run again."""
    count, last = 0, ""
    batch = select(Subject).order_by(Subject.id).limit(_BATCH).with_for_update()
    while True:
        with store.write() as work:
            subjects = work.sql.scalars(batch.where(Subject.id > last)).all()
            for subject in subjects:
                if work.can_open(subject):
                    subject.wrapped_key = store.vault.rewrap(subject.wrapped_key)
                    count += 1
                else:
                    raise_event(work, Concern.DAMAGED_KEY, None, None, subject.id)
        if not subjects:
            break
        last = subjects[-1].id
    with store.write() as work:
        check = work.sql.get_one(KeyCheck, 1)
        check.wrapped_key = store.vault.rewrap(check.wrapped_key)
        work.audit(actor.name, "rotated the master key", detail=f"{count} subjects")
    database.scrub(store.engine)
    return count
