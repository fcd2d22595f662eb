from typing import Annotated

from fastapi import Form, Response

from inkgate.console.listing import FETCHED, Page
from inkgate.console.parameters import Filter, Text, Typed
from inkgate.console.rendering import Flash, redirect
from inkgate.console.repeats import page_router
from inkgate.console.viewer import Posting, Viewer, Viewing
from inkgate.errors import Outage, Refusal
from inkgate.operations.access.passwords import digest_of
from inkgate.operations.enrolling import enrolments
from inkgate.operations.enrolling.replacements import waiting_replacements
from inkgate.operations.fleet.stations import list_stations
from inkgate.operations.records.audit import audit_trail
from inkgate.operations.records.holds import list_holds
from inkgate.operations.records.outcomes import find_outcomes
from inkgate.operations.spelling import meant
from inkgate.operations.subjects import erasure, listing, locks, references
from inkgate.operations.subjects.status import subject_status, visible_among
from inkgate.protocol.fields import Identifier
from inkgate.rules.references import is_original
from inkgate.vocabulary import DEFAULT_REFERENCES

router = page_router()

# By the refusal's reason. The subject's own page has what to do next.
_NOT_OPENED = {
    "already_enrolled": "This subject is enrolled already. To replace their signature, use "
    "Enrol again, on this page.",
    "needs_approval": "A second operator must approve the replacement, under Reviews.",
}


def station_choices(viewer: Viewer) -> list[str]:
    """Returns stations to suggest. An administrator of a large fleet can type any other."""
    stations = list_stations(viewer.store, viewer.actor, limit=200)
    return [station.station for station in stations if not station.revoked]


@router.get("/subjects")
def subjects_page(viewer: Viewing, search: Filter = "", after: Filter = "") -> Response:
    return _subjects(viewer, search, after)


def _subjects(
    viewer: Viewer,
    search: str = "",
    after: str = "",
    failure: Refusal | None = None,
    **typed: object,
) -> Response:
    return viewer.page(
        "subjects.html",
        409 if failure else 200,
        failure=failure,
        form={"subject": "", "station": "", "samples": DEFAULT_REFERENCES} | typed,
        page=Page(listing.list_subjects(viewer.store, search.strip(), after, FETCHED)),
        search=search.strip(),
        after=after,
        stations=station_choices(viewer),
    )


@router.get("/subject")
def subject_page(viewer: Viewing, id: Identifier, seen: Filter = "") -> Response:
    """Renders a subject, or answers 204 if the version that the page has `seen` still holds."""
    store, actor = viewer.store, viewer.actor
    facts = {
        "status": subject_status(store, actor, id),
        "history": find_outcomes(store, actor, 10, subject=id),
        "changes": audit_trail(store, actor, 10, subject=id, viewings=False, transactions=False),
        "holds": list_holds(store, actor, id),
        "replacements": [each for each in waiting_replacements(store, actor) if each.subject == id],
    }
    version = digest_of(repr(facts))
    if seen == version:
        return Response(status_code=204)
    file, stations = references.on_file(store, actor, id), station_choices(viewer)
    return viewer.page(
        "subject.html",
        visits=visible_among(store, actor, [each.decision_id for each in file.references]),
        is_original=is_original,
        id=id,
        version=version,
        file=file,
        stations=stations,
        **facts,
    )


@router.post("/subject/enrol")
def open_enrolment(
    viewer: Posting,
    subject: Typed,
    station: Typed,
    samples: Annotated[int, Form()],
    replace: Annotated[bool, Form()] = False,
    new: Annotated[bool, Form()] = False,
) -> Response:
    """Opens an enrolment. With `new`, the form is the one on the list of subjects."""
    store = viewer.store
    subject, station = meant(store, "subject", subject), meant(store, "station", station)
    try:
        enrolments.open_enrolment(
            store, viewer.actor, subject, station, samples, replace, keep_samples=True
        )
    except Outage:
        raise
    except Refusal as refusal:
        if new and refusal.reason not in ("already_enrolled", "has_samples"):
            return _subjects(
                viewer, "", "", refusal, subject=subject, station=station, samples=samples
            )
        text = _NOT_OPENED.get(refusal.reason or "", str(refusal))
        return redirect("/subject", Flash(text=text), id=subject)
    return redirect("/subject", id=subject)


@router.post("/subject/cancel")
def cancel_enrolment(viewer: Posting, subject: Text) -> Response:
    enrolments.cancel_enrolment(viewer.store, viewer.actor, subject)
    return redirect("/subject", Flash(text="The enrolment is cancelled."), id=subject)


@router.post("/subject/unlock")
def unlock(viewer: Posting, subject: Text) -> Response:
    locks.unlock(viewer.store, viewer.actor, subject)
    return redirect("/subject", Flash(text="The lock is lifted."), id=subject)


@router.post("/subject/remove-reference")
def remove_reference(viewer: Posting, subject: Text, reference: Annotated[int, Form()]) -> Response:
    references.remove_reference(viewer.store, viewer.actor, subject, reference)
    return redirect("/subject", Flash(text="The reference is removed."), id=subject)


@router.post("/subject/erase")
def erase(viewer: Posting, subject: Text) -> Response:
    return redirect("/subject", id=erasure.erase(viewer.store, viewer.actor, subject))
