"""What a query may hold, and how a list says that it goes on."""

import re
from datetime import UTC, date, datetime, time
from typing import Annotated
from urllib.parse import urlencode

from fastapi import HTTPException, Request, Response
from fastapi.dependencies.utils import get_flat_params
from pydantic import AfterValidator, AwareDatetime, BeforeValidator, WithJsonSchema

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def _start_of_a_day(given: object) -> object:
    day = _DAY.match(str(given))
    if day is None:
        # 20270131 would be read as seconds since 1970, and quietly match everything or nothing.
        raise ValueError("must be a day such as 2027-01-31, or a time such as 2027-01-31T09:00Z")
    if day[0] == given:
        return datetime.combine(date.fromisoformat(day[0]), time.min, UTC)
    return given


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("is outside the years 1 to 9999") from None


Moment = Annotated[
    AwareDatetime,
    BeforeValidator(_start_of_a_day),
    AfterValidator(_in_utc),
    WithJsonSchema(
        {"anyOf": [{"type": "string", "format": each} for each in ("date", "date-time")]}
    ),
]


async def only_known_parameters(request: Request) -> None:
    """Refuses other parameters: an ignored filter would answer with someone else's verdict."""
    declared = {each.alias for each in get_flat_params(request.scope["route"].dependant)}
    known, query = sorted(declared - request.path_params.keys()), request.query_params
    for name in query:
        if name not in known:
            takes = ", ".join(known) or "none"
            raise HTTPException(422, f"{name[:40]}: unknown parameter. This route takes {takes}.")
        if len(query.getlist(name)) > 1:
            raise HTTPException(422, f"{name}: stands more than once.")


def link_to_next(request: Request, response: Response, ids: list[str], limit: int) -> None:
    """Adds the next page's Link header (RFC 8288). It is relative, to hold behind a proxy."""
    if len(ids) == limit:
        query = urlencode({**request.query_params, "cursor": ids[-1]})
        response.headers["Link"] = f'<{request.url.path}?{query}>; rel="next"'
