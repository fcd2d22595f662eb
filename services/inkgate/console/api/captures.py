"""For stations that cannot speak AMQP."""

import uuid
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from inkgate.console.api.access import ForCaptures
from inkgate.console.context import ContextOf
from inkgate.protocol.fields import Identifier, Name, parse_field
from inkgate.protocol.messages import Reply
from inkgate.protocol.topology import busy
from inkgate.station import Station
from inkgate.vocabulary import Purpose, Risk

router = APIRouter()


class CaptureQuery(BaseModel, extra="forbid"):
    purpose: Purpose
    subject: str
    capture_id: Name | None = None
    transaction: Identifier | None = None
    risk: Risk = Risk.LOW
    field: str | None = None
    page: int | None = Field(None, ge=1)


ONE_FILE = {
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
}


@router.post("/captures", openapi_extra={"requestBody": ONE_FILE})
async def submit_capture(
    caller: ForCaptures,
    context: ContextOf,
    request: Request,
    query: Annotated[CaptureQuery, Query()],
) -> Reply:
    """The body is the scan. Give a `capture_id`, so that a retry counts nothing."""
    assert caller.station
    field = parse_field(query.field)
    options = query.model_dump(include={"transaction", "risk", "page"})
    capture_id = query.capture_id or uuid.uuid4().hex

    def submit(station: Station, scan: bytes) -> Reply:
        return station.submit(
            query.purpose, query.subject, scan, capture_id=capture_id, field=field, **options
        )

    reply = await context.relay(caller.station, request, submit)
    return reply or busy(capture_id, query.transaction)


@router.get("/captures/{capture_id:path}")
async def look_up_capture(
    caller: ForCaptures, context: ContextOf, request: Request, capture_id: Name
) -> Reply:
    """This station's capture as it stands now: a review turns `referred` into a verdict."""
    assert caller.station
    reply = await context.relay(
        caller.station, request, lambda station, _: station.look_up(capture_id)
    )
    return reply or busy(capture_id, None)
