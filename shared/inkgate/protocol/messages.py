"""Every message body. docs/protocol.md describes the ones that stations and hosts see."""

import time
from datetime import UTC, datetime
from secrets import token_hex
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBytes, StrictInt

from inkgate.protocol.fields import FieldRectangle, Identifier, Submitted
from inkgate.vocabulary import EventType, Outcome, Purpose, Reason, Review, Risk

_LEFT_OUT_IF_NONE: Any = Field(None, exclude_if=lambda value: value is None)


class Message(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, hide_input_in_errors=True)


class Capture(Message, Submitted):
    """A station's scan. Unknown keys are refused, so a misspelt `risk` cannot pass as low."""

    purpose: Purpose
    subject: Identifier
    file: StrictBytes
    compression: Literal["zlib"] | None = None
    transaction: Identifier | None = None
    risk: Risk = Risk.LOW
    field: FieldRectangle | None = None
    page: Annotated[StrictInt, Field(ge=1, lt=10**6)] | None = _LEFT_OUT_IF_NONE
    # Says that nobody can sign again, so that a kiosk's account refuses it and locks nobody.
    unattended: Literal[True] | None = _LEFT_OUT_IF_NONE


class Lookup(Message, extra="forbid"):
    """Asks for a capture's present outcome, which an operator's review may have settled."""


class KeyRequest(Message, extra="forbid"):
    """Asks for the key to seal captures to."""


class SealingKey(Message):
    """Answers a key request, or a capture that was sealed to a retired key."""

    capture_id: str
    key: bytes


class Reply(Message):
    """All that a station learns. It has no place for a score, a threshold or the tries left."""

    capture_id: str
    outcome: Outcome
    reason: Reason | None = None
    prompt: str | None = None
    detail: str | None = None
    have: int | None = None
    need: int | None = None
    transaction: str | None = None
    review: Review | None = None


class Ticket(Message):
    """What ingest established about a capture. It travels with it to its outcome."""

    # Begins with the time, so that the record's indexes grow at their ends.
    decision_id: str = Field(default_factory=lambda: f"{time.time_ns():016x}{token_hex(8)}")
    station: str
    site: str
    capture_id: str
    reply_to: str
    received_at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    digest: bytes
    file_sha256: str | None = None
    purpose: Purpose | None = None
    subject: str | None = None
    transaction: str | None = None
    risk: Risk = Risk.LOW
    # The facts of its station that the rules read. They apply to verifications.
    unattended: bool = False
    shadow: bool = False


class Scanned(Message):
    """From scanner-ingest to quality-gate."""

    ticket: Ticket
    scan: bytes


class Measures(Message):
    slant: float
    quality: int
    contrast: float
    softness: float


class Usable(Message):
    """From quality-gate: a sample's ink to enrolment-model, or a probe's scan to the verifier."""

    ticket: Ticket
    measures: Measures
    ink: bytes = b""
    picture: bytes | None = None  # of what cleaning took away
    scan: bytes | None = None
    # A probe that engine 3 queued has its ink and these, in place of a scan.
    rivals: tuple[dict[str, bytes | None], ...] = ()
    in_field: bool = False
    doubtful: bool = False


class AlertNotice(Message, from_attributes=True):
    """An alert as the exchange, the webhook, the API and the command line give it."""

    id: int
    reason: str
    advice: str
    detail: str | None
    state: str
    count: int
    site: str | None
    station: str | None
    subject: str | None
    capture_id: str | None
    transaction: str | None
    decision_id: str | None
    raised_at: datetime
    updated_at: datetime
    handled_by: str | None


class EventNotice(Message):
    """An event as the exchange gives it. `data` is the outcome, as the API does."""

    id: str
    event: EventType
    timestamp: datetime
    data: dict[str, Any]


class Ping(Message):
    """Asks whichever worker takes it to answer with a pong."""


class Pong(Message):
    service: str
    process: str
    metrics_port: int
    cpu_seconds: float
    memory_bytes: int
    cache_answers: bool


class Load(Message):
    """What one worker has fetched and not finished, which the broker counts in no queue's depth."""

    queue: str
    worker: str
    held: int
    oldest_seconds: float
