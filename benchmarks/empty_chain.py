"""The stack's own queues, loop and client, with handlers that do no work."""

from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import get_context

from inkgate.operations.status import ping_workers
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Reply, Scanned, Ticket
from inkgate.protocol.topology import QUEUES, Send, answer, forward
from inkgate.runtime.broker import Broker
from inkgate.runtime.link import Delivery
from inkgate.runtime.logs import log_as_json
from inkgate.runtime.vitals import Vitals
from inkgate.runtime.worker import Duties, Worker
from inkgate.store.vault import Vault
from inkgate.vocabulary import Outcome, Service

_NEXT = {Service.SCANNER_INGEST: Service.QUALITY_GATE, Service.QUALITY_GATE: Service.VERIFIER}


@contextmanager
def empty_workers(broker: Broker, vault: Vault) -> Iterator[None]:
    workers = [
        get_context("spawn").Process(target=_run, args=(name, broker, vault)) for name in QUEUES
    ]
    for worker in workers:
        worker.start()
    try:
        ping_workers(broker, 60)
        yield
    finally:
        for worker in workers:
            worker.kill()


def _run(service: Service, broker: Broker, vault: Vault) -> None:
    def pass_on(delivery: Delivery) -> list[Send]:
        if service is Service.SCANNER_INGEST:
            sender = delivery.properties
            capture_id, reply_to = str(sender.correlation_id), str(sender.reply_to)
            ticket = Ticket(
                station="", site="", capture_id=capture_id, reply_to=reply_to, digest=b""
            )
        else:
            ticket = decode(delivery.body, Scanned).ticket
        if service in _NEXT:
            return [forward(_NEXT[service], Scanned(ticket=ticket, scan=b""))]
        return [
            answer(ticket.reply_to, Reply(capture_id=ticket.capture_id, outcome=Outcome.ACCEPTED))
        ]

    log_as_json(service, "error")
    duties = Duties(pass_on, vault.wire_keys, lambda _: None)
    Worker(service, broker, duties, Vitals(service, lambda: True)).run()
