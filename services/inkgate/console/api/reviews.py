"""Reviews, their corrections, and replacements that wait for a second person."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field

from inkgate.console.api.access import ForReviews
from inkgate.console.api.queries import link_to_next
from inkgate.console.parameters import PAGE_LENGTH, Limit
from inkgate.operations.enrolling import replacements
from inkgate.operations.enrolling.replacements import ReplacementView
from inkgate.operations.reviewing import reviews
from inkgate.operations.reviewing.review_views import ReviewInFull, ReviewView, review_in_full
from inkgate.protocol.fields import Identifier, Note, Submitted
from inkgate.vocabulary import Review

router = APIRouter()


class Approval(Submitted):
    reviewer: Identifier = Field(description="Who decided, by a name that is only theirs.")


class Answer(Approval):
    note: Note | None = None


class Confirmation(Answer):
    add_reference: bool = False
    signature: Identifier | None = Field(
        None, description="The `id` of the one to add, among `signatures`. By default the last."
    )


class Closing(Answer):
    identified: bool = Field(False, description="The customer's identity was checked another way.")


class Correction(Approval):
    answer: Literal[Review.CONFIRMED, Review.REFUSED, Review.IDENTIFIED, Review.CLOSED]
    note: Note


@router.get("/reviews")
def list_reviews(
    caller: ForReviews,
    request: Request,
    response: Response,
    proposed: bool = False,
    cursor: Identifier | None = None,
    limit: Limit = PAGE_LENGTH,
) -> list[ReviewView]:
    """The waiting ones, newest first. With `proposed`, those that wait for a second person."""
    found = reviews.pending_reviews(caller.store, caller.actor, cursor or "", limit, proposed)
    link_to_next(request, response, [each.id for each in found], limit)
    return [ReviewView.of(each) for each in found]


@router.get("/reviews/{review_id}")
def get_review(caller: ForReviews, review_id: Identifier) -> ReviewInFull:
    """The viewing is audited."""
    return review_in_full(caller.store, caller.actor, review_id)


@router.post("/reviews/{review_id}/confirm")
def confirm(caller: ForReviews, review_id: Identifier, body: Confirmation) -> ReviewView:
    """Where a second person must confirm it too, `review` stays `pending`."""
    given = reviews.settle(caller.store, caller.actor, review_id, Review.CONFIRMED, **vars(body))
    return ReviewView.of(given)


@router.post("/reviews/{review_id}/refuse")
def refuse(caller: ForReviews, review_id: Identifier, body: Answer) -> ReviewView:
    given = reviews.settle(caller.store, caller.actor, review_id, Review.REFUSED, **vars(body))
    return ReviewView.of(given)


@router.post("/reviews/{review_id}/close")
def close(caller: ForReviews, review_id: Identifier, body: Closing) -> ReviewView:
    """Ends a review, and judges no signature."""
    answer = Review.IDENTIFIED if body.identified else Review.CLOSED
    said = body.model_dump(exclude={"identified"})
    return ReviewView.of(reviews.settle(caller.store, caller.actor, review_id, answer, **said))


@router.post("/reviews/{review_id}/correct")
def correct(caller: ForReviews, review_id: Identifier, body: Correction) -> ReviewView:
    """Changes another person's answer. Given a rejection's id, `confirmed` overturns it."""
    return ReviewView.of(reviews.correct(caller.store, caller.actor, review_id, **vars(body)))


@router.post("/reviews/{review_id}/withdraw")
def withdraw(caller: ForReviews, review_id: Identifier, body: Answer) -> ReviewView:
    """Ends a confirmation that waits for a second person: one's own, or a colleague's."""
    return ReviewView.of(reviews.withdraw(caller.store, caller.actor, review_id, **vars(body)))


@router.get("/replacements")
def list_replacements(
    caller: ForReviews,
) -> list[ReplacementView]:
    return replacements.waiting_replacements(caller.store, caller.actor)


@router.post("/replacements/{subject:path}")
def approve_replacement(caller: ForReviews, subject: Identifier, body: Approval) -> ReplacementView:
    """The enrolment or import that was asked for then goes through, when it is asked for again."""
    return replacements.approve(caller.store, caller.actor, subject, body.reviewer)


@router.delete("/replacements/{subject:path}", status_code=204)
def decline_replacement(caller: ForReviews, subject: Identifier) -> None:
    replacements.decline(caller.store, caller.actor, subject)
