"""The one loop that all four workers run: receive, handle, publish with confirms, acknowledge."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

import structlog

from inkgate.errors import Forbidden, Outage
from inkgate.protocol.codec import encode
from inkgate.protocol.messages import Ping
from inkgate.protocol.topology import QUEUES, Send, answer
from inkgate.runtime.backoff import backoff
from inkgate.runtime.broker import Broker
from inkgate.runtime.heap import Heap
from inkgate.runtime.link import Delivery, Link
from inkgate.runtime.vitals import Vitals
from inkgate.vocabulary import Service

Handler = Callable[[Delivery], Sequence[Send]]

CRASHES_BEFORE_DEAD_LETTER = 3
_PING = encode(Ping())

log = structlog.get_logger()


class Worker:
    def __init__(self, service: Service, broker: Broker, handle: Handler, vitals: Vitals) -> None:
        self.stopping = threading.Event()
        self._queue = QUEUES[service]
        # Ingest's messages are whole files, and each one fetched ahead is held in memory.
        self._prefetch = 2 if service is Service.SCANNER_INGEST else 32
        self._broker = broker
        self._handle = handle
        self._vitals = vitals
        self._heap = Heap()

    def run(self) -> None:
        pauses = backoff()
        while not self.stopping.is_set():
            try:
                with self._broker.connect() as link:
                    link.consume(self._queue, self._prefetch)
                    log.info("consuming", queue=self._queue)
                    pauses = backoff()
                    self._consume(link)
            except (Outage, Forbidden) as failure:
                self._vitals.healthy = False
                log.warning("broker_away", cause=str(failure))
                self.stopping.wait(next(pauses))

    def _consume(self, link: Link) -> None:
        while not self.stopping.is_set():
            self._vitals.healthy = True
            if delivery := link.receive(0.25):
                capture_id = str(delivery.properties.correlation_id)
                with structlog.contextvars.bound_contextvars(capture_id=capture_id):
                    self._process(link, delivery)
                # The reply goes out before any tidying.
                link.wait(lambda: True, 0)
                self._heap.tidy_after(len(delivery.body))
        link.drain(5)

    def _process(self, link: Link, delivery: Delivery) -> None:
        try:
            sends = self._handle_through_outages(link, delivery)
        except (Outage, Forbidden):
            raise
        except Exception:
            retry = _earlier_deliveries(delivery) + 1 < CRASHES_BEFORE_DEAD_LETTER
            log.exception("handler_crashed", dead_lettered=not retry)
            self._vitals.crashes.inc()
            link.reject(delivery, requeue=retry)
            return
        _publish_then(link, sends, partial(link.acknowledge, delivery))
        if _earlier_deliveries(delivery):
            # If some message kills the process, those fetched with it come back with it. Settling
            # them one at a time, in any order, lets them through before their deliveries run out.
            link.drain(5)
            link.inbox.rotate(random.randrange(self._prefetch))

    def _handle_through_outages(self, link: Link, delivery: Delivery) -> Sequence[Send]:
        """Holds the delivery while a store is away. Giving it back would count against it."""
        pauses = backoff()
        while True:
            try:
                return self._sends_for(delivery)
            except Outage as outage:
                self._vitals.healthy = False
                log.warning("store_away", cause=str(outage))
                if link.wait(self.stopping.is_set, next(pauses)):
                    raise

    def _sends_for(self, delivery: Delivery) -> Sequence[Send]:
        asker = delivery.properties
        if delivery.body == _PING and asker.reply_to and asker.user_id == self._broker.account:
            return [answer(str(asker.reply_to), self._vitals.pong())]
        started = time.perf_counter()
        sends = self._handle(delivery)
        self._vitals.handling.observe(time.perf_counter() - started)
        return sends


def _earlier_deliveries(delivery: Delivery) -> int:
    count = delivery.header("x-delivery-count")
    return count if isinstance(count, int) else 0


def _publish_then(link: Link, sends: Sequence[Send], done: Callable[[], None]) -> None:
    """Calls `done` once the broker has answered for every message, without waiting here."""
    outstanding = len(sends)

    def confirmed(send: Send, taken: bool) -> None:
        nonlocal outstanding
        if not taken and send.if_full:
            link.publish(send.if_full, partial(confirmed, send.if_full))
            return
        outstanding -= 1
        if not outstanding:
            done()

    for send in sends:
        link.publish(send, partial(confirmed, send))
    if not sends:
        done()
