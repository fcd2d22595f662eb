import hashlib
from dataclasses import dataclass

import structlog

from inkgate.errors import Refusal
from inkgate.pipeline.conclusion import conclude, find_decision, refusal, reply_for
from inkgate.pipeline.finding import invalid
from inkgate.protocol.codec import decode, file_of
from inkgate.protocol.fields import parse_field
from inkgate.protocol.messages import Capture, Lookup, Scanned, Ticket
from inkgate.protocol.topology import Send, answer, forward
from inkgate.runtime.broker import Delivery
from inkgate.scanner_ingest.envelope import read_envelope
from inkgate.signature.scan import read_scan
from inkgate.store.tables import Station
from inkgate.store.work import Store
from inkgate.vocabulary import InvalidCapture, Reason, Risk, Service

log = structlog.get_logger()


@dataclass(frozen=True)
class ScannerIngest:
    store: Store
    service_account: str

    def __call__(self, delivery: Delivery) -> list[Send]:
        try:
            envelope = read_envelope(delivery, self.service_account)
        except Refusal as fault:
            log.warning("unanswerable", cause=str(fault))
            return []
        with self.store.read() as work:
            station = work.sql.get(Station, envelope.station)
        ticket = Ticket(
            station=envelope.station,
            site=station.site if station else "",
            capture_id=envelope.capture_id,
            reply_to=envelope.reply_to,
            digest=b"",
        )
        if station is None or station.revoked:
            detail = "this station was never added, or was revoked: see `inkgate station add`"
            return [refusal(self.store, ticket, Reason.UNKNOWN_STATION, detail)]
        try:
            request = decode(delivery.body, Capture, Lookup)
            if not isinstance(request, Capture):
                return [self._look_up(ticket)]
            file = file_of(request)
        except InvalidCapture as fault:
            digest = hashlib.sha256(delivery.body).digest()
            return self._refuse(ticket.model_copy(update={"digest": digest}), fault)
        return self._ingest(self._describe(ticket, station, request, file), station, request, file)

    def _describe(self, ticket: Ticket, station: Station, capture: Capture, file: bytes) -> Ticket:
        content = hashlib.sha256(file)
        content.update(capture.model_dump_json(exclude={"file", "compression"}).encode())
        risk = Risk.highest(capture.risk, station.risk_floor, self.store.settings.risk_floor)
        return ticket.model_copy(
            update={
                "digest": content.digest(),
                "purpose": capture.purpose,
                "subject": capture.subject,
                "transaction": capture.transaction,
                "risk": risk,
            }
        )

    def _ingest(
        self, ticket: Ticket, station: Station, capture: Capture, file: bytes
    ) -> list[Send]:
        try:
            scan = read_scan(file, capture.field or parse_field(station.field))
        except InvalidCapture as fault:
            return self._refuse(ticket, fault)
        log.info("ingested", station=ticket.station, file_bytes=len(file))
        return [forward(Service.QUALITY_GATE, Scanned(ticket=ticket, scan=scan.to_bytes()))]

    def _refuse(self, ticket: Ticket, fault: InvalidCapture) -> list[Send]:
        return conclude(self.store, ticket, lambda *_: invalid(fault.reason, fault.detail))

    def _look_up(self, ticket: Ticket) -> Send:
        with self.store.read() as work:
            decision = find_decision(work, ticket.station, ticket.capture_id)
        if decision is None:
            detail = "no capture from this station has been decided under this id"
            return refusal(self.store, ticket, Reason.UNKNOWN_CAPTURE, detail)
        return answer(ticket.reply_to, reply_for(self.store, decision, decision.final_outcome))
