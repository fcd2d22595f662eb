"""A person's decision on a referred or rejected visit. It speaks only for that visit."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from enum import StrEnum

from inkgate.errors import Refusal
from inkgate.rules import four_eyes, learning
from inkgate.rules.four_eyes import Person, Proposal
from inkgate.rules.tries import Tries
from inkgate.rules.visits import JUDGEMENTS, Visit
from inkgate.vocabulary import Review, Risk, VisitResult

_OTHER_ANSWERS = (Review.IDENTIFIED, Review.CLOSED)
ANSWERS = (*JUDGEMENTS, *_OTHER_ANSWERS)
# These say that the customer was there, so they lift the lock.
_IDENTIFYING = (Review.CONFIRMED, Review.IDENTIFIED)
_OVER = {
    Review.LAPSED: "This review has lapsed: its time is up, or the references were replaced.",
    Review.JOINED: "A later capture has joined this review. Open it again from Reviews.",
}


class Effect(StrEnum):
    """What an answer did."""

    PROPOSED = "proposed"  # nothing yet: it waits for a second person
    DECLINED = "declined"  # it ended someone else's proposal, and changed nothing else
    WITHDRAWN = "withdrawn"  # it ended their own
    SETTLED = "settled"
    CORRECTED = "corrected"


@dataclass(frozen=True)
class Answer:
    review: Review
    by: Person
    at: datetime
    note: str | None = None
    signature: str | None = None  # the one that they looked at, if not the visit's latest
    add: bool = False  # that one is to become a reference


@dataclass(frozen=True)
class Answered:
    effect: Effect
    visit: Visit
    tries: Tries


@dataclass(frozen=True)
class Reviewing:
    """A visit as it stands now, with all else that an answer depends on."""

    visit: Visit
    tries: Tries
    comparable: bool  # there is a signature to look at, and references to hold it against
    four_eyes: bool = False

    @property
    def answers(self) -> tuple[Review, ...]:
        """The answers that its review can be given now."""
        return self._possible if self.visit.review is Review.PENDING else ()

    @property
    def corrections(self) -> tuple[Review, ...]:
        """The answers that it can be corrected to. A rejection can only be overturned."""
        if self.visit.review in ANSWERS:
            return tuple(each for each in self._possible if each is not self.visit.review)
        return (Review.CONFIRMED,) if self._stands_as and self.comparable else ()

    def settle(self, answer: Answer) -> Answered:
        """Answers a waiting review, or seconds or declines a proposed correction."""
        visit = self.visit
        if visit.proposal and answer.review is self._stands_as:
            return self.drop_proposal(answer.by)
        if visit.proposal and self._stands_as and answer.review is Review.CONFIRMED:
            return self._take(answer, Effect.CORRECTED)
        if visit.review is not Review.PENDING:
            raise over(visit.review)
        return self._take(answer, Effect.SETTLED)

    def correct(self, answer: Answer, failures_before: int, lock_after: int) -> Answered:
        """Changes an answer. Taking back one that lifted a lock brings that lock back."""
        visit = self.visit
        if self._stands_as is None:
            raise nothing_to_correct(visit.review)
        if answer.review is self._stands_as:
            if visit.proposal:
                return self.drop_proposal(answer.by)
            raise Refusal(f"This capture is {visit.review or 'rejected'} already.", "no_change")
        # Once a colleague has proposed the correction, the first reviewer may be the second.
        if visit.reviewer and not visit.proposal and visit.reviewer.may_be(answer.by):
            raise Refusal("Someone other than its reviewer must correct a review.", "same_person")
        if not answer.note:
            raise Refusal("A correction needs a note that says why.", "note_needed")
        done = self._take(answer, Effect.CORRECTED)
        taken_back = visit.review in _IDENTIFYING and answer.review not in _IDENTIFYING
        if taken_back and self.tries.total == visit.try_number:
            locked = failures_before >= lock_after
            return replace(done, tries=Tries(failures_before, locked, self.tries.total))
        return done

    def drop_proposal(self, person: Person) -> Answered:
        """Ends a proposed confirmation: its proposer withdraws it, or anyone else declines it."""
        if self.visit.proposal is None:
            raise Refusal("Nothing here waits for a second person.", "nothing_proposed")
        effect = Effect.WITHDRAWN if self.visit.proposal.by.may_be(person) else Effect.DECLINED
        return Answered(effect, replace(self.visit, proposal=None, added=None), self.tries)

    @property
    def _possible(self) -> tuple[Review, ...]:
        return ANSWERS if self.comparable else _OTHER_ANSWERS

    @property
    def _stands_as(self) -> Review | None:
        """The answer that a correction would change. A rejection counts as a refusal."""
        rejected = self.visit.result is VisitResult.REJECTED and not self.visit.shadow
        if rejected and self.visit.review is None:
            return Review.REFUSED
        return self.visit.review if self.visit.review in ANSWERS else None

    def _take(self, answer: Answer, effect: Effect) -> Answered:
        visit, tries = self.visit, self.tries
        if answer.review not in self._possible:
            raise Refusal(
                "There is no signature here to compare with references. Close the review, or "
                "record that identity was checked another way.",
                "nothing_to_judge",
            )
        confirms = answer.review is Review.CONFIRMED
        visit = replace(visit, added=self._addition(answer) if confirms else None)
        if confirms and self.four_eyes and visit.risk is Risk.HIGH:
            if visit.proposal is None:
                proposed = replace(visit, proposal=Proposal(answer.by, answer.at))
                return Answered(Effect.PROPOSED, proposed, tries)
            four_eyes.approve(visit.proposal, answer.by)
        # A try made since may be anyone's, so it stands.
        if answer.review in _IDENTIFYING and tries.total == visit.try_number:
            tries = tries.cleared()
        visit = replace(
            visit, review=answer.review, reviewer=answer.by, reviewed_at=answer.at, proposal=None
        )
        return Answered(effect, visit, tries)

    def _addition(self, answer: Answer) -> str | None:
        """Returns the signature that a confirmation adds. A second person keeps the first's."""
        visit = self.visit
        named = answer.signature or visit.decision_id
        if named not in decided_signatures(visit):
            raise Refusal(
                "This review decides on the latest capture and any that were judged with it. "
                "The signature that was chosen is not one of those.",
                "other_signature",
            )
        if not answer.add:
            return visit.added if visit.proposal else None
        learning.check_may_teach(visit)
        if named not in addable_signatures(visit):
            raise Refusal(
                "This signature cannot become a reference: it is a copy, partly hidden, or too "
                "unlike the others. Name another, or confirm without adding it.",
                "nothing_to_learn",
            )
        return named


