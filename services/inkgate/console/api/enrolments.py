"""Opening, watching and cancelling enrolments."""

from fastapi import APIRouter
from pydantic import Field

from inkgate.console.api.access import ForEnrolments
from inkgate.console.context import ContextOf
from inkgate.errors import NotFound
from inkgate.operations.enrolling import enrolments
from inkgate.operations.enrolling.enrolments import EnrolmentView
from inkgate.protocol.fields import Identifier, Name, Submitted
from inkgate.vocabulary import DEFAULT_REFERENCES

router = APIRouter()


class NewEnrolment(Submitted):
    subject: Identifier
    station: Name
    samples: int = DEFAULT_REFERENCES
    replace: bool = False
    operator: Identifier | None = Field(None, description="Who asks, for the rule of four eyes.")


@router.post("/enrolments", status_code=201)
def open_enrolment(token: ForEnrolments, context: ContextOf, new: NewEnrolment) -> EnrolmentView:
    return enrolments.open_enrolment(
        context.store, token.actor, new.subject, new.station, new.samples, new.replace, new.operator
    )


@router.get("/enrolments/{subject:path}")
def get_enrolment(token: ForEnrolments, context: ContextOf, subject: Identifier) -> EnrolmentView:
    """404 once it has finished or expired."""
    if enrolment := enrolments.enrolment_of(context.store, token.actor, subject):
        return enrolment
    raise NotFound(f"No enrolment is open for {subject}.")


@router.delete("/enrolments/{subject:path}", status_code=204)
def cancel_enrolment(token: ForEnrolments, context: ContextOf, subject: Identifier) -> None:
    enrolments.cancel_enrolment(context.store, token.actor, subject)
