"""Asking every service whether it works."""

import time
import uuid

import httpx2

from inkgate.errors import Outage
from inkgate.protocol.codec import decode, encode
from inkgate.protocol.messages import Ping, Pong
from inkgate.protocol.topology import QUEUES, Send, reply_queue
from inkgate.runtime.broker import Broker
from inkgate.runtime.settings import Settings
from inkgate.vocabulary import Concern


def ping_workers(broker: Broker, seconds: float, rounds: int = 1) -> list[Pong]:
    """Pings through the work queues, so that a pong shows queue, worker and stores to work.

    Replicas take turns at a queue, so several rounds reach them all.
    """
    deadline = time.monotonic() + seconds
    pongs: list[Pong] = []
    with broker.connect() as link:
        replies = reply_queue(broker.account, uuid.uuid4().hex)
        link.listen(replies)
        for queue in [*QUEUES.values()] * rounds:
            ping = Send(queue, encode(Ping()), reply_to=replies, user_id=broker.account)
            link.publish(ping, lambda _: None)
        while len(pongs) < rounds * len(QUEUES):
            if not (delivery := link.receive(deadline - time.monotonic())):
                break
            pongs.append(decode(delivery.body, Pong))
        if link.alarm:
            raise Outage(f"RabbitMQ takes no captures: it is {link.alarm}.", Concern.BROKER_ALARM)
    return list({pong.process: pong for pong in pongs}.values())


def console_url(settings: Settings) -> str:
    host = "127.0.0.1" if settings.host == "0.0.0.0" else settings.host
    return settings.console_url or f"http://{host}:{settings.console_port}"


def console_answers(settings: Settings) -> bool:
    try:
        return httpx2.get(f"{console_url(settings)}/healthz", trust_env=False).is_success
    except httpx2.TransportError:
        return False
