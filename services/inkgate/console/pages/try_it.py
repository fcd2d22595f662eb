import uuid

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from inkgate.console.context import ContextOf
from inkgate.console.pages.subjects import station_choices
from inkgate.console.parameters import Filter
from inkgate.console.viewer import Uploading, Viewing
from inkgate.errors import Outage
from inkgate.operations.fleet.stations import active_station
from inkgate.operations.spelling import meant
from inkgate.protocol.fields import IDENTIFIER, Name, checked
from inkgate.protocol.messages import Reply
from inkgate.station import Station
from inkgate.vocabulary import Purpose

router = APIRouter()


@router.get("/try")
def try_page(
    viewer: Viewing, subject: Filter = "", station: Filter = "", purpose: Purpose = Purpose.VERIFY
) -> Response:
    stations = station_choices(viewer)
    return viewer.page(
        "try.html", subject=subject, station=station, purpose=purpose, stations=stations
    )


@router.post("/try/capture")
async def submit(
    viewer: Uploading,
    context: ContextOf,
    request: Request,
    purpose: Purpose,
    subject: Filter,
    station: Filter,
    capture_id: Name | None = None,
) -> Reply:
    """Sends a scan through the queues. A retry has the same `capture_id`, so is no replay."""
    store, actor = viewer.store, viewer.actor

    def check_and_audit() -> tuple[str, str]:
        whose = checked("subject", IDENTIFIER, meant(store, "subject", subject))
        name = meant(store, "station", station)
        # The decision will name the station, so the trail must say who really sent it.
        with store.write() as work:
            place = active_station(work, actor, name)
            work.audit(actor.name, "sent a capture", whose, f"{purpose} as {name}", place)
        return whose, name

    subject, station = await run_in_threadpool(check_and_audit)

    def through_the_queues(client: Station, scan: bytes) -> Reply:
        return client.submit(purpose, subject, scan, capture_id=capture_id or uuid.uuid4().hex)

    if reply := await context.relay(station, request, through_the_queues):
        return reply
    raise Outage(f"Too many captures of {station} are waiting. Try again.")
