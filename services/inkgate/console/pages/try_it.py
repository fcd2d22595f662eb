from fastapi import APIRouter, Request, Response

from inkgate.console.context import ContextOf
from inkgate.console.pages.subjects import station_choices
from inkgate.console.parameters import Filter
from inkgate.console.viewer import Reading, Uploading
from inkgate.errors import Outage
from inkgate.operations.stations import active_station
from inkgate.protocol.fields import Identifier, Name
from inkgate.protocol.messages import Reply
from inkgate.station import Station
from inkgate.vocabulary import Purpose

router = APIRouter()


@router.get("/try")
def try_page(
    viewer: Reading, subject: Filter = "", station: Filter = "", purpose: Purpose = Purpose.VERIFY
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
    subject: Identifier,
    station: Name,
) -> Reply:
    def through_the_queues(client: Station, scan: bytes) -> Reply:
        # The decision will name the station, so the trail must say who really sent it.
        with viewer.store.write() as work:
            place = active_station(work, viewer.actor, station)
            work.audit(
                viewer.actor.name, "sent a capture", subject, f"{purpose} as {station}", place
            )
        return client.submit(purpose, subject, scan)

    if reply := await context.relay(station, request, through_the_queues):
        return reply
    raise Outage(f"Too many captures of {station} are waiting. Try again.")
