"""Delivers each recorded event to the events exchange and the events webhook, at least once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial

from sqlalchemy import delete, select, update
from sqlalchemy.orm import InstrumentedAttribute

from inkgate.monitor.webhook import Webhook, next_try
from inkgate.operations.records.outcomes import view_of
from inkgate.protocol.messages import EventNotice
from inkgate.protocol.topology import broadcast
from inkgate.rules.visits import final_outcome
from inkgate.runtime.broker import Broker
from inkgate.runtime.link import Link
from inkgate.store.tables import Decision, Event
from inkgate.store.work import Store
from inkgate.vocabulary import Review

_BATCH = 128
# One at a time, a receiver that takes 100 ms could be told of only ten verdicts a second.
_POSTS_AT_ONCE = 16
_CONFIRM_SECONDS = 15

Due = InstrumentedAttribute[datetime | None]
# Returns the ids of those that were taken.
Deliver = Callable[[Sequence[EventNotice]], list[str]]


def keep_publishing(store: Store) -> None:
    with Broker.of(store.settings).connect() as link:
        while True:
            link.wait(lambda: False, 0.5)
            publish_events(store, link)


def publish_events(store: Store, link: Link) -> None:
    while _deliver_batch(store, Event.announce_at, partial(_publish, link)):
        pass


def post_events(store: Store, webhook: Webhook) -> None:
    post = partial(_post, webhook)
    while not webhook.is_paused:
        if not _deliver_batch(store, Event.webhook_due_at, post, trial=webhook.is_in_trouble):
            return


def _deliver_batch(store: Store, due: Due, deliver: Deliver, trial: bool = False) -> bool:
    """Delivers the events that are due, and returns whether any was taken."""
    notices = _claim(store, due, trial)
    if taken := deliver(notices) if notices else []:
        delivered = Event.id.in_(taken)
        with store.write() as work:
            work.advisory_lock("events")
            work.connection.execute(update(Event).where(delivered).values({due: None}))
            done = Event.announce_at.is_(None), Event.webhook_due_at.is_(None)
            work.connection.execute(delete(Event).where(delivered, *done))
    return bool(taken)


def _claim(store: Store, due: Due, trial: bool) -> list[EventNotice]:
    """Returns due events, and books their next try first, so that a crash loses nothing.

    A `trial` takes the newest alone, since older ones may be what the receiver chokes on.
    """
    with store.read() as work:
        if not work.sql.scalar(select(Event.id).where(due <= work.now).limit(1)):
            return []
    with store.write() as work:
        work.advisory_lock("events")
        query = select(Event, Decision).join(Decision, Decision.id == Event.decision_id)
        query = query.order_by(Event.at.desc() if trial else due).limit(1 if trial else _BATCH)
        batch = work.sql.execute(query.where(due <= work.now)).all()
        for event, _ in batch:
            setattr(event, due.key, next_try(event.at, work.now))
    return [_notice(event, decision) for event, decision in batch]


def _notice(event: Event, decision: Decision) -> EventNotice:
    as_it_was = {
        "review": event.review,
        "reviewed_by": event.reviewed_by,
        "reviewed_at": None if event.review in (None, Review.PENDING) else event.at,
        "final_outcome": final_outcome(decision.outcome, event.review),
        "proposed_by": None,
    }
    data = view_of(decision).model_copy(update=as_it_was)
    return EventNotice(
        id=event.id, event=event.type, timestamp=event.at, data=data.model_dump(mode="json")
    )


def _publish(link: Link, notices: Sequence[EventNotice]) -> list[str]:
    # A listener's full queue can make the broker refuse some.
    confirms: dict[str, bool] = {}
    for notice in notices:
        link.publish(broadcast(notice), partial(confirms.__setitem__, notice.id))
    link.drain(_CONFIRM_SECONDS)
    return [id_ for id_, taken in confirms.items() if taken]


def _post(webhook: Webhook, notices: Sequence[EventNotice]) -> list[str]:
    def post(notice: EventNotice) -> bool:
        payload = notice.model_dump(mode="json", include={"timestamp", "data"})
        return webhook.post(notice.id, {"type": notice.event, **payload})

    with ThreadPoolExecutor(_POSTS_AT_ONCE) as pool:
        answers = zip(notices, pool.map(post, notices), strict=True)
        return [notice.id for notice, taken in answers if taken]
