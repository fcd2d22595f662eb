from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response

from inkgate.console.charts import overview_charts, report_charts
from inkgate.console.context import ContextOf
from inkgate.console.listing import DAY, MONTH
from inkgate.console.parameters import Filter
from inkgate.console.viewer import Viewing
from inkgate.operations.reports.coverage import Coverage
from inkgate.operations.reports.overview import overview
from inkgate.operations.reports.report import make_report
from inkgate.operations.reports.sections import sections

router = APIRouter()

Day = Annotated[date | None, Query(ge=date(2000, 1, 1), lt=date.max)]


@router.get("/overview")
def overview_page(viewer: Viewing, site: Filter = "", month: bool = False) -> Response:
    found = overview(viewer.store, viewer.actor, *(MONTH if month else DAY), site)
    return viewer.page(
        "overview.html", **vars(found), charts=overview_charts(found), site=site, month=month
    )


@router.get("/report")
def report_page(
    viewer: Viewing,
    context: ContextOf,
    since: Day = None,
    until: Day = None,
    site: Filter = "",
    station: Filter = "",
) -> Response:
    """Renders the report, with both days included. By default it covers the last 30."""
    until = until or datetime.now(UTC).date()
    since = since or until - timedelta(days=29)
    start, end = (datetime.combine(day, time(), UTC) for day in (since, until + timedelta(days=1)))
    coverage = Coverage(viewer.actor, start, end, site.strip() or None, station.strip() or None)
    report = make_report(viewer.store, coverage, context.profile)
    shown = {"report": report, "sections": sections(report), "charts": report_charts(report)}
    return viewer.page("report.html", **shown, since=since, until=until)
