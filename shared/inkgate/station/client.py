"""Submit a capture, and get its reply and no other, through restarts of anything."""

import threading
import time
import uuid
import zlib
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Literal, Self, TypedDict, Unpack

from inkgate.errors import Outage
from inkgate.protocol.codec import decode, encode, refuse_large_file, validate
from inkgate.protocol.fields import NAME, checked
from inkgate.protocol.messages import Capture, KeyRequest, Lookup, Reply, SealingKey
from inkgate.protocol.topology import CAPTURES, Send, busy, reply_queue
from inkgate.runtime.backoff import backoff
from inkgate.runtime.broker import Broker
from inkgate.runtime.link import ChannelRefused, Link
from inkgate.station.credentials import StationFile
from inkgate.vocabulary import InvalidCapture, Outcome, Purpose, Reason, Rectangle, Review, Risk

try:
    from inkgate.protocol.sealing import seal
except ModuleNotFoundError:  # inkgate-station is installed, and not inkgate
    from inkgate.station.sealing import seal

# Files above this are mostly raw pixels, which compress well. Smaller ones are not worth it.
_COMPRESS_ABOVE_BYTES = 2**20
_RESEND_SECONDS = 10
# A queue that another station has filled has room again within moments.
_FULL_QUEUE_SECONDS, _FULL_QUEUE_PAUSE = 1, 0.02
_REVIEW_PAUSE = 1
_SLOW_LINK_BYTES_A_SECOND = 250_000


class NoAnswer(Outage):
    """Time ran out. The capture may yet be decided: resend it, or look it up, under this id."""

    def __init__(self, capture_id: str, cause: str) -> None:
        super().__init__(f"No answer came for capture {capture_id}. {cause}")
        self.capture_id = capture_id


class Options(TypedDict, total=False):
    capture_id: str | None
    transaction: str | None
    risk: Risk
    field: Rectangle | None
    page: int | None
    unattended: Literal[True] | None


