from fastapi import APIRouter, Response

from inkgate.console.charts import overview_charts
from inkgate.console.listing import DAY, MONTH
from inkgate.console.parameters import Filter
from inkgate.console.viewer import Reading
from inkgate.operations.overview import overview

router = APIRouter()


@router.get("/overview")
def overview_page(viewer: Reading, site: Filter = "", month: bool = False) -> Response:
    found = overview(viewer.store, viewer.actor, *(MONTH if month else DAY), site)
    return viewer.page(
        "overview.html", **vars(found), charts=overview_charts(found), site=site, month=month
    )
