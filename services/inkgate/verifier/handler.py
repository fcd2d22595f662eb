from dataclasses import dataclass, replace
from functools import partial

from inkgate.pipeline.conclusion import conclude
from inkgate.pipeline.finding import Finding
from inkgate.protocol.codec import decode
from inkgate.protocol.messages import Ticket, Usable
from inkgate.protocol.topology import Send
from inkgate.runtime.link import Delivery
from inkgate.signature.comparison import Comparison, compare
from inkgate.signature.decision import decide, overriding_concern
from inkgate.signature.ink import Ink
from inkgate.signature.profile import Profile
from inkgate.store.decisions import keep_fingerprint, recent_fingerprints
from inkgate.store.tables import Decision, Subject
from inkgate.store.templates import load_model
from inkgate.store.work import Store, Work
from inkgate.verifier.tries import count_try, take_first_look
from inkgate.vocabulary import Concern, Outcome, Reason, Risk


@dataclass(frozen=True)
class Verifier:
    store: Store
    profile: Profile

    def __call__(self, delivery: Delivery) -> list[Send]:
        probe = decode(delivery.body, Usable)
        judge = partial(self._verify, probe)
        return conclude(self.store, probe.ticket, judge, probe.measures, probe.ink)

    def _verify(self, probe: Usable, work: Work, subject: Subject | None) -> Finding:
        if subject is None or subject.template_id is None:
            return _refer(Concern.UNKNOWN_SUBJECT, alert=True)
        matcher = self.profile.matcher
        model, earlier = load_model(work, subject, matcher), recent_fingerprints(work, subject)
        comparison = compare(matcher, model, Ink.from_bytes(probe.ink), earlier)
        # Keeping a copy's fingerprint would let a flood of them push the others out.
        if not comparison.replay:
            keep_fingerprint(work, subject, probe.ticket.decision_id, comparison.fingerprint)

        first_look = take_first_look(work, subject, probe.ticket)
        finding = self._judge(probe.ticket, subject, comparison, first_look)
        finding = count_try(work, subject, probe.ticket, finding, second_look=bool(first_look))
        return replace(finding, matcher=matcher, score=comparison.score)

    def _judge(
        self, ticket: Ticket, subject: Subject, comparison: Comparison, first_look: Decision | None
    ) -> Finding:
        # The try that locked the subject may still finish its own second look.
        locked = subject.locked and not first_look
        if concern := overriding_concern(comparison.replay, subject.references, locked):
            return _refer(concern, alert=concern is not Concern.FEW_REFERENCES)

        scores, risk = [comparison.score], ticket.risk
        if first_look and first_look.score is not None:
            scores, risk = [first_look.score, *scores], Risk.highest(first_look.risk, risk)
        outcome = decide(self.profile.policies[risk], scores)
        if outcome is not Outcome.REFERRED:
            return Finding(outcome)
        if first_look:
            return _refer(Concern.BORDERLINE)
        return Finding(Outcome.RECAPTURE, Reason.SIGN_AGAIN)


def _refer(concern: Concern, alert: bool = False) -> Finding:
    return Finding(Outcome.REFERRED, concern=concern, alerts=(concern,) if alert else ())
