"""The visit, which is the unit of decision: one subject, one station, one transaction or none."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from inkgate.rules.four_eyes import Person, Proposal
from inkgate.rules.looks import Look
from inkgate.vocabulary import DEFAULT_REFERENCES, Concern, Outcome, Review, Risk, VisitResult

VISIT_TIME = timedelta(minutes=5)

# These two answers judge a signature. The others end a review, and accept nothing.
JUDGEMENTS = {Review.CONFIRMED: Outcome.ACCEPTED, Review.REFUSED: Outcome.REJECTED}
# While one of these holds, every further capture is referred too.
_RECURRING = (Concern.LOCKED, Concern.TOO_MANY_RECAPTURES, Concern.UNKNOWN_SUBJECT, Concern.REPLAY)


@dataclass(frozen=True)
class Scored:
    """One of a visit's signatures, with what was found when it was compared."""

    id: str
    look: Look
    judged: bool  # its score counted towards the visit's mean
    unlike: bool  # alone, it would be rejected
    qualifies: bool = False  # it is clear enough to be learned on nobody's word


@dataclass(frozen=True)
class Visit:
    id: str  # that of its first capture
    subject: str | None
    station: str
    transaction: str | None
    began_at: datetime
    references: int  # how many the subject had then, by weight

    # Its latest capture, which carries the result and any review.
    decision_id: str
    at: datetime
    risk: Risk = Risk.LOW  # the highest of its captures'
    unattended: bool = False  # nobody could sign again, so it has one capture and is no try
    shadow: bool = False  # it is unattended too, and nothing follows from it
    signatures: tuple[Scored, ...] = ()
    result: VisitResult = VisitResult.OPEN
    concern: Concern | None = None
    # What gave the result. A referral that no score could have prevented has none.
    mean: float | None = None
    accept_from: float | None = None
    reject_below: float | None = None
    try_number: int | None = None  # the subject's tries so far, to tell whether any came since

    review: Review | None = None
    reviewer: Person | None = None
    reviewed_at: datetime | None = None
    proposal: Proposal | None = None  # a confirmation that waits for a second person

    # What people have said of it. The ids are its signatures'.
    disputed: bool = False
    vouched: frozenset[str] = frozenset()
    added: str | None = None  # to the references, if it is confirmed
    removed: frozenset[str] = frozenset()  # from the references, by an operator

    @property
    def looks(self) -> tuple[Scored, ...]:
        """The signatures that were judged together."""
        return tuple(each for each in self.signatures if each.judged)

    @property
    def final_result(self) -> VisitResult:
        """The result, as any review has left it."""
        return VisitResult(JUDGEMENTS[self.review]) if self.review in JUDGEMENTS else self.result

    def judged_with(self, signature_id: str) -> tuple[Scored, ...]:
        """Returns all the looks if this is one of them. A signature that joined stands alone."""
        named = tuple(each for each in self.signatures if each.id == signature_id)
        return self.looks if any(each.judged for each in named) else named

    def takes(self, arrival: "Visit") -> bool:
        """Whether a capture is for the same subject, station and transaction."""
        if self.unattended or arrival.unattended:
            return False
        theirs = arrival.subject, arrival.station, arrival.transaction
        return theirs == (self.subject, self.station, self.transaction)

    def with_capture(self, arrival: "Visit") -> "Visit":
        risk = Risk.highest(self.risk, arrival.risk)
        return replace(self, decision_id=arrival.decision_id, at=arrival.at, risk=risk)


_LONG_AGO = datetime.min.replace(tzinfo=UTC)
# For playing a visit with no record, as `compare` and the lab do.
UNRECORDED = Visit("-", None, "", None, _LONG_AGO, DEFAULT_REFERENCES, "-", _LONG_AGO)


def is_unlike(score: float | None, reject_below: float | None) -> bool:
    """Whether a signature would be rejected alone."""
    return score is not None and reject_below is not None and score < reject_below


def under_way(visits: Iterable[Visit], arrival: Visit) -> Visit | None:
    """Returns the visit whose `sign_again` a capture answers, if there is one."""
    for visit in visits:
        in_time = arrival.at - visit.began_at < VISIT_TIME
        if visit.result is VisitResult.OPEN and visit.takes(arrival) and in_time:
            return visit
    return None


def refer(current: Iterable[Visit], arrival: Visit, concern: Concern, tries: int | None) -> Visit:
    """Returns the visit of a capture that is referred whatever its score.

    It ends the visit that is under way, or joins a review that waits for the same kind of reason.
    """
    own = [each for each in current if each.takes(arrival)]
    recurring = (
        each
        for each in own
        if each.review is Review.PENDING and concern in _RECURRING and each.concern in _RECURRING
    )
    visit = under_way(own, arrival) or next(recurring, None)
    return replace(
        visit.with_capture(arrival) if visit else arrival,
        signatures=(*(visit.signatures if visit else ()), *arrival.signatures),
        result=VisitResult.REFERRED,
        concern=concern,
        mean=None,
        accept_from=None,
        reject_below=None,
        try_number=None if arrival.unattended else tries,
        review=None if arrival.shadow else Review.PENDING,
        proposal=None,
        added=None,
    )


def final_outcome(outcome: Outcome, review: Review | None) -> Outcome:
    return JUDGEMENTS.get(review, outcome) if review else outcome
