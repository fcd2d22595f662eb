from typing import Annotated

from fastapi import Form, Response

from inkgate.console.links import local
from inkgate.console.parameters import Text
from inkgate.console.rendering import Flash, redirect
from inkgate.console.repeats import page_router
from inkgate.console.viewer import Posting, Viewing
from inkgate.operations.records import holds
from inkgate.operations.records.bundle import evidence_bundle
from inkgate.protocol.fields import Identifier

router = page_router()

Back = Annotated[str, Form()]


@router.get("/evidence.zip")
def download(
    viewer: Viewing, transaction: Identifier | None = None, capture: Identifier | None = None
) -> Response:
    bundle = evidence_bundle(viewer.store, viewer.actor, transaction, capture=capture)
    headers = {"Content-Disposition": 'attachment; filename="inkgate-evidence.zip"'}
    return Response(bundle.archive, media_type="application/zip", headers=headers)


@router.get("/holds")
def holds_page(viewer: Viewing) -> Response:
    return viewer.page("holds.html", holds=holds.list_holds(viewer.store, viewer.actor))


@router.post("/holds")
def place(
    viewer: Posting,
    back: Back = "/",
    subject: Annotated[Identifier | None, Form()] = None,
    transaction: Annotated[Identifier | None, Form()] = None,
    note: Annotated[str, Form()] = "",
) -> Response:
    holds.place_hold(viewer.store, viewer.actor, subject, transaction, note)
    return redirect(local(back), Flash(text="The evidence is kept until the hold is released."))


@router.post("/holds/release")
def release(viewer: Posting, hold: Text, back: Back = "/") -> Response:
    holds.release_hold(viewer.store, viewer.actor, hold)
    return redirect(local(back), Flash(text="The hold is released."))
