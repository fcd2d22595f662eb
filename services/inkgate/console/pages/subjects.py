from typing import Annotated

from fastapi import APIRouter, Form, Response

from inkgate.console.parameters import PAGE_LENGTH, Filter, Text
from inkgate.console.viewer import Posting, Reading, Viewer, redirect
from inkgate.operations import enrolments, evidence, subjects
from inkgate.operations.outcomes import audit_trail, find_outcomes
from inkgate.operations.stations import list_stations
from inkgate.protocol.fields import Identifier

router = APIRouter()


def station_choices(viewer: Viewer) -> list[str]:
    """Suggestions only: an administrator of a large fleet can type any other."""
    stations = list_stations(viewer.store, viewer.actor, limit=200)
    return [station.station for station in stations if not station.revoked]


@router.get("/subjects")
def subjects_page(
    viewer: Reading, search: Filter = "", after: Filter = "", erased: Filter = ""
) -> Response:
    found = subjects.list_subjects(viewer.store, search.strip(), after, PAGE_LENGTH)
    return viewer.page(
        "subjects.html",
        subjects=found,
        search=search,
        erased=erased,
        more=len(found) == PAGE_LENGTH,
        stations=station_choices(viewer),
    )


@router.get("/subject")
def subject_page(viewer: Reading, id: Identifier) -> Response:
    return viewer.page(
        "subject.html",
        id=id,
        subject=subjects.describe_id(viewer.store, id),
        enrolment=enrolments.enrolment_of(viewer.store, id),
        file=evidence.on_file(viewer.store, viewer.actor, id),
        history=find_outcomes(viewer.store, viewer.actor, 25, subject=id),
        changes=audit_trail(viewer.store, id, limit=10),
        stations=station_choices(viewer),
    )


@router.post("/subject/enrol")
def open_enrolment(
    viewer: Posting,
    subject: Text,
    station: Text,
    samples: Annotated[int, Form()],
    replace: Annotated[bool, Form()] = False,
) -> Response:
    enrolments.open_enrolment(viewer.store, viewer.actor, subject, station, samples, replace)
    return redirect("/subject", id=subject)


@router.post("/subject/cancel")
def cancel_enrolment(viewer: Posting, subject: Text) -> Response:
    enrolments.cancel_enrolment(viewer.store, viewer.actor, subject)
    return redirect("/subjects")


@router.post("/subject/unlock")
def unlock(viewer: Posting, subject: Text) -> Response:
    subjects.unlock(viewer.store, viewer.actor, subject)
    return redirect("/subject", id=subject)


@router.post("/subject/remove-reference")
def remove_reference(viewer: Posting, subject: Text, reference: Annotated[int, Form()]) -> Response:
    evidence.remove_reference(viewer.store, viewer.actor, subject, reference)
    return redirect("/subject", id=subject)


@router.post("/subject/erase")
def erase(viewer: Posting, subject: Text) -> Response:
    return redirect("/subjects", erased=subjects.erase(viewer.store, viewer.actor, subject))
