"""Opening, watching and cancelling enrolments."""

from fastapi import APIRouter
from pydantic import Field

from inkgate.console.api.access import ForEnrolments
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
def open_enrolment(caller: ForEnrolments, new: NewEnrolment) -> EnrolmentView:
    options = new.model_dump(exclude={"subject"})
    return enrolments.open_enrolment(caller.store, caller.actor, new.subject, **options)


@router.get("/enrolments/{subject:path}")
def get_enrolment(caller: ForEnrolments, subject: Identifier) -> EnrolmentView:
    """404 once it has finished or expired."""
    if enrolment := enrolments.enrolment_of(caller.store, caller.actor, subject):
        return enrolment
    raise NotFound(f"No enrolment is open for {subject}.")


@router.delete("/enrolments/{subject:path}", status_code=204)
def cancel_enrolment(caller: ForEnrolments, subject: Identifier) -> None:
    enrolments.cancel_enrolment(caller.store, caller.actor, subject)
