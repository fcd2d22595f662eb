from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Response

from inkgate.console.desk import DeskOf
from inkgate.console.parameters import PAGE_LENGTH, Filter
from inkgate.console.viewer import Posting, Reading, inline_png, redirect
from inkgate.errors import NotFound
from inkgate.operations import reviews
from inkgate.operations.evidence import kept_capture, on_file
from inkgate.protocol.fields import Identifier
from inkgate.signature import departures_png, ink_png

router = APIRouter()


@router.get("/reviews")
def queue_page(viewer: Reading, before: Filter = "") -> Response:
    pending = reviews.pending_reviews(viewer.store, viewer.actor, before, PAGE_LENGTH)
    return viewer.page("reviews.html", pending=pending, more=len(pending) == PAGE_LENGTH)


@router.get("/captures/{decision_id}")
def capture_page(viewer: Reading, desk: DeskOf, decision_id: Identifier) -> Response:
    capture, ink = kept_capture(viewer.store, viewer.actor, decision_id)
    references, marked, rates = [], None, None
    if capture.subject:
        with suppress(NotFound):
            references = on_file(viewer.store, capture.subject).references
    if ink and references and capture.score is not None:
        marked = inline_png(departures_png([each.ink for each in references], ink))
    if capture.score is not None and capture.matcher is desk.profile.matcher:
        rates = desk.profile.error_rates(capture.score)
    return viewer.page(
        "capture.html",
        capture=capture,
        ink=ink,
        marked=marked,
        references=references,
        rates=rates,
        advice=viewer.store.wording.advice.get(capture.concern or capture.reason or ""),
        may_join=bool(ink and references) and reviews.may_join_references(capture.concern),
    )


@router.get("/captures/{decision_id}/ink")
def capture_ink(viewer: Reading, decision_id: Identifier) -> Response:
    _, ink = kept_capture(viewer.store, viewer.actor, decision_id)
    return Response(ink_png(ink), media_type="image/png") if ink else redirect("/static/no-ink.svg")


@router.post("/captures/{decision_id}/review")
def settle(
    viewer: Posting,
    decision_id: Identifier,
    genuine: Annotated[bool, Form()],
    add_reference: Annotated[bool, Form()] = False,
) -> Response:
    reviews.settle(viewer.store, viewer.actor, decision_id, genuine, add_reference)
    return redirect("/reviews")
