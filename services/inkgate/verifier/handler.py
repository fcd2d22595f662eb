from dataclasses import dataclass
from functools import partial

from inkgate.conclusion.conclude import conclude
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Usable
from inkgate.protocol.topology import Send
from inkgate.rules.finding import Finding, referred
from inkgate.rules.looks import Look
from inkgate.rules.tries import Visit, verify
from inkgate.runtime.link import Delivery
from inkgate.signature import Ink, Profile, compare
from inkgate.store.decisions import Evidence, keep_fingerprint, recent_fingerprints
from inkgate.store.tables import Subject
from inkgate.store.templates import load_model
from inkgate.store.tries import load_tries, save_tries
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern


@dataclass(frozen=True)
class Verifier:
    store: Store
    profile: Profile

    def __call__(self, delivery: Delivery) -> list[Send]:
        probe = decode(delivery.body, Usable)
        rule = partial(self._verify, probe)
        return conclude(self.store, probe.ticket, rule, probe.measures, probe.ink)

    def _verify(
        self, probe: Usable, work: Work, subject: Subject | None
    ) -> Finding | tuple[Finding, Evidence]:
        if subject is None or subject.template_id is None:
            return referred(Concern.UNKNOWN_SUBJECT, alert=True)
        ticket, matcher = probe.ticket, self.profile.matcher
        model, earlier = load_model(work, subject, matcher), recent_fingerprints(work, subject)
        comparison = compare(matcher, model, Ink.from_bytes(probe.ink), earlier)
        # Keeping a copy's fingerprint would let a flood of them push the others out.
        if not comparison.replay:
            keep_fingerprint(work, subject, ticket.decision_id, comparison.fingerprint)
        done = verify(
            load_tries(work, subject),
            Look(comparison.score, ticket.risk, subject.references, comparison.replay),
            Visit(ticket.decision_id, ticket.station, work.now),
            self.profile.policies,
            self.store.settings.lock_after,
        )
        save_tries(work, subject, done.tries, "second look")
        return done.finding, Evidence(matcher, comparison.score)
