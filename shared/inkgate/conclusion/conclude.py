"""Whichever worker ends a capture does it here: once, in one transaction, with its alerts."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

import structlog
from prometheus_client import Counter

from inkgate.conclusion.recording import record, visit_with
from inkgate.conclusion.replies import refusal, reply
from inkgate.errors import Conflict
from inkgate.protocol.messages import AlertNotice, Measures, Ticket
from inkgate.protocol.topology import Send, announce, answer, busy
from inkgate.rules import lateness, recaptures, unattended
from inkgate.rules.finding import Finding, referred
from inkgate.store import alerts
from inkgate.store.cache import Cached
from inkgate.store.decisions import find_decision, keep_ink, recaptures_in_a_row
from inkgate.store.revocations import was_erased
from inkgate.store.suspicion import must_wait, suspect
from inkgate.store.tables import Alert, Decision, Subject
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern, Purpose, Reason

_OUTCOMES = Counter("inkgate_outcomes", "Captures decided.", ["outcome", "reason"])

log = structlog.get_logger()

# Loads, calls the rules and saves. It is given the subject, locked, or None if there is none.
# After a conflict with a replica, it is called again.
Decide = Callable[[Work, Subject | None], Finding]


def conclude(
    store: Store,
    ticket: Ticket,
    decide: Decide,
    measures: Measures | None = None,
    ink: bytes | None = None,
    cached: Cached | None = None,
    profile: str | None = None,
) -> list[Send]:
    """Records a capture's outcome, and returns the reply and alerts to publish.

    For a capture seen before, `decide` is not called. A caller that has asked Redis already passes
    what was `cached`. `profile` is the name of the one that it decides by.
    """
    run = cached.recaptures if cached else None
    if ticket.subject and ticket.purpose and not cached and not ticket.unattended:
        run = store.cache.recaptures(ticket.subject, ticket.purpose)
    facts = {"profile": profile, **(vars(measures) if measures else {})}
    try:
        return _conclude(store, ticket, decide, facts, ink, run)
    except Conflict:
        # A replica recorded this capture, or began the same alert, at the same moment.
        return _conclude(store, ticket, decide, facts, ink, run)


def _conclude(
    store: Store,
    ticket: Ticket,
    decide: Decide,
    facts: dict[str, object],
    ink: bytes | None,
    run: int | None,
) -> list[Send]:
    at_a_counter = not ticket.unattended
    with store.write() as work:
        subject = _lock_subject(work, ticket)
        if earlier := find_decision(work, ticket.station, ticket.capture_id):
            return _repeat(work, ticket, earlier)
        # Here and not at ingest, which a burst would have passed before its first lock.
        if at_a_counter and ticket.purpose is Purpose.VERIFY and must_wait(work, ticket.station):
            return [answer(ticket.reply_to, busy(ticket.capture_id, ticket.transaction))]
        limit = timedelta(minutes=store.settings.capture_minutes)
        finding = lateness.expiry(ticket.received_at, work.now, limit) if at_a_counter else None
        if finding is None and subject and not work.can_open(subject):
            finding = referred(Concern.DAMAGED_KEY, alert=True)
        if finding is None:
            finding = _if_unusable(work, ticket, decide(work, subject), run)
            if subject and ink:
                keep_ink(work, subject, ticket.decision_id, ink)
        if not subject and ticket.subject and was_erased(work, ticket.subject):
            ticket = ticket.model_copy(update={"subject": None, "file_sha256": None})
            facts = {}
        visit = visit_with(work, ticket, subject, finding)
        finding = unattended.in_shadow(finding) if ticket.shadow else finding
        record(work, ticket, subject, finding, visit, facts)
        raised = [alerts.raise_for_capture(work, reason, ticket) for reason in finding.alerts]
        raised += suspect(work, ticket, raised) if at_a_counter else []
    _OUTCOMES.labels(finding.outcome, finding.cause or "").inc()
    log.info(
        "decided",
        station=ticket.station,
        transaction=ticket.transaction,
        outcome=finding.outcome,
        reason=finding.cause,
    )
    return [reply(store.wording, ticket, finding), *map(_notice, raised)]


def _lock_subject(work: Work, ticket: Ticket) -> Subject | None:
    subject = work.lock_subject(ticket.subject) if ticket.subject else None
    theirs = subject and lateness.is_theirs(ticket.received_at, subject.created_at)
    return subject if theirs else None


def _repeat(work: Work, ticket: Ticket, earlier: Decision) -> list[Send]:
    log.info("repeated", station=ticket.station)
    wording = work.store.wording
    if earlier.digest != ticket.digest:
        return [refusal(wording, ticket, Reason.ID_REUSED, "this id was used for another capture")]
    return [reply(wording, ticket, earlier), *map(_notice, alerts.raised_by(work, earlier))]


def _notice(alert: Alert) -> Send:
    return announce(AlertNotice.model_validate(alert))


def _if_unusable(work: Work, ticket: Ticket, finding: Finding, run: int | None) -> Finding:
    """Brings help for an unusable scan: at once, or at a counter after a run of them."""
    if not ticket.subject or not ticket.purpose:
        return finding
    if ticket.unattended:
        return unattended.with_nobody_there(finding)
    whose: tuple[str, Purpose] = ticket.subject, ticket.purpose
    if run and recaptures.ends_the_run(finding):
        work.after_commit.append(partial(work.cache.end_recaptures, *whose))
    if not recaptures.is_unusable(finding):
        return finding
    run = recaptures_in_a_row(work, *whose) if run is None else run
    work.after_commit.append(partial(work.cache.keep_recaptures, *whose, run + 1))
    return recaptures.bound(finding, run)
