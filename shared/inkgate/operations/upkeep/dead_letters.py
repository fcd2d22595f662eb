"""Messages that kept crashing their handler."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from inkgate.errors import Outage
from inkgate.operations.actor import Actor
from inkgate.protocol.topology import DEAD_LETTERS, FILLER, STATION_HEADER, Send
from inkgate.runtime.broker import Broker
from inkgate.runtime.link import Delivery, Link
from inkgate.store.work import Store

_AT_MOST = 10_000


@dataclass(frozen=True)
class DeadLetter:
    capture_id: str
    queue: str
    cause: str
    at: datetime
    size: int


def list_dead_letters(store: Store) -> list[DeadLetter]:
    # Closing the link gives them all back.
    with Broker.of(store.settings).connect() as link:
        return [letter for letter, _ in _letters(link)]


def remove_dead_letters(
    store: Store, actor: Actor, capture_id: str | None, retry: bool
) -> list[DeadLetter]:
    """Retries or drops those of one capture, or all of them."""
    broker = Broker.of(store.settings)
    removed = []
    with broker.connect() as link:
        for letter, delivery in _letters(link):
            if capture_id in (None, letter.capture_id):
                if retry and not link.publish_now(_again(letter, delivery, broker.account)):
                    raise Outage(f"{letter.queue} is full. Try again when it has drained.")
                link.acknowledge(delivery)
                removed.append(letter)
    with store.write() as work:
        action = "retried dead letters" if retry else "dropped dead letters"
        work.audit(actor.name, action, detail=str(len(removed)))
    return removed


def _letters(link: Link) -> Iterator[tuple[DeadLetter, Delivery]]:
    count = min(link.depth(DEAD_LETTERS), _AT_MOST)
    if count:
        link.consume(DEAD_LETTERS, prefetch=count)
    while count and (delivery := link.receive(5)):
        count -= 1
        if delivery.body.startswith(FILLER):
            link.acknowledge(delivery)
            continue
        deaths: Any = delivery.header("x-death")
        death, capture_id = deaths[0], str(delivery.properties.correlation_id)
        size = len(delivery.body)
        yield DeadLetter(capture_id, death["queue"], death["reason"], death["time"], size), delivery


def _again(letter: DeadLetter, delivery: Delivery, account: str) -> Send:
    """Returns a letter's resend. The services' account acts for the station that sent it."""
    sender = delivery.properties.user_id
    station = delivery.header(STATION_HEADER) if sender == account else sender
    return Send(
        letter.queue,
        delivery.body,
        correlation_id=letter.capture_id,
        reply_to=str(delivery.properties.reply_to),
        # With no sender it must not pass for the services' own.
        user_id=account if sender else None,
        station=str(station) if station else None,
        first_stamp=delivery.stamp,
        mandatory=True,
    )
