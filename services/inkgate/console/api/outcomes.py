"""The decision log."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from inkgate.console.api.access import ForOutcomes
from inkgate.console.api.queries import Moment, link_to_next
from inkgate.console.context import ContextOf
from inkgate.console.parameters import PAGE_LENGTH
from inkgate.operations.records import outcomes
from inkgate.operations.records.outcomes import OutcomeView
from inkgate.operations.reports.coverage import Coverage
from inkgate.operations.reports.report import Report, make_report
from inkgate.protocol.fields import Identifier, Name
from inkgate.vocabulary import Outcome

router = APIRouter()


class OutcomeFilters(BaseModel):
    transaction: Identifier | None = None
    subject: Identifier | None = None
    station: Name | None = None
    capture_id: Name | None = None
    outcome: Outcome | None = Field(None, description="The final one.")
    since: Moment | None = None
    until: Moment | None = Field(None, description="The first moment that is left out.")


class OutcomePage(OutcomeFilters):
    cursor: Identifier | None = Field(None, description="The last `id` of the page before.")
    limit: int = Field(PAGE_LENGTH, ge=1, le=1000)


@router.get("/outcomes")
def find_outcomes(
    caller: ForOutcomes, request: Request, response: Response, page: Annotated[OutcomePage, Query()]
) -> list[OutcomeView]:
    """The newest first. Act on `final_outcome`, and check that `subject` and `risk` are yours."""
    found = outcomes.find_outcomes(caller.store, caller.actor, **vars(page))
    link_to_next(request, response, [each.id for each in found], page.limit)
    return found


@router.get(
    "/outcomes.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}}
)
def export_outcomes(
    caller: ForOutcomes, filters: Annotated[OutcomeFilters, Query()]
) -> StreamingResponse:
    pieces = outcomes.export_csv(caller.store, caller.actor, **vars(filters))
    return StreamingResponse(pieces, media_type="text/csv")


class Period(BaseModel):
    since: Moment | None = None
    until: Moment | None = Field(None, description="The first moment that is left out.")
    site: Identifier | None = None
    station: Name | None = None


@router.get("/report")
def report(caller: ForOutcomes, context: ContextOf, period: Annotated[Period, Query()]) -> Report:
    """How visits ended, what reviewers answered, and what other thresholds would cost."""
    return make_report(caller.store, Coverage(caller.actor, **vars(period)), context.profile)
