"""The one loop that all four workers run: receive, handle, publish with confirms, acknowledge.

The calling thread does all the talking to the broker. Handlers run in other threads, so that
heartbeats and other stations' messages go on arriving while one is slow.
"""

import random
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import structlog

from inkgate.errors import Contended, Forbidden, Outage
from inkgate.protocol import topology
from inkgate.protocol.codec import encode
from inkgate.protocol.messages import Load, Ping
from inkgate.protocol.sealing import Keys, seal, sealed_to, unsealed
from inkgate.protocol.topology import QUEUES, Send, answer, busy
from inkgate.runtime.backlog import PREFETCH, Backlog, Job
from inkgate.runtime.backoff import backoff
from inkgate.runtime.broker import Broker
from inkgate.runtime.link import Delivery, Link
from inkgate.runtime.vitals import Vitals
from inkgate.vocabulary import Service

Handler = Callable[[Delivery], Sequence[Send]]

CRASHES_BEFORE_DEAD_LETTER = 3
# The broker gives a frozen worker's messages to another after two or three of these.
HEARTBEAT_SECONDS = 5
_CONTENDED_PAUSE_SECONDS = 2
# A broker that restarts takes back all that workers had fetched. One station's backlog can then
# fill a queue, until its workers have connected again.
_RECONNECTING_SECONDS = 6
# Left alone, a quiet queue's log keeps some 250 MB of handled pages.
_COMPACT_AFTER_BYTES = 16 * 2**20
_PING = encode(Ping())

log = structlog.get_logger()


def _answer_busy(delivery: Delivery) -> Sequence[Send]:
    sent = delivery.properties
    return [answer(str(sent.reply_to), busy(str(sent.correlation_id), None))]


@dataclass(frozen=True)
class Duties:
    handle: Handler
    keys: Callable[[], Keys]
    # Hears of an alert notice that the broker refused, before its capture is acknowledged.
    on_refused: Callable[[Send], None]
    # Answers a station that is past its share. It must not wait for anything.
    turn_away: Handler = _answer_busy
    threads: int = 1


class Flag:
    """A flag for signal handlers. An Event's lock would hang one that interrupts another."""

    _value = False

    def set(self) -> None:
        self._value = True

    def is_set(self) -> bool:
        return self._value


