from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf

from inkgate.conclusion.conclude import conclude
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Ticket, Usable
from inkgate.protocol.topology import Send
from inkgate.rules.finding import Evidence, Finding, referred
from inkgate.rules.replays import FingerprintKind, fingerprint_kind
from inkgate.rules.tries import verify
from inkgate.runtime.link import Delivery
from inkgate.signature import Choice, Profile
from inkgate.store.cache import Cached
from inkgate.store.decisions import keep_ink
from inkgate.store.tables import Subject
from inkgate.store.tries import save_tries, tries_of
from inkgate.store.visits import arrival_of, recent_visits
from inkgate.store.work import Store, Work
from inkgate.templates.ahead import Computation, ahead
from inkgate.templates.fingerprints import keep_fingerprints, keep_longer
from inkgate.verifier.matching import match, scan_of
from inkgate.vocabulary import Concern, Risk


@dataclass(frozen=True)
class Verifier:
    store: Store
    profile: Profile

    @cached_property
    def _profile_name(self) -> str:
        """A digest of the whole profile, which is too slow to take for each probe."""
        return self.profile.name

    def __call__(self, delivery: Delivery) -> list[Send]:
        probe, store, matcher = decode(delivery.body, Usable), self.store, self.profile.matcher
        ticket, subject_id = probe.ticket, probe.ticket.subject or ""
        cached = store.cache.for_probe(subject_id, matcher) or Cached()
        matched = ahead(store, subject_id, partial(match, probe, matcher, cached.model))
        decide = partial(self._verify, probe, matched)
        return conclude(store, ticket, decide, probe.measures, None, cached, self._profile_name)

    def _verify(
        self,
        probe: Usable,
        matched: Computation[Choice | None],
        work: Work,
        subject: Subject | None,
    ) -> Finding:
        choice = matched(work, subject) if subject else None
        scan = choice.scan if choice else scan_of(probe)
        if subject and scan.ink:
            kept = scan.ink.to_bytes() + (scan.picture or b"")
            keep_ink(work, subject, probe.ticket.decision_id, kept)
        if subject is None or choice is None:
            return referred(Concern.UNKNOWN_SUBJECT, alert=True)
        refusal = choice.refusal(self.profile.slant_limit, subject.slant)
        finding = refusal or self._judge(probe.ticket, choice, work, subject)
        return replace(finding, measures=seen.measures) if (seen := choice.inspection) else finding

    def _judge(self, ticket: Ticket, choice: Choice, work: Work, subject: Subject) -> Finding:
        found = choice.comparison
        look = choice.look(ticket.risk, subject.unfit)
        settings, tier = self.store.settings, self.profile.tier(found.weight, found.allowance)
        arrival = replace(arrival_of(work, ticket, subject), references=found.weight)
        done = verify(
            tries_of(subject),
            recent_visits(work, arrival),
            arrival,
            look,
            {risk: tier.policy(risk) for risk in Risk},
            settings.lock_after,
            inf if settings.learning_wait is None else tier.learn_from,
        )

        save_tries(work, subject, done.tries, "a later signature")
        if kind := fingerprint_kind(look, done.finding, done.visit or arrival):
            keep_fingerprints(work, subject, {ticket.decision_id: found.fingerprint}, kind)
        if kind is FingerprintKind.ACCEPTED and done.visit and len(done.visit.looks) > 1:
            keep_longer(work, subject, [each.id for each in done.visit.looks], kind)
        judged_by = self.profile.matcher, *done.thresholds, *tier.error_rates(look.score)
        evidence = Evidence(done.signature, done.visit, *judged_by, found.allowance, choice.place)
        return replace(done.finding, evidence=evidence)
