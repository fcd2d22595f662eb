"""Exchanges, queues and routes, and who may touch which."""

import re
from dataclasses import dataclass

from inkgate.protocol.codec import encode
from inkgate.protocol.messages import AlertNotice, Message, Reply, Scanned, Usable
from inkgate.vocabulary import MAX_FILE_BYTES, Outcome, Service

CAPTURES = "inkgate.captures"
ALERTS = "inkgate.alerts"
DEAD_LETTERS = "inkgate.dead-letters"
QUEUES: dict[Service, str] = {
    service: f"inkgate.{service}" for service in Service if service is not Service.CONSOLE
}

# The station that the services' own account stands for, unless this header names another.
LOCAL_STATION = "local"
STATION_HEADER = "station"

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
    # Work must reach a queue. A reply need not: its station may have gone, and will ask again.
    mandatory: bool = False
    if_full: "Send | None" = None


def forward(service: Service, message: Scanned | Usable) -> Send:
    ticket = message.ticket
    return Send(
        QUEUES[service],
        encode(message),
        correlation_id=ticket.capture_id,
        mandatory=True,
        if_full=answer(ticket.reply_to, busy(ticket.capture_id, ticket.transaction)),
    )


def busy(capture_id: str, transaction: str | None) -> Reply:
    return Reply(capture_id=capture_id, outcome=Outcome.BUSY, transaction=transaction)


def answer(queue: str, message: Message) -> Send:
    capture_id = message.capture_id if isinstance(message, Reply) else None
    return Send(queue, encode(message), correlation_id=capture_id)


def announce(alert: AlertNotice) -> Send:
    return Send(alert.reason, encode(alert), exchange=ALERTS)