def decided_signatures(visit: Visit) -> set[str]:
    """Returns the ids of the signatures that a confirmation accepts."""
    return {visit.decision_id, *(each.id for each in visit.judged_with(visit.decision_id))}


def addable_signatures(visit: Visit) -> set[str]:
    """Returns the ids of the signatures that a confirmation may add to the references."""
    fit = filter(learning.is_fit, visit.judged_with(visit.decision_id))
    return {each.id for each in fit} if learning.may_teach(visit) else set()


def as_it_stands(
    visit: Visit, enrolled_at: datetime | None, now: datetime, life: timedelta
) -> Visit:
    """Returns the visit without a review or a proposal that has lapsed."""
    replaced = enrolled_at is not None and enrolled_at > visit.at
    if visit.review is Review.PENDING and (replaced or now - visit.at > life):
        return replace(visit, review=Review.LAPSED, proposal=None)
    return replace(visit, proposal=four_eyes.unless_lapsed(visit.proposal, now, life))


def over(review: Review | None) -> Refusal:
    """Returns the refusal to answer a capture whose review is not waiting."""
    if review is None:
        return Refusal("This capture is not waiting for a review.", "no_review")
    return Refusal(_OVER.get(review, f"This review is over already: {review}."), "review_over")


def nothing_to_correct(review: Review | None) -> Refusal:
    if review is None:
        return Refusal("Only a review or a rejection can be corrected.", "nothing_to_correct")
    return Refusal(f"Nobody has answered this review: it is {review}.", "nothing_to_correct")
