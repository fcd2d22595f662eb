import hashlib
from contextlib import suppress
from typing import Any

import structlog
from sqlalchemy import bindparam, exists, select

from inkgate.conclusion.conclude import conclude
from inkgate.conclusion.replies import refusal, reply
from inkgate.errors import Refusal
from inkgate.protocol.codec import decode, file_of
from inkgate.protocol.fields import parse_field
from inkgate.protocol.messages import Capture, KeyRequest, Lookup, Scanned, SealingKey, Ticket
from inkgate.protocol.sealing import sealed_to
from inkgate.protocol.topology import LOCAL_STATION, Send, answer, busy, forward
from inkgate.rules.finding import invalid
from inkgate.runtime.link import Delivery
from inkgate.runtime.reader import readers
from inkgate.scanner_ingest.allowance import Allowance
from inkgate.scanner_ingest.envelope import read_envelope
from inkgate.store.decisions import find_decision, review_of
from inkgate.store.tables import Decision, RegisteredStation
from inkgate.store.work import Store
from inkgate.vocabulary import InvalidCapture, Purpose, Reason, Risk, Service

_STATION = select(
    *(RegisteredStation.site, RegisteredStation.risk_floor),
    *(RegisteredStation.field, RegisteredStation.unlimited),
    *(RegisteredStation.unattended, RegisteredStation.shadow),
    exists()
    .where(Decision.station == bindparam("name"), Decision.capture_id == bindparam("capture_id"))
    .label("has_decision"),
).where(RegisteredStation.name == bindparam("name"), ~RegisteredStation.revoked)

log = structlog.get_logger()


class ScannerIngest:
    def __init__(self, store: Store, service_account: str) -> None:
        self._store = store
        self._account = service_account
        self._allowance = Allowance(store)
        self._readers = readers()

    def __call__(self, delivery: Delivery) -> list[Send]:
        try:
            envelope = read_envelope(delivery, self._account)
        except Refusal as fault:
            log.warning("unanswerable", cause=str(fault))
            return []
        station = self._store.row(_STATION, name=envelope.station, capture_id=envelope.capture_id)
        ticket = Ticket(**vars(envelope), site=station.site if station else "", digest=b"")
        if station is None:
            detail = "this station was never added, or was revoked: see `inkgate station add`"
            return [refusal(self._store.wording, ticket, Reason.UNKNOWN_STATION, detail)]
        self._allowance.alert_if_turned_away(ticket)
        request = self._request_in(delivery.body)
        if isinstance(request, Lookup):
            return [self._look_up(ticket)]
        if isinstance(request, KeyRequest):
            key = SealingKey(capture_id=ticket.capture_id, key=self._store.vault.public_key())
            return [answer(ticket.reply_to, key)]
        unattended = station.unattended or station.shadow
        if isinstance(request, Capture) and request.unattended and not unattended:
            # Whoever can send as `local` has the record itself, and may say so for themselves.
            if ticket.station != LOCAL_STATION:
                detail = f"run `inkgate station change {ticket.station} --unattended` first"
                return [refusal(self._store.wording, ticket, Reason.ATTENDED_STATION, detail)]
            unattended = True
        if not isinstance(request, Capture) or request.purpose is Purpose.VERIFY:
            ticket = ticket.model_copy(update={"unattended": unattended, "shadow": station.shadow})
        exempt = station.has_decision or station.unlimited or unattended
        if exempt or self._allowance.admits(ticket.station):
            return self._ingest(ticket, station, request, delivery.body)
        sends = self.turn_away(delivery)
        self._allowance.alert_if_turned_away(ticket)
        return sends

    def turn_away(self, delivery: Delivery) -> list[Send]:
        try:
            envelope = read_envelope(delivery, self._account)
        except Refusal:
            return []
        self._allowance.note_turned_away(envelope.station)
        transaction = None
        with suppress(InvalidCapture):
            if not sealed_to(delivery.body):
                transaction = decode(delivery.body, Capture).transaction
        return [answer(envelope.reply_to, busy(envelope.capture_id, transaction))]

    def _request_in(self, body: bytes) -> Capture | Lookup | KeyRequest | InvalidCapture:
        if key := sealed_to(body):
            if key in self._store.vault.wire_keys():
                return InvalidCapture(Reason.MALFORMED, "the seal is damaged")
            # Its key has been retired, so the station needs the new one.
            return KeyRequest()
        try:
            request = decode(body, Capture, Lookup, KeyRequest)
        except InvalidCapture as fault:
            return fault
        assert isinstance(request, Capture | Lookup | KeyRequest)
        return request

    def _ingest(
        self, ticket: Ticket, station: Any, request: Capture | InvalidCapture, body: bytes
    ) -> list[Send]:
        try:
            if isinstance(request, InvalidCapture):
                raise request
            file = file_of(request)
            ticket = self._describe(ticket, request, file, station.risk_floor)
            if station.has_decision:
                # The record answers a resend, so its file is not read again.
                raise InvalidCapture(Reason.ID_REUSED, "this id was used before")
            scan = self._readers.read(
                file, request.field or parse_field(station.field), request.page
            )
        except InvalidCapture as fault:
            digest = ticket.digest or hashlib.sha256(body).digest()
            finding = invalid(fault.reason, fault.detail)
            return conclude(
                self._store, ticket.model_copy(update={"digest": digest}), lambda *_: finding
            )
        log.info("ingested", station=ticket.station, file_bytes=len(file))
        return [forward(Service.QUALITY_GATE, Scanned(ticket=ticket, scan=scan))]

    def _describe(self, ticket: Ticket, capture: Capture, file: bytes, floor: Risk) -> Ticket:
        content = hashlib.sha256(file)
        file_sha256 = content.hexdigest()
        asked = capture.model_dump_json(exclude={"file", "compression", "unattended"})
        content.update(asked.encode())
        return ticket.model_copy(
            update={
                "digest": content.digest(),
                "file_sha256": file_sha256,
                "purpose": capture.purpose,
                "subject": capture.subject,
                "transaction": capture.transaction,
                "risk": Risk.highest(capture.risk, floor, self._store.settings.risk_floor),
            }
        )

    def _look_up(self, ticket: Ticket) -> Send:
        with self._store.read() as work:
            decision = find_decision(work, ticket.station, ticket.capture_id)
        if decision is None:
            detail = "no capture from this station has been decided under this id"
            return refusal(self._store.wording, ticket, Reason.UNKNOWN_CAPTURE, detail)
        return reply(self._store.wording, ticket, decision, review_of(decision, decision.visit))
