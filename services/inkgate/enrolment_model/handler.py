from dataclasses import dataclass, replace
from functools import partial

from inkgate.conclusion.conclude import conclude
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Usable
from inkgate.protocol.topology import Send
from inkgate.rules import enrolments
from inkgate.rules.finding import Finding
from inkgate.rules.replays import Standing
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
from inkgate.store.computing import computed
from inkgate.store.fingerprints import keep_fingerprints
from inkgate.store.references import add_sample, replace_references
from inkgate.store.subjects import enrolment_taking, samples_of
from inkgate.store.tables import Subject
from inkgate.store.templates import inks
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Origin, Outcome, Reason


@dataclass(frozen=True)
class EnrolmentModel:
    store: Store
    profile: Profile

    def __call__(self, delivery: Delivery) -> list[Send]:
        sample = decode(delivery.body, Usable)
        step = partial(self._take, sample)
        return conclude(self.store, sample.ticket, step, sample.measures, sample.to_keep())

    def _take(self, sample: Usable, work: Work, subject: Subject | None) -> Finding:
        ticket = sample.ticket
        enrolment = enrolment_taking(work, subject, ticket)
        if subject is None or enrolment is None:
            return enrolments.NO_ENROLMENT
        taken = samples_of(work, subject.id)
        ink, earlier = Ink.from_bytes(sample.ink), inks(work, subject, taken)
        if computed(is_duplicate, ink, earlier):
            return enrolments.ask_again(enrolment, Reason.DUPLICATE)
        if subject.template_id:
            # It could pass for a probe, even if this enrolment is never finished.
            mark = computed(fingerprint_of, ink)
            keep_fingerprints(work, subject, {ticket.decision_id: mark}, Standing.REFERENCE)

        high_slant = slant_too_high(sample.measures.slant, self.profile.slant_limit)
        taken.append(add_sample(work, subject, sample.ink, high_slant))
        samples, last = [*earlier, ink], enrolments.is_last(enrolment)
        printed = computed(with_print, samples) if last else []
        dropped = printed or (computed(strangers, samples) if last else [])
        work.sql.flush()
        for index in dropped:
            work.sql.delete(taken[index])
        finding = enrolments.take_sample(enrolment, len(dropped), printed=bool(printed))
        if finding.outcome is not Outcome.ENROLLED:
            return finding

        concerns = replace_references(
            work, subject, taken, Origin.ENROLLED, enrolment.need, self.profile
        )
        work.audit(
            f"station {ticket.station}", "enrolled", subject.id, f"{len(taken)} references", ticket
        )
        return replace(finding, alerts=concerns)
