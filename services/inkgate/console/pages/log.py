from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from inkgate.console.parameters import PAGE_LENGTH, Filter
from inkgate.console.viewer import Reading
from inkgate.operations.outcomes import audit_trail, export_csv, find_outcomes

router = APIRouter()


@router.get("/log")
def log_page(viewer: Reading, transaction: Filter = "") -> Response:
    found = find_outcomes(viewer.store, viewer.actor, PAGE_LENGTH, transaction=transaction or None)
    return viewer.page("log.html", outcomes=found, transaction=transaction)


@router.get("/log.csv")
def download(viewer: Reading) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="inkgate-decisions.csv"'}
    pieces = export_csv(viewer.store, viewer.actor)
    return StreamingResponse(pieces, media_type="text/csv", headers=headers)


@router.get("/audit")
def audit_page(viewer: Reading, before: Annotated[int, Query(ge=0, lt=2**63)] = 0) -> Response:
    viewer.actor.require_administrator("read the whole audit trail")
    entries = audit_trail(viewer.store, before=before, limit=PAGE_LENGTH)
    return viewer.page("audit.html", entries=entries, more=len(entries) == PAGE_LENGTH)
