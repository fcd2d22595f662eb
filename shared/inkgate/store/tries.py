"""A subject's tries, to and from their row. The row is locked, so parallel tries take turns."""

from inkgate.rules.looks import Look
from inkgate.rules.tries import Tries, Visit
from inkgate.store.alerts import resolve_lock_alerts
from inkgate.store.tables import Decision, Subject
from inkgate.store.work import Work


def load_tries(work: Work, subject: Subject) -> Tries:
    return Tries(subject.failures, subject.locked, 0, _waiting_visit(work, subject))


def save_tries(work: Work, subject: Subject, tries: Tries, by: str) -> None:
    if subject.locked and not tries.locked:
        resolve_lock_alerts(work, subject.id, by)
    subject.failures, subject.locked = tries.failures, tries.locked
    subject.first_look = tries.waiting.id if tries.waiting else None


def reset_tries(work: Work, subject: Subject, by: str) -> None:
    save_tries(work, subject, load_tries(work, subject).cleared(), by)


def _waiting_visit(work: Work, subject: Subject) -> Visit | None:
    first = work.sql.get(Decision, subject.first_look) if subject.first_look else None
    if first is None or first.score is None or first.matcher is not work.store.settings.matcher:
        return None
    return Visit(first.id, first.station, first.at, (Look(first.score, first.risk),))
