"""The HTTP API for host systems, and for stations that cannot speak AMQP."""

import uuid
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import AwareDatetime, BaseModel

from inkgate.console.context import ContextOf
from inkgate.console.parameters import PAGE_LENGTH, Filter, Limit, RowId
from inkgate.errors import Forbidden, NotFound
from inkgate.operations import alerts, enrolments, outcomes, subjects
from inkgate.operations.enrolments import EnrolmentView
from inkgate.operations.outcomes import OutcomeView
from inkgate.operations.subjects import SubjectView
from inkgate.operations.tokens import TokenView, token_for
from inkgate.protocol.fields import Identifier, Name, parse_field
from inkgate.protocol.messages import AlertNotice, Reply
from inkgate.protocol.topology import busy
from inkgate.station import Station
from inkgate.vocabulary import DEFAULT_REFERENCES, Purpose, Risk, Scope


class Failure(BaseModel):
    detail: str
    reason: str | None


class NewEnrolment(BaseModel, extra="forbid"):
    subject: Identifier
    station: Name
    samples: int = DEFAULT_REFERENCES
    replace: bool = False


class Erasure(BaseModel):
    pseudonym: str


router = APIRouter(prefix="/api/v1", responses={"4XX": {"model": Failure}, 503: {"model": Failure}})
Bearer = Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]


def _needs(scope: Scope) -> Any:
    def check(bearer: Bearer, context: ContextOf) -> TokenView:
        token = token_for(context.store, bearer.credentials)
        if token is None:
            raise HTTPException(401, "Unknown or revoked token.", {"WWW-Authenticate": "Bearer"})
        if scope not in token.scopes:
            raise Forbidden(f"This token lacks the scope {scope}.")
        return token

    return Depends(check)


ForAlerts = Annotated[TokenView, _needs(Scope.ALERTS)]
ForSubjects = Annotated[TokenView, _needs(Scope.SUBJECTS)]
ForUnlock = Annotated[TokenView, _needs(Scope.UNLOCK)]
ForErase = Annotated[TokenView, _needs(Scope.ERASE)]
ForEnrolments = Annotated[TokenView, _needs(Scope.ENROLMENTS)]
ForOutcomes = Annotated[TokenView, _needs(Scope.OUTCOMES)]
ForCaptures = Annotated[TokenView, _needs(Scope.CAPTURES)]


@router.get("/alerts")
def list_alerts(
    token: ForAlerts,
    context: ContextOf,
    include_resolved: bool = False,
    since: AwareDatetime | None = None,
    limit: Limit = 200,
) -> list[AlertNotice]:
    """The most recently changed first."""
    return alerts.list_alerts(context.store, token.actor, include_resolved, since, limit)


@router.post("/alerts/{alert_id}/acknowledge")
def acknowledge_alert(token: ForAlerts, context: ContextOf, alert_id: RowId) -> AlertNotice:
    return alerts.acknowledge(context.store, token.actor, alert_id)


@router.post("/alerts/{alert_id}/resolve")
def resolve_alert(token: ForAlerts, context: ContextOf, alert_id: RowId) -> AlertNotice:
    return alerts.resolve(context.store, token.actor, alert_id)


@router.get("/subjects")
def list_subjects(
    _: ForSubjects,
    context: ContextOf,
    search: Filter = "",
    after: Filter = "",
    limit: Limit = PAGE_LENGTH,
) -> list[SubjectView]:
    """In order of id. For the next page, pass the last id as `after`."""
    return subjects.list_subjects(context.store, search, after, limit)


@router.get("/subjects/{subject:path}")
def get_subject(_: ForSubjects, context: ContextOf, subject: Identifier) -> SubjectView:
    return subjects.describe_subject(context.store, subject)


@router.delete("/subjects/{subject:path}")
def erase_subject(token: ForErase, context: ContextOf, subject: Identifier) -> Erasure:
    """Cannot be undone. The subject's history stays, under the pseudonym that is returned."""
    return Erasure(pseudonym=subjects.erase(context.store, token.actor, subject))


@router.delete("/locks/{subject:path}", status_code=204)
def unlock_subject(token: ForUnlock, context: ContextOf, subject: Identifier) -> None:
    subjects.unlock(context.store, token.actor, subject)


@router.post("/enrolments", status_code=201)
def open_enrolment(token: ForEnrolments, context: ContextOf, new: NewEnrolment) -> EnrolmentView:
    return enrolments.open_enrolment(
        context.store, token.actor, new.subject, new.station, new.samples, new.replace
    )


@router.get("/enrolments/{subject:path}")
def get_enrolment(_: ForEnrolments, context: ContextOf, subject: Identifier) -> EnrolmentView:
    """404 once it has finished or expired."""
    if enrolment := enrolments.enrolment_of(context.store, subject):
        return enrolment
    raise NotFound(f"No enrolment is open for {subject}.")


@router.delete("/enrolments/{subject:path}", status_code=204)
def cancel_enrolment(token: ForEnrolments, context: ContextOf, subject: Identifier) -> None:
    enrolments.cancel_enrolment(context.store, token.actor, subject)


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
    pieces = outcomes.export_csv(context.store, token.actor, since, until)
    return StreamingResponse(pieces, media_type="text/csv")


class CaptureQuery(BaseModel, extra="forbid"):
    purpose: Purpose
    subject: str
    capture_id: Name | None = None
    transaction: Identifier | None = None
    risk: Risk = Risk.LOW
    field: str | None = None


_SCAN = {
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
}


@router.post("/captures", openapi_extra={"requestBody": _SCAN})
async def submit_capture(
    token: ForCaptures,
    context: ContextOf,
    request: Request,
    query: Annotated[CaptureQuery, Query()],
) -> Reply:
    """The body is the scan. Give a `capture_id`, so that a retry counts nothing."""
    assert token.station
    field = parse_field(query.field)
    options = query.model_dump(include={"transaction", "risk"})
    capture_id = query.capture_id or uuid.uuid4().hex

    def submit(station: Station, scan: bytes) -> Reply:
        return station.submit(
            query.purpose, query.subject, scan, capture_id=capture_id, field=field, **options
        )

    return await context.relay(token.station, request, submit) or busy(
        capture_id, query.transaction
    )


@router.get("/captures/{capture_id:path}")
async def look_up_capture(
    token: ForCaptures, context: ContextOf, request: Request, capture_id: Name
) -> Reply:
    """This station's capture as it stands now: a review turns `referred` into a verdict."""
    assert token.station
    reply = await context.relay(
        token.station, request, lambda station, _: station.look_up(capture_id)
    )
    return reply or busy(capture_id, None)
