from dataclasses import dataclass
from functools import partial

import structlog

from inkgate.conclusion.conclude import conclude
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Measures, Scanned, Ticket, Usable
from inkgate.protocol.topology import Send, forward
from inkgate.rules import enrolments
from inkgate.rules.finding import Finding
from inkgate.runtime.link import Delivery
from inkgate.signature import Inspection, Profile, Scan
from inkgate.store.subjects import enrolment_taking, load_enrolment
from inkgate.store.tables import StoredEnrolment, Subject
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Outcome, Purpose, Reason, Service

log = structlog.get_logger()


@dataclass(frozen=True)
class QualityGate:
    store: Store
    profile: Profile

    def __call__(self, delivery: Delivery) -> list[Send]:
        scanned = decode(delivery.body, Scanned)
        ticket, scan = scanned.ticket, Scan.from_bytes(scanned.scan)
        is_probe = ticket.purpose is Purpose.VERIFY
        found = Inspection.of(scan, sample=not is_probe)
        measures = Measures.model_validate(found.measures) if found.ink else None
        if refusal := self._refusal(ticket, found):
            kept = found.ink.to_bytes() + (scan.picture or b"") if found.ink else None
            decide = partial(_refuse, ticket, refusal)
            return conclude(self.store, ticket, decide, measures, kept, profile=self.profile.name)
        assert found.ink and measures
        log.info("usable", station=ticket.station, quality=found.quality)
        if is_probe:
            probe = Usable(ticket=ticket, measures=measures, scan=scanned.scan)
            return [forward(Service.VERIFIER, probe)]
        ink = found.ink.to_bytes()
        sample = Usable(ticket=ticket, measures=measures, ink=ink, picture=scan.picture)
        return [forward(Service.ENROLMENT_MODEL, sample)]

    def _refusal(self, ticket: Ticket, found: Inspection) -> Finding | None:
        """Returns why the scan cannot be used. Only a high slant needs the subject's record."""
        refusal = found.refusal(self.profile.slant_limit)
        if not refusal or refusal.reason is not Reason.SLANT:
            return refusal
        with self.store.read() as work:
            if ticket.purpose is Purpose.ENROL:
                enrolment = load_enrolment(work, ticket.subject or "")
                return refusal if enrolments.prompts_for_slant(enrolment) else None
            subject = work.sql.get(Subject, ticket.subject)
            return found.refusal(self.profile.slant_limit, subject.slant if subject else None)


def _refuse(ticket: Ticket, refusal: Finding, work: Work, subject: Subject | None) -> Finding:
    """Returns the refusal to record. A sample's also says how far its enrolment has got."""
    if ticket.purpose is Purpose.VERIFY or refusal.outcome is Outcome.INVALID:
        return refusal
    assert refusal.reason
    enrolment = enrolment_taking(work, subject, ticket)
    if enrolment is None:
        return enrolments.NO_ENROLMENT
    if refusal.reason is Reason.SLANT:
        work.sql.get_one(StoredEnrolment, ticket.subject).slant_prompted = True
    return enrolments.ask_again(enrolment, refusal.reason)
