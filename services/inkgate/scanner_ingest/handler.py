import hashlib
from dataclasses import dataclass

import structlog
from sqlalchemy import bindparam, select

from inkgate.conclusion.conclude import conclude
from inkgate.conclusion.replies import refusal, reply
from inkgate.errors import Refusal
from inkgate.protocol.codec import decode, file_of
from inkgate.protocol.fields import parse_field
from inkgate.protocol.messages import Capture, Lookup, Scanned, Ticket
from inkgate.protocol.topology import Send, forward
from inkgate.rules.finding import invalid
from inkgate.runtime.link import Delivery
from inkgate.scanner_ingest.envelope import read_envelope
from inkgate.signature import read_scan
from inkgate.store.decisions import find_decision
from inkgate.store.tables import RegisteredStation
from inkgate.store.work import Store
from inkgate.vocabulary import InvalidCapture, Reason, Risk, Service

_STATION = select(
    RegisteredStation.site, RegisteredStation.risk_floor, RegisteredStation.field
).where(RegisteredStation.name == bindparam("name"), ~RegisteredStation.revoked)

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
        station = self.store.row(_STATION, name=envelope.station)
        ticket = Ticket(**vars(envelope), site=station.site if station else "", digest=b"")
        if station is None:
            detail = "this station was never added, or was revoked: see `inkgate station add`"
            return [refusal(self.store.wording, ticket, Reason.UNKNOWN_STATION, detail)]
        try:
            request = decode(delivery.body, Capture, Lookup)
            if not isinstance(request, Capture):
                return [self._look_up(ticket)]
            file = file_of(request)
            ticket = self._describe(ticket, request, file, station.risk_floor)
            scan = read_scan(file, request.field or parse_field(station.field))
        except InvalidCapture as fault:
            digest = ticket.digest or hashlib.sha256(delivery.body).digest()
            finding = invalid(fault.reason, fault.detail)
            return conclude(
                self.store, ticket.model_copy(update={"digest": digest}), lambda *_: finding
            )
        log.info("ingested", station=ticket.station, file_bytes=len(file))
        return [forward(Service.QUALITY_GATE, Scanned(ticket=ticket, scan=scan.to_bytes()))]

    def _describe(self, ticket: Ticket, capture: Capture, file: bytes, floor: Risk) -> Ticket:
        content = hashlib.sha256(file)
        file_sha256 = content.hexdigest()
        content.update(capture.model_dump_json(exclude={"file", "compression"}).encode())
        return ticket.model_copy(
            update={
                "digest": content.digest(),
                "file_sha256": file_sha256,
                "purpose": capture.purpose,
                "subject": capture.subject,
                "transaction": capture.transaction,
                "risk": Risk.highest(capture.risk, floor, self.store.settings.risk_floor),
            }
        )

    def _look_up(self, ticket: Ticket) -> Send:
        with self.store.read() as work:
            decision = find_decision(work, ticket.station, ticket.capture_id)
        if decision is None:
            detail = "no capture from this station has been decided under this id"
            return refusal(self.store.wording, ticket, Reason.UNKNOWN_CAPTURE, detail)
        return reply(self.store.wording, ticket, decision, decision.review)
