from datetime import timedelta

from fastapi import APIRouter, Response

from inkgate.console.charts import charts_for
from inkgate.console.parameters import PAGE_LENGTH, Filter
from inkgate.console.viewer import Reading
from inkgate.operations.stations import describe_station, list_stations
from inkgate.operations.trends import trends
from inkgate.protocol.fields import Name
from inkgate.store.tables import FLEET

router = APIRouter()

_DAY = 24, timedelta(hours=1)
_MONTH = 30, timedelta(days=1)


@router.get("/stations")
def stations_page(viewer: Reading, search: Filter = "", after: Filter = "") -> Response:
    stations = list_stations(viewer.store, viewer.actor, search, after, PAGE_LENGTH)
    found = trends(viewer.store, [station.station for station in stations], *_DAY)
    return viewer.page(
        "stations.html",
        stations=stations,
        trends=found,
        fleet=found[FLEET].total,
        search=search,
        more=len(stations) == PAGE_LENGTH,
    )


@router.get("/station")
def station_page(viewer: Reading, name: Name, month: bool = False) -> Response:
    station = describe_station(viewer.store, viewer.actor, name)
    found = trends(viewer.store, [name], *(_MONTH if month else _DAY))
    return viewer.page(
        "station.html",
        station=station,
        month=month,
        own=found[name].total,
        fleet=found[FLEET].total,
        charts=charts_for(found[name], found[FLEET]),
    )
