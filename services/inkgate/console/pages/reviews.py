from fastapi import Response

from inkgate.console.listing import FETCHED, Page
from inkgate.console.parameters import Filter, Text
from inkgate.console.rendering import Flash, redirect
from inkgate.console.repeats import page_router
from inkgate.console.viewer import Posting, Viewing
from inkgate.operations.enrolling import replacements
from inkgate.operations.reviewing import presence
from inkgate.operations.reviewing.reviews import pending_reviews

router = page_router()


@router.get("/reviews")
def queue_page(viewer: Viewing, before: Filter = "") -> Response:
    store, actor = viewer.store, viewer.actor
    return viewer.page(
        "reviews.html",
        page=Page(pending_reviews(store, actor, before, FETCHED)),
        before=before,
        proposed=pending_reviews(store, actor, proposed=True),
        replacements=replacements.waiting_replacements(store, actor),
        colleagues=presence.colleagues(store, actor),
    )


@router.get("/reviews/next")
def next_review(viewer: Viewing, after: Filter = "") -> Response:
    if found := presence.next_review(viewer.store, viewer.actor, after):
        return redirect(f"/captures/{found}")
    return redirect("/reviews", Flash(text="No other review is free."))


@router.post("/replacements/approve")
def approve(viewer: Posting, subject: Text) -> Response:
    replacements.approve(viewer.store, viewer.actor, subject)
    return redirect("/subject", id=subject)


@router.post("/replacements/decline")
def decline(viewer: Posting, subject: Text) -> Response:
    replacements.decline(viewer.store, viewer.actor, subject)
    return redirect("/subject", Flash(text="The replacement was declined."), id=subject)
