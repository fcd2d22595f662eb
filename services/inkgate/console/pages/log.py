from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import Field

from inkgate.console.listing import FETCHED, Box, Filters, Page
from inkgate.console.viewer import Viewing
from inkgate.operations.records.audit import audit_trail
from inkgate.operations.records.audit_actions import ACTIONS
from inkgate.operations.records.outcomes import export_csv, find_outcomes
from inkgate.operations.spelling import sought
from inkgate.store.work import Store
from inkgate.vocabulary import Outcome

router = APIRouter()


class LogFilters(Filters):
    transaction: Box = ""
    outcome: Outcome | Literal[""] = ""
    before: Box = ""

    def wanted(self, store: Store) -> dict[str, Any]:
        wanted = super().wanted(store)
        wanted["reviewer"] = wanted.pop("person")
        transaction = sought(store, "transaction", self.transaction)
        return wanted | {"transaction": transaction or None, "outcome": self.outcome or None}


class AuditFilters(Filters):
    action: Box = ""
    before: Annotated[int, Field(ge=0, lt=2**63)] = 0


@router.get("/log")
def log_page(viewer: Viewing, filters: Annotated[LogFilters, Query()]) -> Response:
    wanted = filters.wanted(viewer.store)
    found = find_outcomes(viewer.store, viewer.actor, FETCHED, filters.before, **wanted)
    outcomes = [each for each in Outcome if each is not Outcome.BUSY]
    return viewer.page("log.html", page=Page(found), filters=filters, outcomes=outcomes)


@router.get("/log.csv")
def download(viewer: Viewing, filters: Annotated[LogFilters, Query()]) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="inkgate-decisions.csv"'}
    pieces = export_csv(viewer.store, viewer.actor, **filters.wanted(viewer.store))
    return StreamingResponse(pieces, media_type="text/csv", headers=headers)


@router.get("/audit")
def audit_page(viewer: Viewing, filters: Annotated[AuditFilters, Query()]) -> Response:
    viewer.actor.require_administrator("read the whole audit trail")
    wanted = filters.wanted(viewer.store) | {"action": filters.action, "before": filters.before}
    entries = audit_trail(viewer.store, viewer.actor, FETCHED, **wanted)
    return viewer.page("audit.html", page=Page(entries), filters=filters, actions=sorted(ACTIONS))
