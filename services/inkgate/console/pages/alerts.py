from datetime import UTC, datetime, timedelta

from fastapi import APIRouter, Response

from inkgate.console.parameters import RowId
from inkgate.console.viewer import Posting, Reading, redirect
from inkgate.operations import alerts
from inkgate.protocol.messages import AlertNotice
from inkgate.store.tables import AlertState

router = APIRouter()

_SHOWN = 200


@router.get("/")
def alerts_page(viewer: Reading) -> Response:
    by_station: dict[tuple[str | None, str | None], list[AlertNotice]] = {}
    unresolved = alerts.list_alerts(viewer.store, viewer.actor, limit=_SHOWN)
    # By when they began, so that a growing count does not move a button under the pointer.
    for alert in sorted(unresolved, key=lambda alert: -alert.id):
        by_station.setdefault((alert.station, alert.site), []).append(alert)
    today = alerts.list_alerts(
        viewer.store, viewer.actor, True, datetime.now(UTC) - timedelta(days=1), _SHOWN
    )
    resolved = [alert for alert in today if alert.state == AlertState.RESOLVED][:10]
    more = len(unresolved) == _SHOWN
    return viewer.page("alerts.html", by_station=by_station, resolved=resolved, more=more)


@router.get("/waiting")
def waiting_counts(viewer: Reading) -> Response:
    return viewer.page("waiting.html")


@router.post("/alerts/{alert_id}/acknowledge")
def acknowledge(viewer: Posting, alert_id: RowId) -> Response:
    alerts.acknowledge(viewer.store, viewer.actor, alert_id)
    return redirect(f"/#alert-{alert_id}")


@router.post("/alerts/{alert_id}/resolve")
def resolve(viewer: Posting, alert_id: RowId) -> Response:
    alerts.resolve(viewer.store, viewer.actor, alert_id)
    return redirect("/")
