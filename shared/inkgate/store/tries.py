"""A subject's tries, to and from their row. The row is locked, so parallel tries take turns."""

from inkgate.rules.looks import Look
from inkgate.rules.tries import Tries, Visit
from inkgate.store.alerts import resolve_lock_alerts
from inkgate.store.decisions import captures_of_visit
from inkgate.store.tables import Subject
from inkgate.store.work import Work
from inkgate.vocabulary import Reason


def load_tries(work: Work, subject: Subject) -> Tries:
    return Tries(
        subject.failures, subject.locked, subject.tries_total, _waiting_visit(work, subject)
    )


def save_tries(work: Work, subject: Subject, tries: Tries, by: str) -> None:
    if subject.locked and not tries.locked:
        resolve_lock_alerts(work, subject.id, by)
    subject.failures, subject.locked = tries.failures, tries.locked
    subject.tries_total = tries.total
    subject.waiting_visit = tries.waiting.id if tries.waiting else None


def reset_tries(work: Work, subject: Subject, by: str) -> None:
    save_tries(work, subject, load_tries(work, subject).cleared(), by)


def _waiting_visit(work: Work, subject: Subject) -> Visit | None:
    if subject.waiting_visit is None:
        return None
    captures = captures_of_visit(work, subject.id, subject.waiting_visit)
    asked_again = [each for each in captures if each.reason is Reason.SIGN_AGAIN]
    # Another matcher's scores are on another scale.
    looks = tuple(
        Look(each.score, each.risk, doubtful=bool(each.doubtful))
        for each in asked_again
        if each.score is not None and each.matcher is work.store.settings.matcher
    )
    if not looks:
        return None
    return Visit(subject.waiting_visit, asked_again[0].station, asked_again[0].at, looks)
