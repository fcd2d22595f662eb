from datetime import UTC, datetime, timedelta

from fastapi import APIRouter, Response

from inkgate.console.parameters import RowId
from inkgate.console.visit import Posting, Reading, redirect
from inkgate.operations import alerts
from inkgate.protocol.messages import AlertNotice
from inkgate.store.tables import AlertState

router = APIRouter()

_SHOWN = 200


@router.get("/")
def alerts_page(visit: Reading) -> Response:
    by_station: dict[tuple[str | None, str | None], list[AlertNotice]] = {}
    unresolved = alerts.list_alerts(visit.store, visit.actor, limit=_SHOWN)
    # By when they began, so that a growing count does not move a button under the pointer.
    for alert in sorted(unresolved, key=lambda alert: -alert.id):
        by_station.setdefault((alert.station, alert.site), []).append(alert)
    today = alerts.list_alerts(
        visit.store, visit.actor, True, datetime.now(UTC) - timedelta(days=1), _SHOWN
    )
    resolved = [alert for alert in today if alert.state == AlertState.RESOLVED][:10]
    more = len(unresolved) == _SHOWN
    return visit.page("alerts.html", by_station=by_station, resolved=resolved, more=more)


@router.get("/waiting")
def waiting_counts(visit: Reading) -> Response:
    return visit.page("waiting.html")


@router.post("/alerts/{alert_id}/acknowledge")
def acknowledge(visit: Posting, alert_id: RowId) -> Response:
    alerts.acknowledge(visit.store, visit.actor, alert_id)
    return redirect(f"/#alert-{alert_id}")


@router.post("/alerts/{alert_id}/resolve")
def resolve(visit: Posting, alert_id: RowId) -> Response:
    alerts.resolve(visit.store, visit.actor, alert_id)
    return redirect("/")
