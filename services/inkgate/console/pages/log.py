from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from inkgate.console.parameters import PAGE_LENGTH, Filter
from inkgate.console.visit import Reading
from inkgate.operations.outcomes import audit_trail, export_csv, find_outcomes

router = APIRouter()


@router.get("/log")
def log_page(visit: Reading, transaction: Filter = "") -> Response:
    found = find_outcomes(visit.store, visit.actor, PAGE_LENGTH, transaction=transaction or None)
    return visit.page("log.html", outcomes=found, transaction=transaction)


@router.get("/log.csv")
def download(visit: Reading) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="inkgate-decisions.csv"'}
    pieces = export_csv(visit.store, visit.actor)
    return StreamingResponse(pieces, media_type="text/csv", headers=headers)


@router.get("/audit")
def audit_page(visit: Reading, before: Annotated[int, Query(ge=0, lt=2**63)] = 0) -> Response:
    visit.actor.require_administrator("read the whole audit trail")
    entries = audit_trail(visit.store, before=before, limit=PAGE_LENGTH)
    return visit.page("audit.html", entries=entries, more=len(entries) == PAGE_LENGTH)
