"""A person's decision on a referred probe. It speaks only for that probe's own visit."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from inkgate.errors import Refusal
from inkgate.rules.four_eyes import same_person
from inkgate.rules.tries import Tries
from inkgate.vocabulary import Concern, Outcome, Review

# These two judge a signature. The other answers end a review, and accept nothing.
JUDGEMENTS = {Review.CONFIRMED: Outcome.ACCEPTED, Review.REFUSED: Outcome.REJECTED}
_OTHER_ANSWERS = (Review.IDENTIFIED, Review.CLOSED)
ANSWERS = (*JUDGEMENTS, *_OTHER_ANSWERS)
_VOUCHING = (Review.CONFIRMED, Review.IDENTIFIED)
# While one of these holds, every further capture is referred too.
_RECURRING = (Concern.LOCKED, Concern.TOO_MANY_RECAPTURES, Concern.UNKNOWN_SUBJECT, Concern.REPLAY)
_OVER = {
    Review.LAPSED: "This review has lapsed: its time is up, or the references were replaced.",
    Review.JOINED: "A later capture has joined this review. Open it again from Reviews.",
}


class Step(StrEnum):
    """What an answer did."""

    PROPOSED = "proposed"  # nothing yet: it waits for a second person
    SETTLED = "settled"
    CORRECTED = "corrected"


@dataclass(frozen=True)
class Referral:
    review: Review
    at: datetime
    comparable: bool  # there is a signature to look at, and references to hold it against
    tries_total: int | None  # the subject's, just after this capture


def joins(concern: Concern | None, waiting: Concern | None) -> bool:
    """Whether a referral carries on the review that waits for its subject at its station."""
    return concern in _RECURRING and waiting in _RECURRING


def state(
    referral: Referral, enrolled_at: datetime | None, now: datetime, life: timedelta
) -> Review:
    outdated = now - referral.at > life or (enrolled_at is not None and enrolled_at > referral.at)
    return Review.LAPSED if referral.review is Review.PENDING and outdated else referral.review


def answers(referral: Referral) -> tuple[Review, ...]:
    return ANSWERS if referral.comparable else _OTHER_ANSWERS


def settle(referral: Referral, answer: Review, tries: Tries) -> Tries:
    """The subject's tries after this answer. A try made since may be anyone's, so it stands."""
    if referral.review is not Review.PENDING:
        raise Refusal(
            _OVER.get(referral.review, f"This review is over already: {referral.review}."),
            "review_over",
        )
    return _answered(referral, answer, tries)


def check_corrector(person: str, note: str | None, reviewed_by: str | None) -> None:
    if reviewed_by and same_person(person, reviewed_by):
        raise Refusal("Someone other than its reviewer must correct a review.", "same_person")
    if not note:
        raise Refusal("A correction needs a note that says why.", "note_needed")


def correct(
    referral: Referral, answer: Review, tries: Tries, failures_before: int, lock_after: int
) -> Tries:
    """Taking back an answer that vouched for the signer brings back the lock that it lifted."""
    if referral.review not in ANSWERS:
        raise Refusal(
            f"Nobody has answered this review: it is {referral.review}.", "nothing_to_correct"
        )
    tries = _answered(referral, answer, tries)
    taken_back = referral.review in _VOUCHING and answer not in _VOUCHING
    if taken_back and tries.total == referral.tries_total:
        return replace(tries, failures=failures_before, locked=failures_before >= lock_after)
    return tries


def _answered(referral: Referral, answer: Review, tries: Tries) -> Tries:
    if answer not in answers(referral):
        raise Refusal(
            "There is no signature here to compare with references. Close the review, or record "
            "that identity was checked another way.",
            "nothing_to_judge",
        )
    vouched = answer in _VOUCHING
    return tries.cleared() if vouched and tries.total == referral.tries_total else tries


def final_outcome(outcome: Outcome, review: Review | None) -> Outcome:
    return JUDGEMENTS.get(review, outcome) if review else outcome
