"""The HTTP API for host systems, and for stations that cannot speak AMQP."""

from fastapi import APIRouter, Depends
from pydantic import BaseModel

from inkgate.console.api import (
    alerts,
    captures,
    enrolments,
    evidence,
    imports,
    outcomes,
    reviews,
    subjects,
    visits,
)
from inkgate.console.api.queries import only_known_parameters


class Failure(BaseModel):
    detail: str
    reason: str | None


router = APIRouter(
    prefix="/api/v1",
    dependencies=[Depends(only_known_parameters)],
    responses={"4XX": {"model": Failure}, 503: {"model": Failure}},
)
_ROUTES = alerts, subjects, enrolments, outcomes, reviews, visits, evidence, imports, captures
for routes in _ROUTES:
    router.include_router(routes.router)
