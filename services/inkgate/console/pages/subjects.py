from typing import Annotated

from fastapi import APIRouter, Form, Response

from inkgate.console.parameters import PAGE_LENGTH, Filter, Text
from inkgate.console.visit import Posting, Reading, Visit, redirect
from inkgate.operations import enrolments, evidence, subjects
from inkgate.operations.outcomes import audit_trail, find_outcomes
from inkgate.operations.stations import list_stations
from inkgate.protocol.fields import Identifier

router = APIRouter()


def station_choices(visit: Visit) -> list[str]:
    """Suggestions only: an administrator of a large fleet can type any other."""
    stations = list_stations(visit.store, visit.actor, limit=200)
    return [station.station for station in stations if not station.revoked]


@router.get("/subjects")
def subjects_page(
    visit: Reading, search: Filter = "", after: Filter = "", erased: Filter = ""
) -> Response:
    found = subjects.list_subjects(visit.store, search.strip(), after, PAGE_LENGTH)
    return visit.page(
        "subjects.html",
        subjects=found,
        search=search,
        erased=erased,
        more=len(found) == PAGE_LENGTH,
        stations=station_choices(visit),
    )


@router.get("/subject")
def subject_page(visit: Reading, id: Identifier) -> Response:
    return visit.page(
        "subject.html",
        subject=subjects.describe_subject(visit.store, id),
        enrolment=enrolments.enrolment_of(visit.store, id),
        file=evidence.on_file(visit.store, id),
        history=find_outcomes(visit.store, visit.actor, 25, subject=id),
        changes=audit_trail(visit.store, id, limit=10),
        stations=station_choices(visit),
    )


@router.post("/subject/enrol")
def open_enrolment(
    visit: Posting,
    subject: Text,
    station: Text,
    samples: Annotated[int, Form()],
    replace: Annotated[bool, Form()] = False,
) -> Response:
    enrolments.open_enrolment(visit.store, visit.actor, subject, station, samples, replace)
    return redirect("/subject", id=subject)


@router.post("/subject/cancel")
def cancel_enrolment(visit: Posting, subject: Text) -> Response:
    enrolments.cancel_enrolment(visit.store, visit.actor, subject)
    return redirect("/subjects")


@router.post("/subject/unlock")
def unlock(visit: Posting, subject: Text) -> Response:
    subjects.unlock(visit.store, visit.actor, subject)
    return redirect("/subject", id=subject)


@router.post("/subject/remove-reference")
def remove_reference(visit: Posting, subject: Text, reference: Annotated[int, Form()]) -> Response:
    evidence.remove_reference(visit.store, visit.actor, subject, reference)
    return redirect("/subject", id=subject)


@router.post("/subject/erase")
def erase(visit: Posting, subject: Text) -> Response:
    return redirect("/subjects", erased=subjects.erase(visit.store, visit.actor, subject))
