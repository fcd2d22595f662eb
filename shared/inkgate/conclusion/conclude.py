"""Whichever worker ends a capture does it here: once, in one transaction, with its alerts."""

import json
from collections.abc import Callable

import structlog
from prometheus_client import Counter

from inkgate.conclusion.replies import refusal, reply
from inkgate.errors import Conflict
from inkgate.protocol.messages import AlertNotice, Measures, Ticket
from inkgate.protocol.topology import Send, announce
from inkgate.rules.finding import Finding
from inkgate.store import alerts
from inkgate.store.decisions import Evidence, add_decision, find_decision, keep_ink
from inkgate.store.tables import Alert, Decision, Review, Subject
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern, Outcome, Purpose, Reason

MAX_UNUSABLE_IN_A_ROW = 3

_OUTCOMES = Counter("inkgate_outcomes", "Captures decided.", ["outcome", "reason"])

log = structlog.get_logger()

# Is given the subject, locked, or None if there is no such subject.
Rule = Callable[[Work, Subject | None], Finding | tuple[Finding, Evidence]]


def conclude(
    store: Store,
    ticket: Ticket,
    rule: Rule,
    measures: Measures | None = None,
    ink: bytes | None = None,
) -> list[Send]:
    """The reply and alerts to publish. For a capture seen before, `rule` is not called."""
    try:
        return _conclude(store, ticket, rule, measures, ink)
    except Conflict:
        # A replica recorded this capture, or began the same alert, at the same moment.
        return _conclude(store, ticket, rule, measures, ink)


def _conclude(
    store: Store, ticket: Ticket, rule: Rule, measures: Measures | None, ink: bytes | None
) -> list[Send]:
    with store.write() as work:
        subject = work.lock_subject(ticket.subject) if ticket.subject else None
        if earlier := find_decision(work, ticket.station, ticket.capture_id):
            return _repeat(work, ticket, earlier)
        found = rule(work, subject)
        finding, evidence = found if isinstance(found, tuple) else (found, None)
        finding = _bound_recaptures(work, ticket, finding)
        if subject and ink:
            keep_ink(work, subject, ticket.decision_id, ink)
        if not subject and ticket.subject and work.cache.was_just_erased(ticket.subject):
            # This capture was in flight, and must not bring the id back.
            ticket = ticket.model_copy(update={"subject": None})
        _record(work, ticket, finding, measures, evidence)
        raised = [alerts.raise_for_capture(work, reason, ticket) for reason in finding.alerts]
    cause = finding.reason or finding.concern
    _OUTCOMES.labels(finding.outcome, cause or "").inc()
    log.info(
        "decided",
        station=ticket.station,
        transaction=ticket.transaction,
        outcome=finding.outcome,
        reason=cause,
    )
    return [reply(store.wording, ticket, finding), *map(_notice, raised)]


def _repeat(work: Work, ticket: Ticket, earlier: Decision) -> list[Send]:
    log.info("repeated", station=ticket.station)
    wording = work.store.wording
    if earlier.digest != ticket.digest:
        return [refusal(wording, ticket, Reason.ID_REUSED, "this id was used for another capture")]
    return [reply(wording, ticket, earlier), *map(_notice, alerts.raised_by(work, earlier))]


def _notice(alert: Alert) -> Send:
    return announce(AlertNotice.model_validate(alert))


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


def _record(
    work: Work,
    ticket: Ticket,
    finding: Finding,
    measures: Measures | None,
    evidence: Evidence | None,
) -> None:
    for_review = finding.outcome is Outcome.REFERRED and ticket.purpose is Purpose.VERIFY
    add_decision(
        work,
        id=ticket.decision_id,
        transaction_id=ticket.transaction,
        review=Review.PENDING if for_review else None,
        **ticket.model_dump(exclude={"decision_id", "transaction", "reply_to"}),
        **{name: value for name, value in vars(finding).items() if name != "alerts"},
        **(vars(measures) if measures else {}),
        **(vars(evidence) if evidence else {}),
    )