class Station:
    """Carries one capture at a time. Use a Station for each thread that must not wait."""

    def __init__(
        self,
        broker: Broker,
        timeout: float = 60,
        acting_for: str | None = None,
        key: bytes | None = None,
    ) -> None:
        """`acting_for` names another station, which only the services' own account may do.

        Captures are sealed to the services' public `key`. With none, the client asks for it.
        """
        self.acting_for = acting_for
        self.key = key
        self._broker = broker
        self._timeout = timeout
        self._turn = threading.Lock()
        self._link: Link | None = None
        self._replies = ""

    @classmethod
    def load(cls, path: str | PathLike[str], timeout: float = 60) -> Self:
        file = StationFile.read(Path(path))
        return cls(
            Broker(file.urls, file.ca), timeout, key=bytes.fromhex(file.key) if file.key else None
        )

    def enrol(self, subject: str, file: bytes, **options: Unpack[Options]) -> Reply:
        return self.submit(Purpose.ENROL, subject, file, **options)

    def verify(self, subject: str, file: bytes, **options: Unpack[Options]) -> Reply:
        return self.submit(Purpose.VERIFY, subject, file, **options)

    def submit(
        self, purpose: Purpose, subject: str, file: bytes, **options: Unpack[Options]
    ) -> Reply:
        capture_id = options.pop("capture_id", None) or uuid.uuid4().hex
        transaction = options.get("transaction")
        try:
            fields = {"purpose": purpose, "subject": subject, **_packed(file), **options}
            reply = self._ask(capture_id, encode(validate(Capture, fields)), secret=True)
            if reply.outcome is Outcome.BUSY:
                return busy(capture_id, transaction)
            return reply
        except InvalidCapture as fault:
            return Reply(
                capture_id=capture_id,
                outcome=Outcome.INVALID,
                reason=fault.reason,
                detail=fault.detail,
                transaction=transaction,
            )

    def look_up(self, capture_id: str) -> Reply:
        """Asks for a capture's outcome. It stays `referred` until an operator decides."""
        return self._ask(capture_id, encode(Lookup()), secret=False)

    def wait_for_review(self, capture_id: str, seconds: float = 300) -> Reply:
        """Returns once the review is over, or else after `seconds`, with `review` still pending.

        Only `accepted` is a yes: a review can end in ways that leave the outcome `referred`.
        """
        deadline = time.monotonic() + seconds
        reply = busy(capture_id, None)
        while True:
            latest = self.look_up(capture_id)
            if latest.outcome is not Outcome.BUSY:
                reply = latest
            left = deadline - time.monotonic()
            if left <= 0 or (reply is latest and reply.review is not Review.PENDING):
                return reply
            time.sleep(min(left, _REVIEW_PAUSE))

    def connect(self) -> Link:
        """Connects now, to learn at once that the broker is away. Other calls do so as needed."""
        if self._link is None:
            # An idle station runs no code that could send heartbeats.
            link = self._broker.connect(heartbeat_seconds=0)
            self._link = link
            self._replies = reply_queue(self._broker.account, uuid.uuid4().hex)
            link.listen(self._replies)
        return self._link

    def close(self) -> None:
        if self._link is not None:
            self._link.close()
            self._link = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, capture_id: str, body: bytes, secret: bool) -> Reply:
        checked("capture_id", NAME, capture_id)
        with self._turn:
            deadline = time.monotonic() + self._timeout
            while True:
                sent = body
                if secret:
                    sent = seal(body, self.key) if self.key else encode(KeyRequest())
                answer = self._exchange(capture_id, sent, deadline)
                if isinstance(answer, Reply):
                    return answer
                self.key = answer.key

    def _exchange(self, capture_id: str, body: bytes, deadline: float) -> Reply | SealingKey:
        patience = _RESEND_SECONDS + len(body) / _SLOW_LINK_BYTES_A_SECOND
        busy_at = min(time.monotonic() + _FULL_QUEUE_SECONDS, deadline - 2 * _FULL_QUEUE_PAUSE)
        pauses, queued, cause = backoff(), False, ""
        while (left := deadline - time.monotonic()) > 0:
            try:
                confirms = self._publish(capture_id, body)
                if reply := self._await(capture_id, confirms, queued, min(patience, left)):
                    return reply
                if not confirms:
                    raise Outage("The broker did not take it. It may be short of disk or memory.")
            except Outage as outage:
                self.close()
                _refuse_if_too_large(outage)
                cause = str(outage)
                time.sleep(next(pauses))
                continue
            if queued := queued or True in confirms:
                # The link is kept, since the reply may only be slow and will come to its queue.
                cause = "The broker has it, but no worker replied. Run `inkgate status`."
                patience *= 2
            elif time.monotonic() < busy_at:
                time.sleep(_FULL_QUEUE_PAUSE)
            else:
                return busy(capture_id, None)
        raise NoAnswer(capture_id, cause)

    def _publish(self, capture_id: str, body: bytes) -> list[bool]:
        """Publishes a request. The list that it returns will hold whether the broker took it."""
        link = self.connect()
        confirms: list[bool] = []
        send = Send(
            "",
            body,
            exchange=CAPTURES,
            correlation_id=capture_id,
            reply_to=self._replies,
            user_id=self._broker.account,
            station=self.acting_for,
            mandatory=True,
        )
        link.publish(send, confirms.append)
        return confirms

    def _await(
        self, capture_id: str, confirms: list[bool], queued: bool, seconds: float
    ) -> Reply | SealingKey | None:
        """Waits for the reply, but not on a full queue unless an earlier copy is in it."""
        link, deadline = self.connect(), time.monotonic() + seconds

        def has_news() -> bool:
            return bool(link.inbox) or (False in confirms and not queued)

        while link.wait(has_news, deadline - time.monotonic()) and link.inbox:
            reply = decode(link.inbox.popleft().body, Reply, SealingKey)
            assert isinstance(reply, Reply | SealingKey)
            # Any other reply is a late one, meant for a customer who has left.
            if reply.capture_id == capture_id and not _is_known(reply, self.key):
                return reply
        return None


def _is_known(reply: Reply | SealingKey, key: bytes | None) -> bool:
    """Whether this only brings the present key again, as each copy of a resent request does."""
    return isinstance(reply, SealingKey) and reply.key == key


def until_taken(
    submit: Callable[[str], Reply], seconds: float, capture_id: str | None = None
) -> Reply:
    """Submits under one capture id, and again while the answer is `busy` and there is time."""
    capture_id = capture_id or uuid.uuid4().hex
    deadline, pauses = time.monotonic() + seconds, backoff()
    while (reply := submit(capture_id)).outcome is Outcome.BUSY and time.monotonic() < deadline:
        time.sleep(next(pauses))
    return reply


def unreadable(error: OSError) -> Reply:
    """Returns the reply for a file that could not be opened, and so was never sent."""
    detail = f"the file cannot be read: {error.strerror}"
    return Reply(capture_id="", outcome=Outcome.INVALID, reason=Reason.UNREADABLE, detail=detail)


def _packed(file: bytes) -> dict[str, object]:
    refuse_large_file(len(file))
    if len(file) > _COMPRESS_ABOVE_BYTES:
        # A sample tells whether the format has compressed it already.
        sample = memoryview(file)[len(file) // 2 :][:65536]
        if len(zlib.compress(sample, 1)) < 0.9 * len(sample):
            return {"file": zlib.compress(file, 1), "compression": "zlib"}
    return {"file": file}


def _refuse_if_too_large(outage: Outage) -> None:
    if isinstance(outage, ChannelRefused) and "message size" in str(outage):
        raise InvalidCapture(Reason.TOO_LARGE, f"{outage}. Raise the broker's max_message_size.")
