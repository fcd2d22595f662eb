"""Making the record, the master key, the exchanges and the queues. Safe to repeat."""

import time

from inkgate.errors import Refusal
from inkgate.protocol import topology
from inkgate.runtime.broker import Broker
from inkgate.runtime.link import ChannelRefused, Link
from inkgate.runtime.settings import Settings
from inkgate.store.schema import prepare_store
from inkgate.store.work import Store
from inkgate.vocabulary import Service

# A broker killed within a second of declaring a quorum queue loses what it confirmed into it.
_SETTLING_SECONDS = 2


def set_up(settings: Settings) -> Store:
    declare_queues(Broker.of(settings))
    return prepare_store(settings)


def declare_queues(broker: Broker) -> None:
    fresh = not _is_declared(broker)
    with broker.connect() as link:
        try:
            _declare(link, fresh)
        except ChannelRefused as refusal:
            raise Refusal(
                f"{refusal}. Delete what stands under that name, and try again."
            ) from None


def _is_declared(broker: Broker) -> bool:
    with broker.connect() as link:
        try:
            link.call(link.channel.exchange_declare, topology.CAPTURES, passive=True)
        except ChannelRefused:
            return False
    return True


def _declare(link: Link, fresh: bool) -> None:
    channel = link.channel

    def queue(name: str, arguments: dict[str, str | int]) -> None:
        link.call(channel.queue_declare, name, durable=True, arguments=arguments)

    def entrance(exchange: str, to: str) -> None:
        # A fanout ignores routing keys, so no key or CC header can lead past its one queue.
        link.call(channel.exchange_declare, exchange, "fanout", durable=True)
        link.call(channel.queue_bind, to, exchange)

    for exchange in (topology.ALERTS, topology.EVENTS, topology.LOADS):
        link.call(channel.exchange_declare, exchange, "topic", durable=True)
    queue(topology.DEAD_LETTERS, topology.DEAD_LETTER_ARGUMENTS)
    entrance(topology.DEAD_LETTERS, to=topology.DEAD_LETTERS)
    for name in topology.QUEUES.values():
        queue(name, topology.WORK_QUEUE_ARGUMENTS)
    if fresh:
        time.sleep(_SETTLING_SECONDS)
    entrance(topology.CAPTURES, to=topology.QUEUES[Service.SCANNER_INGEST])
