from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy.exc import NoResultFound

from inkgate.conclusion.conclude import conclude
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Usable
from inkgate.protocol.topology import Send
from inkgate.rules.finding import Evidence, Finding, referred
from inkgate.rules.learning import qualifies
from inkgate.rules.pages import look_of
from inkgate.rules.replays import Standing, standing_of
from inkgate.rules.tries import Visit, verify
from inkgate.runtime.link import Delivery
from inkgate.signature import ENGINE_VERSION, Profile
from inkgate.store.cache import Cached, CachedModel
from inkgate.store.decisions import keep_ink
from inkgate.store.fingerprints import count_as_accepted, keep_fingerprints
from inkgate.store.tables import Subject
from inkgate.store.tries import load_tries, save_tries
from inkgate.store.work import Store, Work
from inkgate.verifier.matching import Known, Match
from inkgate.vocabulary import Concern, Origin


@dataclass(frozen=True)
class Verifier:
    store: Store
    profile: Profile

    def __call__(self, delivery: Delivery) -> list[Send]:
        probe = decode(delivery.body, Usable)
        cached = self.store.cache.for_probe(probe.ticket.subject or "", self.profile.matcher)
        cached = cached or Cached()
        step = partial(self._verify, probe, self._match_ahead(probe, cached.model))
        return conclude(self.store, probe.ticket, step, probe.measures, cached=cached)

    def _match_ahead(self, probe: Usable, cached: CachedModel | None) -> Match | None:
        """Before the lock is taken, so that other writers do not wait for the engine."""
        with self.store.read() as work:
            subject = work.find_subject(probe.ticket.subject or "")
            if not subject or subject.engine_version != ENGINE_VERSION:
                return None
            if not work.can_open(subject):
                return None
            try:
                known = Known.load(work, subject, self.profile.matcher, cached)
            except NoResultFound:  # its template was replaced just now
                return None
        return known.match(probe)

    def _verify(
        self, probe: Usable, match: Match | None, work: Work, subject: Subject | None
    ) -> Finding:
        if subject is None or subject.template_id is None:
            if subject:
                keep_ink(work, subject, probe.ticket.decision_id, probe.to_keep())
            return referred(Concern.UNKNOWN_SUBJECT, alert=True)
        ticket, matcher = probe.ticket, self.profile.matcher
        if match is None or not match.holds_for(subject):
            match = Known.load(work, subject, matcher, None).match(probe)
        found = match.found
        keep_ink(work, subject, ticket.decision_id, match.ink)

        look = look_of(
            found, subject.references, probe.in_field, probe.doubtful, ticket.risk, subject.unfit
        )
        arrival = Visit(ticket.decision_id, ticket.station, work.now)
        tries, lock_after = load_tries(work, subject), self.store.settings.lock_after
        tier = self.profile.tier(subject.references, found.allowance)
        done = verify(tries, look, arrival, tier.policies, lock_after)

        save_tries(work, subject, done.tries, "a later look")
        if standing := standing_of(look, done.finding):
            keep_fingerprints(work, subject, {ticket.decision_id: found.fingerprint}, standing)
        if standing is Standing.ACCEPTED and len(done.visit.looks) > 1:
            count_as_accepted(work, subject, done.visit.id, ticket.decision_id)
        learning = self.store.settings.learning_wait is not None
        evidence = Evidence(
            done.visit.id,
            matcher,
            look.score,
            *done.thresholds,
            *tier.error_rates(look.score),
            look.doubtful,
            Origin.LEARNED if learning and qualifies(look, done.finding, tier.learn_from) else None,
        )
        return replace(done.finding, evidence=evidence)
