"""A review as programs are given it."""

import base64
from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from inkgate.errors import NotFound
from inkgate.operations.actor import Actor
from inkgate.operations.records.outcomes import OutcomeView, view_of, visible_decision
from inkgate.operations.reviewing.cases import StepView, case_of
from inkgate.signature import Ink, ink_png
from inkgate.store.work import Store
from inkgate.vocabulary import Concern, Origin, Outcome, Reason, Review


class ReviewView(OutcomeView):
    """An outcome whose `reason` is why it was referred."""

    reason: Reason | Concern | None  # type: ignore[assignment]

    @classmethod
    def of(cls, capture: OutcomeView, **more: object) -> Self:
        return cls.model_validate(
            {**vars(capture), "reason": capture.reason or capture.concern, **more}
        )


class SignatureView(OutcomeView):
    png: str | None = Field(description="In base64. Null where no ink is kept.")
    addable: bool = Field(description="Whether a confirmation may make it a reference.")


class ReferenceView(BaseModel):
    id: int
    origin: Origin
    at: datetime
    png: str = Field(description="In base64.")


class ReviewInFull(ReviewView):
    advice: str | None
    signatures: list[SignatureView] = Field(description="The visit's, oldest first.")
    references: list[ReferenceView] = Field(description="As they were then.")
    answers: list[Review] = Field(description="Those that it can be given now.")
    corrections: list[Review] = Field(description="Those that it can be corrected to.")
    history: list[StepView]


def review_in_full(store: Store, actor: Actor, review_id: str) -> ReviewInFull:
    """Returns a review with its pictures. A rejection has one too, as it can be overturned."""
    with store.read() as work:
        capture = view_of(visible_decision(work, actor, review_id))
    if capture.review is None and capture.outcome is not Outcome.REJECTED:
        raise NotFound("This capture was neither referred nor rejected.")
    case = case_of(store, actor, review_id)
    return ReviewInFull.of(
        case.capture,
        advice=store.wording.advice.get(case.capture.concern or ""),
        signatures=[
            SignatureView(
                **vars(each.capture), png=each.ink and _png(each.ink), addable=each.addable
            )
            for each in case.signatures
        ],
        references=[
            ReferenceView(id=each.id, origin=each.origin, at=each.at, png=_png(each.ink))
            for each in case.references
        ],
        answers=case.answers,
        corrections=case.corrections,
        history=case.history,
    )


def _png(ink: Ink) -> str:
    return base64.b64encode(ink_png(ink)).decode()