class Worker:
    def __init__(self, service: Service, broker: Broker, duties: Duties, vitals: Vitals) -> None:
        self.stopping = Flag()
        self._queue = QUEUES[service]
        self._broker = broker
        self._duties = duties
        self._vitals = vitals
        self._backlog = Backlog()
        self._name = uuid.uuid4().hex
        self._logged_bytes = 0
        self._connected_at = 0.0

    def run(self) -> None:
        for _ in range(self._duties.threads):
            threading.Thread(target=self._work, daemon=True).start()
        pauses = backoff()
        while not self.stopping.is_set():
            try:
                with self._broker.connect(HEARTBEAT_SECONDS) as link:
                    link.consume(self._queue, PREFETCH)
                    log.info("consuming", queue=self._queue)
                    pauses = backoff()
                    self._consume(link)
            except (Outage, Forbidden) as failure:
                log.warning("broker_away", cause=str(failure))
                time.sleep(next(pauses))
        # A thread that is inside OpenCV when the interpreter ends aborts the process.
        deadline = time.monotonic() + 5
        while not self._backlog.is_empty() and time.monotonic() < deadline:
            time.sleep(0.05)

    def _consume(self, link: Link) -> None:
        self._vitals.connected, self._connected_at = True, time.monotonic()
        self._report_load(link)
        try:
            while not self.stopping.is_set():
                link.wait(lambda: bool(link.inbox), 0.25)
                while link.inbox:
                    self._admit(link, link.inbox.popleft())
        finally:
            # The broker takes back whatever a link has not acknowledged.
            self._vitals.connected = False
            self._backlog.clear()
        link.wait(self._backlog.is_empty, 5)
        link.drain(5)

    def _report_load(self, link: Link) -> None:
        """Tells the monitor each second what this worker holds, if it holds anything."""
        if ages := self._backlog.ages():
            load = Load(
                queue=self._queue, worker=self._name, held=len(ages), oldest_seconds=max(ages)
            )
            link.publish(Send("", encode(load), exchange=topology.LOADS), lambda _: None)
        link.later(1, partial(self._report_load, link))

    def _admit(self, link: Link, delivery: Delivery) -> None:
        station, size = self._sender(delivery), len(delivery.body)
        if station == topology.NO_STATION and delivery.body.startswith(topology.FILLER):
            link.acknowledge(delivery)
        elif not self._backlog.has_room(station, size):
            self._settle(link, delivery, self._duties.turn_away(delivery))
        else:
            # If some message kills the process, those fetched with it come back with it. Taking
            # them in any order lets them through before their deliveries run out.
            delay = random.random() if _earlier_deliveries(delivery) > 1 else 0
            self._add(link, delivery, partial(self._sends_for, delivery), delay)

    def _sender(self, delivery: Delivery) -> str | None:
        account = delivery.properties.user_id
        if account == self._broker.account:
            return str(delivery.header(topology.STATION_HEADER) or topology.NO_STATION)
        return str(account) if account else None

    def _add(
        self, link: Link, delivery: Delivery, step: Callable[[], Sequence[Send]], delay: float = 0
    ) -> None:
        run = partial(self._process, link, delivery, step)
        self._backlog.add(Job(self._sender(delivery), len(delivery.body), run), delay)

    def _work(self) -> None:
        while True:
            job = self._backlog.take()
            job.run()
            self._backlog.finish(job)
            del job  # with its body, which may be a whole page

    def _process(self, link: Link, delivery: Delivery, step: Callable[[], Sequence[Send]]) -> None:
        """Runs a step, and again while a store is away: giving the delivery back would count."""
        structlog.contextvars.bind_contextvars(capture_id=str(delivery.properties.correlation_id))
        pauses = backoff()
        while link.is_open and not self.stopping.is_set():
            try:
                link.soon(partial(self._settle, link, delivery, step()))
            except Contended as held:
                log.warning("record_held", cause=str(held))
                self._add(link, delivery, step, _CONTENDED_PAUSE_SECONDS)
            except Outage as outage:
                self._vitals.store_away = True
                log.warning("store_away", cause=str(outage))
                time.sleep(next(pauses))
                continue
            except Exception:
                retry = _earlier_deliveries(delivery) + 1 < CRASHES_BEFORE_DEAD_LETTER
                log.exception("handler_crashed", dead_lettered=not retry)
                self._vitals.crashes.inc()
                link.soon(partial(link.reject, delivery, requeue=retry))
            break
        self._vitals.store_away = False

    def _sends_for(self, delivery: Delivery) -> Sequence[Send]:
        asker, account, keys = delivery.properties, self._broker.account, self._duties.keys
        if delivery.body == _PING and asker.reply_to and asker.user_id == account:
            return [answer(str(asker.reply_to), self._vitals.pong())]
        started = time.perf_counter()
        body = unsealed(delivery.body, keys)
        if sealed_to(body):
            # If it is this worker that has the wrong key file, that is an outage.
            self._vitals.check_stores()
        sends = [
            replace(send, body=seal(send.body, next(iter(keys()))), user_id=account)
            if send.secret
            else send
            for send in self._duties.handle(replace(delivery, body=body))
        ]
        self._vitals.handling.observe(time.perf_counter() - started)
        return sends

    def _settle(self, link: Link, delivery: Delivery, sends: Sequence[Send]) -> None:
        """Publishes the results, and acknowledges the delivery once all are confirmed."""
        outstanding, refused = len(sends), []

        def confirmed(send: Send, taken: bool) -> None:
            nonlocal outstanding
            if not taken and send.if_full:
                if time.monotonic() - self._connected_at < _RECONNECTING_SECONDS:
                    link.later(0.25, partial(link.publish, send, partial(confirmed, send)))
                else:
                    link.publish(send.if_full, partial(confirmed, send.if_full))
                return
            if not taken and send.exchange == topology.ALERTS:
                refused.append(send)
            outstanding -= 1
            if not outstanding and refused:
                self._add(link, delivery, partial(self._report_refused, refused))
            elif not outstanding:
                self._acknowledge(link, delivery)

        for send in sends:
            link.publish(send, partial(confirmed, send))
        if not sends:
            self._acknowledge(link, delivery)

    def _report_refused(self, refused: Sequence[Send]) -> Sequence[Send]:
        for send in refused:
            self._duties.on_refused(send)
        return []

    def _acknowledge(self, link: Link, delivery: Delivery) -> None:
        link.acknowledge(delivery)
        self._logged_bytes += len(delivery.body)
        if self._logged_bytes > _COMPACT_AFTER_BYTES and self._backlog.is_empty():
            self._logged_bytes = 0
            for filler in topology.fillers(self._queue, self._broker.account):
                link.publish(filler, lambda _: None)


def _earlier_deliveries(delivery: Delivery) -> int:
    count = delivery.header("x-delivery-count")
    return count if isinstance(count, int) else 0
