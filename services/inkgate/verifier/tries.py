"""Counting tries towards a lock. The subject's row is locked, so parallel tries take turns."""

from dataclasses import replace
from datetime import timedelta

from inkgate.pipeline.finding import Finding
from inkgate.protocol.messages import Ticket
from inkgate.store.subjects import reset_tries
from inkgate.store.tables import Decision, Subject
from inkgate.store.work import Work
from inkgate.vocabulary import Concern, Outcome, Reason

_SECOND_LOOK_TIME = timedelta(minutes=5)


def take_first_look(work: Work, subject: Subject, ticket: Ticket) -> Decision | None:
    """The borderline capture whose `sign_again` this one answers. Any probe uses it up."""
    if subject.first_look is None:
        return None
    first = work.sql.get_one(Decision, subject.first_look)
    subject.first_look = None
    in_time = work.now - first.at < _SECOND_LOOK_TIME
    comparable = first.matcher is work.store.settings.matcher
    return first if first.station == ticket.station and in_time and comparable else None


def count_try(
    work: Work, subject: Subject, ticket: Ticket, finding: Finding, second_look: bool
) -> Finding:
    """A pair counts at its first capture, so that walking away from `sign_again` gains nothing."""
    if finding.outcome is Outcome.ACCEPTED:
        reset_tries(work, subject, "second look")
        return finding
    if second_look or subject.locked:
        return finding
    if finding.reason is Reason.SIGN_AGAIN:
        subject.first_look = ticket.decision_id
    subject.failures += 1
    subject.locked = subject.failures >= work.store.settings.lock_after
    if subject.locked:
        return replace(finding, alerts=(*finding.alerts, Concern.LOCKED))
    return finding
