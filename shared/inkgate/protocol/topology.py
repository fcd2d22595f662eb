"""Exchanges, queues and routes, and who may touch which."""

import re
from dataclasses import dataclass

from inkgate.protocol.codec import encode
from inkgate.protocol.messages import AlertNotice, EventNotice, Message, Reply, Scanned, Usable
from inkgate.vocabulary import MAX_FILE_BYTES, Outcome, Service

CAPTURES = "inkgate.captures"
ALERTS = "inkgate.alerts"
EVENTS = "inkgate.events"
DEAD_LETTERS = "inkgate.dead-letters"
LOADS = "inkgate.loads"
QUEUES: dict[Service, str] = {
    service: f"inkgate.{service}" for service in Service if service is not Service.CONSOLE
}

# The station that the services' own account stands for, unless this header names another.
LOCAL_STATION = "local"
STATION_HEADER = "station"
NO_STATION = ""
# The broker stamps each arrival. A retried dead letter brings its first stamp along.
STAMP_HEADER, FIRST_STAMP_HEADER = "timestamp_in_ms", "first_timestamp_in_ms"

SEALED = b"inkgate sealed 1"  # how a sealed body begins
MAX_MESSAGE_BYTES = MAX_FILE_BYTES + 2**20

# Some seconds of work for one worker. Past it, a station is better served by `busy`.
QUEUE_LIMIT = 1000
_DAY_MS = 24 * 60 * 60 * 1000

WORK_QUEUE_ARGUMENTS: dict[str, str | int] = {
    "x-queue-type": "quorum",
    "x-max-length": QUEUE_LIMIT,
    "x-max-length-bytes": 2**30,
    "x-overflow": "reject-publish",
    "x-dead-letter-exchange": DEAD_LETTERS,
    "x-dead-letter-strategy": "at-least-once",
    # Workers hold their deliveries through a store's outage, which may pass the usual half hour.
    "x-consumer-timeout": _DAY_MS,
}
DEAD_LETTER_ARGUMENTS: dict[str, str | int] = {
    "x-queue-type": "quorum",
    "x-message-ttl": _DAY_MS,
    "x-max-length-bytes": 2**30,
    # Listing the letters delivers them, which must not use them up.
    "x-delivery-limit": -1,
}

# Stations declare their own reply queues, so these limits are set as an operator policy.
REPLY_QUEUES = r"^inkgate\.reply\."
REPLY_QUEUE_LIMITS = {"max-length": 1000, "max-length-bytes": 2**20, "message-ttl": 600_000}

# The servers' raft.wal_max_size_bytes: all quorum queues write to one file until it is this big.
WRITE_AHEAD_LOG_BYTES = 4 * 2**20
FILLER = b"inkgate filler"
# An empty quorum queue drops what it has handled from its log, if 64 entries have been added.
_FILLERS = 70

# A session has no dot, so no station's queue name can be read as another's.
SESSION = re.compile("[A-Za-z0-9]{1,64}")


def reply_queue(account: str, session: str) -> str:
    return f"inkgate.reply.{account}.{session}"


def station_permissions(station: str) -> dict[str, str]:
    own_queues = f"^{re.escape(reply_queue(station, ''))}{SESSION.pattern}$"
    return {"configure": own_queues, "read": own_queues, "write": f"^{re.escape(CAPTURES)}$"}


@dataclass(frozen=True)
class Send:
    """A message to publish. With no exchange, the routing key is a queue's name."""

    routing_key: str
    body: bytes
    exchange: str = ""
    correlation_id: str | None = None
    reply_to: str | None = None
    user_id: str | None = None
    station: str | None = None
    first_stamp: int | None = None
    # Work must reach a queue. A reply need not: its station may have gone, and will ask again.
    mandatory: bool = False
    if_full: "Send | None" = None
    # The worker seals the body, and signs for it with the services' account.
    secret: bool = False
    # It expires at once.
    fleeting: bool = False


def forward(service: Service, message: Scanned | Usable) -> Send:
    ticket = message.ticket
    return Send(
        QUEUES[service],
        encode(message),
        correlation_id=ticket.capture_id,
        reply_to=ticket.reply_to,
        station=ticket.station,
        mandatory=True,
        secret=True,
        if_full=answer(ticket.reply_to, busy(ticket.capture_id, ticket.transaction)),
    )


def busy(capture_id: str, transaction: str | None) -> Reply:
    return Reply(capture_id=capture_id, outcome=Outcome.BUSY, transaction=transaction)


def answer(queue: str, message: Message) -> Send:
    return Send(queue, encode(message), correlation_id=getattr(message, "capture_id", None))


def fillers(queue: str, account: str, total_bytes: int = 0) -> list[Send]:
    """Returns messages that workers drop. Only traffic makes RabbitMQ compact a queue's log."""
    body = FILLER + bytes(total_bytes // _FILLERS)
    return [Send(queue, body, user_id=account, fleeting=queue == DEAD_LETTERS)] * _FILLERS


def announce(alert: AlertNotice) -> Send:
    return Send(alert.reason, encode(alert), exchange=ALERTS)


def broadcast(event: EventNotice) -> Send:
    return Send(event.event, encode(event), exchange=EVENTS)
