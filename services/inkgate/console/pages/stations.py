from typing import Annotated

from fastapi import Form, Response

from inkgate.console.charts import station_charts
from inkgate.console.listing import DAY, FETCHED, MONTH, Box, Page
from inkgate.console.parameters import Filter
from inkgate.console.rendering import Flash, redirect
from inkgate.console.repeats import page_router
from inkgate.console.viewer import Posting, Viewer, Viewing
from inkgate.errors import Forbidden, Outage, Refusal
from inkgate.operations.access.sites import known_sites
from inkgate.operations.fleet.alerts import station_troubles
from inkgate.operations.fleet.stations import (
    StationSettings,
    change_station,
    describe_station,
    list_stations,
)
from inkgate.operations.fleet.trends import trends
from inkgate.operations.spelling import meant
from inkgate.protocol.fields import Identifier, Name
from inkgate.store.tables import FLEET
from inkgate.vocabulary import Risk

router = page_router()


class StationForm(StationSettings):
    name: Identifier
    seen: Box
    site: Box
    risk_floor: Risk
    new_site: Box = ""
    field: Box = ""


@router.get("/stations")
def stations_page(viewer: Viewing, search: Filter = "", after: Filter = "") -> Response:
    page = Page(list_stations(viewer.store, viewer.actor, search, after, FETCHED))
    names = [station.station for station in page.rows]
    found = trends(viewer.store, names, *DAY)
    return viewer.page(
        "stations.html",
        page=page,
        trends=found,
        fleet=found[FLEET].total,
        troubles=station_troubles(viewer.store, names),
        search=search,
        after=after,
    )


@router.get("/station")
def station_page(viewer: Viewing, name: Name, month: bool = False) -> Response:
    return _station(viewer, name, month)


@router.post("/station")
def change(viewer: Posting, form: Annotated[StationForm, Form()]) -> Response:
    site = meant(viewer.store, "site", form.new_site) or form.site
    settings = StationSettings(**dict(form) | {"site": site, "field": form.field.strip()})
    try:
        change_station(viewer.store, viewer.actor, form.name, settings, form.seen)
    except (Outage, Forbidden):
        raise
    except Refusal as refusal:
        typed = {} if refusal.reason == "stale" else dict(form)
        return _station(viewer, form.name, False, refusal, **typed)
    return redirect("/station", Flash(text="The station's settings are saved."), name=form.name)


def _station(
    viewer: Viewer, name: str, month: bool, failure: Refusal | None = None, /, **typed: object
) -> Response:
    station = describe_station(viewer.store, viewer.actor, name)
    found = trends(viewer.store, [name], *(MONTH if month else DAY))
    return viewer.page(
        "station.html",
        409 if failure else 200,
        station=station,
        month=month,
        own=found[name].total,
        fleet=found[FLEET].total,
        troubles=station_troubles(viewer.store, [name])[name],
        charts=station_charts(found[name], found[FLEET]),
        risks=list(Risk),
        sites=known_sites(viewer.store) if viewer.actor.is_administrator else [],
        failure=failure,
        form=station.model_dump() | {"seen": station.version, "new_site": ""} | typed,
    )
