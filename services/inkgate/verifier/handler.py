from dataclasses import dataclass, replace
from functools import partial

from inkgate.conclusion.conclude import conclude
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Piece, Usable
from inkgate.protocol.topology import Send
from inkgate.rules.finding import Evidence, Finding, referred
from inkgate.rules.learning import qualifies
from inkgate.rules.pages import look_of
from inkgate.rules.replays import Standing, standing_of
from inkgate.rules.tries import Visit, verify
from inkgate.runtime.link import Delivery
from inkgate.signature import Ink, Profile, compare
from inkgate.store.cache import CachedModel
from inkgate.store.decisions import keep_ink
from inkgate.store.fingerprints import count_as_accepted, keep_fingerprint, known_fingerprints
from inkgate.store.tables import Subject
from inkgate.store.templates import load_model
from inkgate.store.tries import load_tries, save_tries
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern, Origin


@dataclass(frozen=True)
class Verifier:
    store: Store
    profile: Profile

    def __call__(self, delivery: Delivery) -> list[Send]:
        probe = decode(delivery.body, Usable)
        cached = self.store.cache.model(probe.ticket.subject or "", self.profile.matcher)
        step = partial(self._verify, probe, cached)
        return conclude(self.store, probe.ticket, step, probe.measures, usable=True)

    def _verify(
        self, probe: Usable, cached: CachedModel | None, work: Work, subject: Subject | None
    ) -> Finding:
        if subject is None or subject.template_id is None:
            if subject:
                keep_ink(work, subject, probe.ticket.decision_id, probe.to_keep())
            return referred(Concern.UNKNOWN_SUBJECT, alert=True)
        ticket, matcher = probe.ticket, self.profile.matcher
        model = load_model(work, subject, matcher, cached)
        pieces = probe, *probe.rivals
        first, *rivals = (Ink.from_bytes(piece.ink) for piece in pieces)
        found = compare(matcher, model, first, known_fingerprints(work, subject), rivals)
        chosen = Piece(ink=found.ink.to_bytes(), picture=pieces[found.piece].picture)
        keep_ink(work, subject, ticket.decision_id, chosen.to_keep())

        look = look_of(
            found, subject.references, probe.in_field, probe.doubtful, ticket.risk, subject.unfit
        )
        arrival = Visit(ticket.decision_id, ticket.station, work.now)
        tries, lock_after = load_tries(work, subject), self.store.settings.lock_after
        tier = self.profile.tier(subject.references, found.allowance)
        done = verify(tries, look, arrival, tier.policies, lock_after)

        save_tries(work, subject, done.tries, "a later look")
        if standing := standing_of(look, done.finding):
            keep_fingerprint(work, subject, ticket.decision_id, found.fingerprint, standing)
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
