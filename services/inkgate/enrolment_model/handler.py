from dataclasses import dataclass, field, replace
from functools import partial

from inkgate.conclusion.conclude import conclude
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Usable
from inkgate.protocol.topology import Send
from inkgate.rules import enrolments
from inkgate.rules.finding import Finding
from inkgate.rules.replays import FingerprintKind
from inkgate.runtime.link import Delivery
from inkgate.signature import (
    Ink,
    Profile,
    fingerprint_of,
    is_duplicate,
    slant_too_high,
    strangers,
    with_print,
)
from inkgate.store.subjects import enrolment_taking, load_enrolment, samples_of
from inkgate.store.tables import Subject
from inkgate.store.work import Store, Work
from inkgate.templates.ahead import Computation, ahead
from inkgate.templates.building import inks
from inkgate.templates.fingerprints import keep_fingerprints
from inkgate.templates.references import Outgoing, add_sample, outgoing, replace_references
from inkgate.vocabulary import Origin, Outcome, Reason


@dataclass(frozen=True)
class _Checks:
    """What the engine finds of a new sample among the enrolment's earlier ones."""

    duplicate: bool = False
    fingerprint: bytes | None = None
    dropped: list[int] = field(default_factory=list)  # the indices of the samples that must go
    printed: bool = False  # they go because they share print, and not as a stranger's
    old: Outgoing = field(default_factory=Outgoing)


@dataclass(frozen=True)
class EnrolmentModel:
    store: Store
    profile: Profile

    def __call__(self, delivery: Delivery) -> list[Send]:
        sample = decode(delivery.body, Usable)
        ticket, kept = sample.ticket, sample.ink + (sample.picture or b"")
        check = partial(self._check, Ink.from_bytes(sample.ink))
        decide = partial(self._take, sample, ahead(self.store, ticket.subject or "", check))
        return conclude(
            self.store, ticket, decide, sample.measures, kept, profile=self.profile.name
        )

    def _check(self, ink: Ink, work: Work, subject: Subject) -> _Checks:
        enrolment = load_enrolment(work, subject.id)
        earlier = inks(work, subject, samples_of(work, subject.id))
        if is_duplicate(ink, earlier):
            return _Checks(duplicate=True)
        # It could pass for a probe, even if this enrolment is never finished.
        checks = _Checks(fingerprint=fingerprint_of(ink) if subject.template_id else None)
        if enrolment is None or not enrolments.is_last(enrolment):
            return checks
        samples = [*earlier, ink]
        printed = with_print(samples)
        if dropped := printed or strangers(samples):
            return replace(checks, dropped=dropped, printed=bool(printed))
        return replace(checks, old=outgoing(self.profile, samples, work, subject))

    def _take(
        self, sample: Usable, check: Computation[_Checks], work: Work, subject: Subject | None
    ) -> Finding:
        ticket = sample.ticket
        enrolment = enrolment_taking(work, subject, ticket)
        if subject is None or enrolment is None:
            return enrolments.NO_ENROLMENT
        checks = check(work, subject)
        if checks.duplicate:
            return enrolments.ask_again(enrolment, Reason.DUPLICATE)
        if mark := checks.fingerprint:
            keep_fingerprints(work, subject, {ticket.decision_id: mark}, FingerprintKind.REFERENCE)

        high_slant = slant_too_high(sample.measures.slant, self.profile.slant_limit)
        taken = [*samples_of(work, subject.id), add_sample(work, subject, sample.ink, high_slant)]
        work.sql.flush()
        for index in checks.dropped:
            work.sql.delete(taken[index])
        finding = enrolments.take_sample(enrolment, len(checks.dropped), checks.printed)
        if finding.outcome is not Outcome.ENROLLED:
            return finding

        concerns = replace_references(
            work, subject, taken, Origin.ENROLLED, enrolment.need, self.profile, checks.old
        )
        work.audit(
            f"station {ticket.station}", "enrolled", subject.id, f"{len(taken)} references", ticket
        )
        return replace(finding, alerts=concerns)
