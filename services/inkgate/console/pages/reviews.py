from typing import Annotated

from fastapi import APIRouter, Form, Response

from inkgate.console.parameters import PAGE_LENGTH, Filter
from inkgate.console.viewer import Posting, Reading, inline_png, redirect
from inkgate.operations import reviews
from inkgate.operations.evidence import case_of, kept_capture
from inkgate.protocol.fields import Identifier
from inkgate.rules.references import may_become_one
from inkgate.signature import departures_png, ink_png
from inkgate.vocabulary import Review

router = APIRouter()


@router.get("/reviews")
def queue_page(viewer: Reading, before: Filter = "") -> Response:
    pending = reviews.pending_reviews(viewer.store, viewer.actor, before, PAGE_LENGTH)
    return viewer.page("reviews.html", pending=pending, more=len(pending) == PAGE_LENGTH)


@router.get("/captures/{decision_id}")
def capture_page(viewer: Reading, decision_id: Identifier) -> Response:
    case = case_of(viewer.store, viewer.actor, decision_id)
    capture, marked = case.capture, None
    if case.ink and case.references and capture.score is not None:
        marked = inline_png(departures_png([each.ink for each in case.references], case.ink))
    return viewer.page(
        "capture.html",
        **vars(case),
        marked=marked,
        advice=viewer.store.wording.advice.get(capture.concern or capture.reason or ""),
        may_join=may_become_one(capture.concern),
    )


@router.get("/captures/{decision_id}/ink")
def capture_ink(viewer: Reading, decision_id: Identifier) -> Response:
    _, ink = kept_capture(viewer.store, viewer.actor, decision_id)
    return Response(ink_png(ink), media_type="image/png") if ink else redirect("/static/no-ink.svg")


@router.post("/captures/{decision_id}/review")
def settle(
    viewer: Posting,
    decision_id: Identifier,
    genuine: Annotated[bool | None, Form()] = None,
    identified: Annotated[bool, Form()] = False,
    add_reference: Annotated[bool, Form()] = False,
) -> Response:
    if genuine is None:
        answer = Review.IDENTIFIED if identified else Review.CLOSED
    else:
        answer = Review.CONFIRMED if genuine else Review.REFUSED
    reviews.settle(viewer.store, viewer.actor, decision_id, answer, add_reference)
    return redirect("/reviews")
