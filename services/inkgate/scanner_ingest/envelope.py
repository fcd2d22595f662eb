"""Who sent a message, and where its reply goes. Nothing in the body has a say in either."""

from dataclasses import dataclass
from datetime import UTC, datetime

from inkgate.errors import Refusal
from inkgate.protocol.fields import NAME, checked
from inkgate.protocol.topology import LOCAL_STATION, SESSION, STATION_HEADER, reply_queue
from inkgate.runtime.link import Delivery


@dataclass(frozen=True)
class Envelope:
    station: str
    reply_to: str
    capture_id: str
    received_at: datetime


def read_envelope(delivery: Delivery, service_account: str) -> Envelope:
    """Reads a message's properties. Raises Refusal if they name no sender, queue or id."""
    properties = delivery.properties
    # RabbitMQ checks user_id against the connection's account, but only where it is set.
    account = checked("user_id", NAME, properties.user_id)
    session = str(properties.reply_to or "").rpartition(".")[2]
    if not SESSION.fullmatch(session):
        raise Refusal("reply_to: must be the name of the station's reply queue")
    station = account
    if account == service_account:
        station = checked("station", NAME, delivery.header(STATION_HEADER) or LOCAL_STATION)
    capture_id = checked("correlation_id", NAME, properties.correlation_id)
    return Envelope(station, reply_queue(account, session), capture_id, _received_at(delivery))


def _received_at(delivery: Delivery) -> datetime:
    """Returns the time that RabbitMQ stamped, over any of the sender's, or else the present."""
    now, stamp = datetime.now(UTC), delivery.stamp
    if stamp is None or stamp >= 1000 * now.timestamp():
        return now
    # It was rounded down, and must not seem to precede what was done just before it.
    return datetime.fromtimestamp((stamp + 1) / 1000, UTC)
