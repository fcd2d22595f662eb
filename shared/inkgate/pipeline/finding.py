"""What a worker makes of a capture, before it is recorded."""

from dataclasses import dataclass

from inkgate.vocabulary import Concern, MatcherName, Outcome, Reason


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    reason: Reason | None = None
    concern: Concern | None = None
    detail: str | None = None
    have: int | None = None
    need: int | None = None
    matcher: MatcherName | None = None
    score: float | None = None
    alerts: tuple[Reason | Concern, ...] = ()


def recapture(reason: Reason, have: int | None = None, need: int | None = None) -> Finding:
    return Finding(Outcome.RECAPTURE, reason, have=have, need=need, alerts=(reason,))


def invalid(reason: Reason, detail: str) -> Finding:
    # A cause may quote the sender's bytes, and PostgreSQL stores no NUL in text.
    printable = "".join(each if each.isprintable() else "?" for each in detail)
    return Finding(Outcome.INVALID, reason, detail=printable)


NO_ENROLMENT = invalid(
    Reason.NO_ENROLMENT, "no enrolment is open for this subject at this station, or it has expired"
)
