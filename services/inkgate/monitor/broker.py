"""Alerts on RabbitMQ's alarms, and clears handled captures from its disk."""

from inkgate.monitor.conditions import update_conditions
from inkgate.protocol.topology import (
    DEAD_LETTERS,
    QUEUES,
    WRITE_AHEAD_LOG_BYTES,
    Send,
    fillers,
)
from inkgate.runtime.broker import Broker
from inkgate.runtime.link import Link
from inkgate.store.work import Store
from inkgate.vocabulary import Concern, Service

SWEEP_EVERY_SECONDS = 120
# A queue takes at most one checkpoint a second, and drops its log up to there at the next traffic.
_SWEEP_ROUNDS, _ROUND_SECONDS = 3, 1.2


def poll_for_alarm(store: Store, link: Link) -> None:
    """Raises or clears the alert. It needs its own link, as an alarm blocks any publisher."""
    if not link.alarm:
        link.publish(Send("inkgate.nowhere", b""), lambda _: None)
    link.wait(lambda: False, 1)
    detail = link.alarm and f"RabbitMQ takes no captures: it is {link.alarm}."
    update_conditions(store, Concern.BROKER_ALARM, {"broker": detail})


def sweep(broker: Broker) -> None:
    """Pushes handled messages off the broker's disk, by sending fillers.

    They stay in the write-ahead log, and then in their queue's own log, until later traffic pushes
    them out. On a quiet system that would take weeks.
    """

    def fill(queue: str, total_bytes: int = 0) -> None:
        # Behind waiting messages they would achieve nothing, and take up room.
        if not link.depth(queue):
            for filler in fillers(queue, broker.account, total_bytes):
                link.publish(filler, lambda _: None)
            link.drain(15)

    with broker.connect() as link:
        fill(QUEUES[Service.SCANNER_INGEST], WRITE_AHEAD_LOG_BYTES * 5 // 4)
        for _ in range(_SWEEP_ROUNDS):
            link.wait(lambda: False, _ROUND_SECONDS)
            for queue in (*QUEUES.values(), DEAD_LETTERS):
                fill(queue)
