from dataclasses import dataclass
from functools import partial

from inkgate.conclusion.conclude import conclude
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Usable
from inkgate.protocol.topology import Send
from inkgate.rules.finding import NO_ENROLMENT, Finding, recapture
from inkgate.runtime.link import Delivery
from inkgate.signature import Ink, Profile, is_duplicate, odd_one_out, slant_too_high
from inkgate.store.subjects import enrolment_at, samples_of
from inkgate.store.tables import Origin, Subject
from inkgate.store.templates import add_signature, complete_enrolment, inks
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern, Outcome, Reason


@dataclass(frozen=True)
class EnrolmentModel:
    store: Store
    profile: Profile

    def __call__(self, delivery: Delivery) -> list[Send]:
        sample = decode(delivery.body, Usable)
        rule = partial(self._take, sample)
        return conclude(self.store, sample.ticket, rule, sample.measures, sample.ink)

    def _take(self, sample: Usable, work: Work, subject: Subject | None) -> Finding:
        station = sample.ticket.station
        enrolment = enrolment_at(work, subject.id, station) if subject else None
        if subject is None or enrolment is None:
            return NO_ENROLMENT
        need = enrolment.need
        taken = samples_of(work, subject.id)
        ink, earlier = Ink.from_bytes(sample.ink), inks(work, subject, taken)
        if is_duplicate(ink, earlier):
            return recapture(Reason.DUPLICATE, len(taken), need)

        high_slant = slant_too_high(sample.measures.slant, self.profile.slant_limit)
        taken.append(add_signature(work, subject, sample.ink, Origin.SAMPLE, high_slant))
        if len(taken) < need:
            return Finding(Outcome.SAMPLE_TAKEN, have=len(taken), need=need)

        # Only the whole set shows which sample is the stranger: it may have come first.
        odd = odd_one_out([*earlier, ink])
        if odd is not None:
            work.sql.flush()
            work.sql.delete(taken[odd])
            return recapture(Reason.INCONSISTENT, need - 1, need)

        complete_enrolment(work, subject, enrolment, taken, f"station {station}")
        alerts = (Concern.LOW_ASSURANCE,) if subject.low_assurance else ()
        return Finding(Outcome.ENROLLED, have=need, need=need, alerts=alerts)
