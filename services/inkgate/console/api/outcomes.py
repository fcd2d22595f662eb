"""The decision log."""

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from pydantic import AwareDatetime

from inkgate.console.api.access import ForOutcomes
from inkgate.console.context import ContextOf
from inkgate.console.parameters import PAGE_LENGTH, Limit
from inkgate.operations import outcomes
from inkgate.operations.outcomes import OutcomeView
from inkgate.protocol.fields import Identifier, Name

router = APIRouter()


@router.get("/outcomes")
def find_outcomes(
    token: ForOutcomes,
    context: ContextOf,
    transaction: Identifier | None = None,
    subject: Identifier | None = None,
    station: Name | None = None,
    capture_id: Name | None = None,
    limit: Limit = PAGE_LENGTH,
) -> list[OutcomeView]:
    """The newest first. Act on `final_outcome`, and check that `subject` and `risk` are yours."""
    wanted = {"transaction": transaction, "subject": subject, "capture_id": capture_id}
    return outcomes.find_outcomes(context.store, token.actor, limit, station=station, **wanted)


@router.get("/outcomes.csv", response_class=StreamingResponse)
def export_outcomes(
    token: ForOutcomes,
    context: ContextOf,
    since: AwareDatetime | None = None,
    until: AwareDatetime | None = None,
) -> StreamingResponse:
    pieces = outcomes.export_csv(context.store, token.actor, since=since, until=until)
    return StreamingResponse(pieces, media_type="text/csv")
