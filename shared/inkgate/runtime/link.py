"""One connection to RabbitMQ, driven by its caller's thread."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import pika
import pika.exceptions
from pika.adapters.select_connection import IOLoop
from pika.channel import Channel
from pika.spec import Basic

from inkgate.errors import Forbidden, Outage, Refusal
from inkgate.protocol.topology import FIRST_STAMP_HEADER, STAMP_HEADER, STATION_HEADER, Send

_CALL_SECONDS = 15
_ACCESS_REFUSED = 403


@dataclass(frozen=True)
class Delivery:
    body: bytes
    properties: pika.BasicProperties
    tag: int = 0

    def header(self, name: str) -> object:
        return (self.properties.headers or {}).get(name)

    @property
    def stamp(self) -> int | None:
        """When it first reached the broker, in ms. A sender can only make its own look older."""
        stamps = map(self.header, (STAMP_HEADER, FIRST_STAMP_HEADER))
        return min((each for each in stamps if isinstance(each, int) and each > 0), default=None)


class ChannelRefused(Outage):
    """The broker closed the channel over something that was asked of it."""

    def __init__(self, code: int, text: str) -> None:
        super().__init__(f"RabbitMQ refused: {text}")
        self.code = code


class Link:
    """A channel with publisher confirms. Once anything fails, every call raises: make another.

    pika's callbacks only note what happened, and `wait` runs its event loop. So callers read
    as straight-line code, yet any number of confirms can be outstanding.
    """

    def __init__(self, parameters: pika.URLParameters) -> None:
        self.inbox: deque[Delivery] = deque()
        # Why the broker takes no messages, if so. It tells only those who try to publish.
        self.alarm: str | None = None
        self._closing = threading.Lock()
        self._address = f"{parameters.host}:{parameters.port}"
        self._failure: Refusal | None = None
        self._unconfirmed: dict[int, Callable[[bool], None]] = {}
        self._published = 0
        self._loop = IOLoop()
        self._loop.activate_poller()
        self._connection = pika.SelectConnection(
            parameters,
            on_open_error_callback=self._closed,
            on_close_callback=self._closed,
            custom_ioloop=self._loop,
        )
        self._connection.add_on_connection_blocked_callback(self._alarmed)
        self._connection.add_on_connection_unblocked_callback(self._alarmed)
        try:
            self._open_channel()
        except BaseException:
            self.close()
            raise

    def _open_channel(self) -> None:
        self._expect(lambda: self._connection.is_open)
        self.channel: Channel = self._connection.channel()
        self.channel.add_on_close_callback(self._closed)
        self._expect(lambda: self.channel.is_open)
        self.channel.add_on_return_callback(self._queue_missing)
        self.channel.add_on_cancel_callback(self._queue_missing)
        self.call(self.channel.confirm_delivery, self._confirmed)

    @property
    def is_open(self) -> bool:
        return self._failure is None

    def soon(self, step: Callable[[], None]) -> None:
        """Has the link's own thread take a step, unless the link fails. Any thread may call it."""
        with self._closing:
            if self.is_open:
                self._loop.add_callback_threadsafe(lambda: step() if self.is_open else None)

    def later(self, seconds: float, step: Callable[[], None]) -> None:
        self._loop.call_later(seconds, lambda: step() if self.is_open else None)

    def call(self, method: Callable[..., object], *arguments: object, **options: object) -> Any:
        """Calls one of the channel's methods, and returns the broker's answer."""
        answers: list[Any] = []
        self._raise_failure()
        method(*arguments, **options, callback=answers.append)
        self._expect(lambda: bool(answers))
        return answers[0].method

    def consume(self, queue: str, prefetch: int | None = None) -> None:
        """Fills the inbox from a queue. With a prefetch, each must be acknowledged or rejected."""

        def deliver(_: Channel, method: Any, properties: pika.BasicProperties, body: bytes) -> None:
            self.inbox.append(Delivery(body, properties, method.delivery_tag))

        if prefetch:
            self.call(self.channel.basic_qos, prefetch_count=prefetch)
        self.call(self.channel.basic_consume, queue, deliver, auto_ack=prefetch is None)

    def listen(self, queue: str) -> None:
        """Consumes from a new queue that lasts as long as this link."""
        self.call(self.channel.queue_declare, queue, exclusive=True)
        self.consume(queue)

    def depth(self, queue: str) -> int:
        return int(self.call(self.channel.queue_declare, queue, passive=True).message_count)

    def consumers(self, queue: str) -> int:
        return int(self.call(self.channel.queue_declare, queue, passive=True).consumer_count)

    def publish(self, send: Send, on_confirm: Callable[[bool], None]) -> None:
        """Publishes, and later tells `on_confirm` whether it was taken. A full queue refuses."""
        self._raise_failure()
        headers: dict[str, Any] = {
            STATION_HEADER: send.station,
            FIRST_STAMP_HEADER: send.first_stamp,
        }
        properties = pika.BasicProperties(
            delivery_mode=pika.DeliveryMode.Persistent,
            correlation_id=send.correlation_id,
            reply_to=send.reply_to,
            user_id=send.user_id,
            expiration="0" if send.fleeting else None,
            headers={name: value for name, value in headers.items() if value} or None,
        )
        self.channel.basic_publish(
            send.exchange, send.routing_key, send.body, properties, send.mandatory
        )
        self._published += 1
        self._unconfirmed[self._published] = on_confirm

    def publish_now(self, send: Send) -> bool:
        confirms: list[bool] = []
        self.publish(send, confirms.append)
        self._expect(lambda: bool(confirms))
        return confirms[0]

    def acknowledge(self, delivery: Delivery) -> None:
        self._raise_failure()
        self.channel.basic_ack(delivery.tag)

    def reject(self, delivery: Delivery, requeue: bool) -> None:
        # From RabbitMQ 4.3 only a reject, not a nack, counts towards the delivery limit.
        self._raise_failure()
        self.channel.basic_reject(delivery.tag, requeue)

    def receive(self, seconds: float) -> Delivery | None:
        self.wait(lambda: bool(self.inbox), seconds)
        return self.inbox.popleft() if self.inbox else None

    def wait(self, until: Callable[[], bool], seconds: float) -> bool:
        """Sends and receives at least once, and until the condition holds or time is up."""
        self._raise_failure()
        self._run(lambda: until() or self._failure is not None, seconds)
        self._raise_failure()
        return until()

    def drain(self, seconds: float) -> None:
        self.wait(lambda: not self._unconfirmed, seconds)

    def close(self) -> None:
        with self._closing:
            self._failure = self._failure or Outage("The link to RabbitMQ is closed.")
        self._unconfirmed.clear()
        with suppress(pika.exceptions.ConnectionWrongStateError):
            self._connection.close()
        # A broker under a disk or memory alarm reads nothing, so do not wait long for it.
        self._run(lambda: self._connection.is_closed, 1)
        self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, until: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        timer = self._loop.call_later(0 if until() else max(seconds, 0), lambda: None)
        while True:
            self._loop.poll()
            self._loop.process_timeouts()
            if until() or time.monotonic() >= deadline:
                break
        self._loop.remove_timeout(timer)

    def _expect(self, condition: Callable[[], bool]) -> None:
        if not self.wait(condition, _CALL_SECONDS):
            self._failure = Outage(f"RabbitMQ at {self._address} did not answer in time.")
            self._raise_failure()

    def _raise_failure(self) -> None:
        if self._failure is not None:
            raise self._failure

    def _confirmed(self, frame: Any) -> None:
        last = frame.method.delivery_tag
        tags = (
            [tag for tag in self._unconfirmed if tag <= last] if frame.method.multiple else [last]
        )
        for tag in tags:
            if self._failure is None and (on_confirm := self._unconfirmed.pop(tag, None)):
                on_confirm(isinstance(frame.method, Basic.Ack))

    def _alarmed(self, _: object, frame: Any) -> None:
        self.alarm = getattr(frame.method, "reason", None)

    def _queue_missing(self, *_: object) -> None:
        self._failure = self._failure or Outage("A queue is missing. Run `inkgate setup`.")

    def _closed(self, _: object, cause: BaseException) -> None:
        self._failure = self._failure or self._explain(cause)

    def _explain(self, cause: BaseException) -> Refusal:
        if isinstance(cause, pika.exceptions.ChannelClosedByBroker):
            if cause.reply_code == _ACCESS_REFUSED:
                return Forbidden(f"RabbitMQ refused: {cause.reply_text}")
            return ChannelRefused(cause.reply_code, cause.reply_text)
        # pika's "probable" login errors also cover a broker that died during the handshake.
        if "ACCESS_REFUSED" in repr(cause):
            return Forbidden(
                f"RabbitMQ at {self._address} refused the login: "
                "the password is wrong, or the account was revoked."
            )
        return Outage(f"RabbitMQ at {self._address} does not answer ({_root(cause)}).")


def _root(cause: BaseException) -> str:
    """Returns the innermost cause, since pika wraps a socket's error in up to three of its own."""
    inner = (
        getattr(cause, "exception", None) or [*getattr(cause, "exceptions", cause.args), None][0]
    )
    if isinstance(inner, BaseException):
        return _root(inner)
    return str(cause) if isinstance(cause, OSError) else repr(cause)
