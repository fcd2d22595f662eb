"""The HTTP API for host systems, and for stations that cannot speak AMQP."""

from fastapi import APIRouter
from pydantic import BaseModel

from inkgate.console.api import alerts, captures, enrolments, outcomes, subjects


class Failure(BaseModel):
    detail: str
    reason: str | None


router = APIRouter(prefix="/api/v1", responses={"4XX": {"model": Failure}, 503: {"model": Failure}})
for routes in (alerts, subjects, enrolments, outcomes, captures):
    router.include_router(routes.router)
