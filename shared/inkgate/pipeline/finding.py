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
    fingerprint: bytes | None = None
    alerts: tuple[Reason | Concern, ...] = ()


def recapture(reason: Reason, have: int | None = None, need: int | None = None) -> Finding:
    return Finding(Outcome.RECAPTURE, reason, have=have, need=need, alerts=(reason,))


def invalid(reason: Reason, detail: str) -> Finding:
    return Finding(Outcome.INVALID, reason, detail=detail)


NO_ENROLMENT = invalid(
    Reason.NO_ENROLMENT, "no enrolment is open for this subject at this station, or it has expired"
)
