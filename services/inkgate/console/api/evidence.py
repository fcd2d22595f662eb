"""What a dispute needs: the evidence, and holds that keep it."""

import json
from typing import Annotated

from fastapi import APIRouter, Query, Response

from inkgate.console.api.access import ForEvidence
from inkgate.operations.records import holds
from inkgate.operations.records.bundle import evidence_bundle
from inkgate.operations.records.holds import HoldView
from inkgate.protocol.fields import Identifier, Note, Submitted

router = APIRouter()

Sha256 = Annotated[str | None, Query(pattern="^[0-9a-fA-F]{64}$", description="Of your own copy.")]


class NewHold(Submitted):
    """Names a subject or a transaction."""

    subject: Identifier | None = None
    transaction: Identifier | None = None
    note: Note | None = None


@router.get(
    "/evidence", response_class=Response, responses={200: {"content": {"application/zip": {}}}}
)
def export_evidence(
    caller: ForEvidence,
    transaction: Identifier | None = None,
    capture: Identifier | None = None,
    sha256: Sha256 = None,
) -> Response:
    """Of a `transaction`, or of the visit of the outcome whose `id` is `capture`.

    With a scan's `sha256`, the header `Inkgate-Scan-Judged` is true, false or null.
    """
    bundle = evidence_bundle(caller.store, caller.actor, transaction, sha256, capture)
    headers = {"Content-Disposition": 'attachment; filename="inkgate-evidence.zip"'}
    if scan := bundle.dossier.scan:
        headers["Inkgate-Scan-Judged"] = json.dumps(scan.judged)
    return Response(bundle.archive, media_type="application/zip", headers=headers)


@router.get("/holds")
def list_holds(caller: ForEvidence, subject: Identifier | None = None) -> list[HoldView]:
    return holds.list_holds(caller.store, caller.actor, subject)


@router.post("/holds", status_code=201)
def place_hold(caller: ForEvidence, new: NewHold) -> HoldView:
    return holds.place_hold(caller.store, caller.actor, **vars(new))


@router.delete("/holds/{hold_id}", status_code=204)
def release_hold(caller: ForEvidence, hold_id: Identifier) -> None:
    holds.release_hold(caller.store, caller.actor, hold_id)
