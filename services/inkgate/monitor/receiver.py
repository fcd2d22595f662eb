"""Keeps events for a receiver that is away, and drops them where there never was one.

The audit trail remembers that there is a receiver, so that one start without its URL loses nothing.
"""

from datetime import timedelta

from sqlalchemy import delete, func, select

from inkgate.monitor.conditions import update_conditions
from inkgate.store.tables import AuditEntry, Event
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern

_ACTOR, _BEGAN, _GAVE_UP = "monitor", "began to post events", "gave up posting events"
_LATE_MINUTES = 10
_UNSET = "INKGATE_EVENTS_URL is no longer set, so events wait."
_LATE = f"An event has waited over {_LATE_MINUTES} minutes for the receiver to take it."


def note_receiver(store: Store) -> None:
    """Audits at start that there is a receiver, or no longer one. An unset URL changes nothing."""
    with store.write() as work:
        work.advisory_lock("events")
        # Version 0.2 kept no such note, but it moved the time of each event that it tried to post.
        tried = select(Event.id).where(Event.webhook_due_at > Event.at).limit(1)
        if store.settings.events_url == "off":
            if _has_receiver(work) or work.sql.scalar(tried):
                work.audit(_ACTOR, _GAVE_UP)
        elif not _has_receiver(work) and (store.settings.events_url or work.sql.scalar(tried)):
            work.audit(_ACTOR, _BEGAN)


def keep_or_drop_events(store: Store) -> None:
    url = store.settings.events_url
    published = Event.announce_at.is_(None)
    with store.read() as work:
        owed = url != "off" and (url or _has_receiver(work))
        waiting = select(func.min(Event.at)).where(Event.webhook_due_at.is_not(None))
        oldest = work.sql.scalar(waiting) if owed else None
    if not owed and store.row(select(Event.id).where(published).limit(1)):
        with store.write() as work:
            work.connection.execute(delete(Event).where(published))
    late = oldest and work.now - oldest > timedelta(minutes=_LATE_MINUTES)
    faults = {
        "url": _UNSET if oldest and not url else None,
        "receiver": _LATE if late and url else None,
    }
    update_conditions(store, Concern.EVENTS_WAITING, faults)


def _has_receiver(work: Work) -> bool:
    notes = select(AuditEntry.action).where(
        AuditEntry.actor == _ACTOR, AuditEntry.action.in_([_BEGAN, _GAVE_UP])
    )
    return work.sql.scalar(notes.order_by(AuditEntry.id.desc()).limit(1)) == _BEGAN
