"""Whichever worker ends a capture does it here: once, in one transaction, with its alerts."""

import json
from collections.abc import Callable

import structlog
from prometheus_client import Counter
from sqlalchemy import bindparam, select

from inkgate.pipeline.finding import Finding
from inkgate.protocol.messages import AlertNotice, Measures, Reply, Ticket
from inkgate.protocol.topology import Send, announce, answer
from inkgate.store import alerts
from inkgate.store.tables import Alert, Decision, Fingerprint, KeptInk, Review, Subject, Untallied
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern, Outcome, Purpose, Reason

MAX_UNUSABLE_IN_A_ROW = 3

_OUTCOMES = Counter("inkgate_outcomes", "Captures decided.", ["outcome", "reason"])
_DECISION = select(Decision).where(
    Decision.station == bindparam("station"), Decision.capture_id == bindparam("capture_id")
)

log = structlog.get_logger()

# Is given the subject, locked, or None if there is no such subject.
Judge = Callable[[Work, Subject | None], Finding]


def conclude(
    store: Store,
    ticket: Ticket,
    judge: Judge,
    measures: Measures | None = None,
    ink: bytes | None = None,
) -> list[Send]:
    """The reply and alerts to publish. For a capture seen before, `judge` is not called."""
    with store.write() as work:
        subject = work.lock_subject(ticket.subject) if ticket.subject else None
        if earlier := find_decision(work, ticket.station, ticket.capture_id):
            return _repeat(work, ticket, earlier)
        finding = _bound_recaptures(work, ticket, judge(work, subject))
        decision = _record(work, ticket, finding, measures)
        if subject:
            _keep(work, subject, decision, ink, finding.fingerprint)
        elif ticket.subject and work.cache.was_just_erased(ticket.subject):
            # This capture was in flight, and must not bring the id back.
            decision.subject = None
        raised = [alerts.raise_for_capture(work, reason, decision) for reason in finding.alerts]
    cause = decision.reason or decision.concern or ""
    _OUTCOMES.labels(decision.outcome, cause).inc()
    log.info(
        "decided",
        station=ticket.station,
        transaction=ticket.transaction,
        outcome=decision.outcome,
        reason=cause or None,
    )
    return _sends(ticket, reply_for(store, decision, decision.outcome), raised)


def find_decision(work: Work, station: str, capture_id: str) -> Decision | None:
    return work.sql.scalar(_DECISION, {"station": station, "capture_id": capture_id})


def reply_for(store: Store, decision: Decision, outcome: Outcome) -> Reply:
    prompts = store.wording.prompts
    return Reply(
        capture_id=decision.capture_id,
        outcome=outcome,
        reason=decision.reason,
        prompt=prompts.get(decision.reason or "") or prompts[outcome],
        detail=decision.detail,
        have=decision.have,
        need=decision.need,
        transaction=decision.transaction,
    )


def _repeat(work: Work, ticket: Ticket, earlier: Decision) -> list[Send]:
    log.info("repeated", station=ticket.station)
    if earlier.digest == ticket.digest:
        reply = reply_for(work.store, earlier, earlier.outcome)
        return _sends(ticket, reply, alerts.raised_by(work, earlier))
    return [refusal(work.store, ticket, Reason.ID_REUSED, "this id was used for another capture")]


def refusal(store: Store, ticket: Ticket, reason: Reason, detail: str) -> Send:
    """An `invalid` reply that is no capture's outcome, and so is not recorded."""
    reply = Reply(
        capture_id=ticket.capture_id,
        outcome=Outcome.INVALID,
        reason=reason,
        prompt=store.wording.prompts[Outcome.INVALID],
        detail=detail,
        transaction=ticket.transaction,
    )
    return answer(ticket.reply_to, reply)


def _sends(ticket: Ticket, reply: Reply, raised: list[Alert]) -> list[Send]:
    notices = [announce(AlertNotice.model_validate(alert)) for alert in raised]
    return [answer(ticket.reply_to, reply), *notices]


def _bound_recaptures(work: Work, ticket: Ticket, finding: Finding) -> Finding:
    if not ticket.subject or not ticket.purpose or finding.outcome is Outcome.INVALID:
        return finding
    if finding.reason in (None, Reason.SIGN_AGAIN):
        work.cache.end_recaptures(ticket.subject, ticket.purpose)
        return finding
    capture_key = json.dumps([ticket.station, ticket.capture_id])
    count = work.cache.count_recapture(ticket.subject, ticket.purpose, capture_key)
    if count < MAX_UNUSABLE_IN_A_ROW:
        return finding
    concern = Concern.TOO_MANY_RECAPTURES
    return Finding(Outcome.REFERRED, concern=concern, alerts=(*finding.alerts, concern))


def _record(work: Work, ticket: Ticket, finding: Finding, measures: Measures | None) -> Decision:
    for_review = finding.outcome is Outcome.REFERRED and ticket.purpose is Purpose.VERIFY
    decision = Decision(
        id=ticket.decision_id,
        at=work.now,
        **ticket.model_dump(exclude={"reply_to", "decision_id"}),
        **(measures.model_dump() if measures else {}),
        outcome=finding.outcome,
        reason=finding.reason,
        concern=finding.concern,
        detail=finding.detail,
        have=finding.have,
        need=finding.need,
        matcher=finding.matcher,
        score=finding.score,
        review=Review.PENDING if for_review else None,
    )
    work.sql.add_all([decision, Untallied(decision_id=decision.id)])
    return decision


def _keep(
    work: Work, subject: Subject, decision: Decision, ink: bytes | None, fingerprint: bytes | None
) -> None:
    key = work.key(subject)
    if ink:
        work.sql.add(KeptInk(decision_id=decision.id, at=work.now, sealed_ink=key.seal(ink)))
    if fingerprint:
        sealed = key.seal(fingerprint)
        work.sql.add(
            Fingerprint(subject=subject.id, decision_id=decision.id, sealed_fingerprint=sealed)
        )
