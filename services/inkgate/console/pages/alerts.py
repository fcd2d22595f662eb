from datetime import UTC, datetime, timedelta

from fastapi import Response

from inkgate.console.parameters import RowId
from inkgate.console.rendering import Flash, redirect
from inkgate.console.repeats import page_router
from inkgate.console.viewer import Posting, Viewing
from inkgate.errors import Refusal
from inkgate.operations.fleet import alerts
from inkgate.protocol.messages import AlertNotice

router = page_router()

_SHOWN, _RESOLVED_SHOWN = 200, 10


@router.get("/")
def alerts_page(viewer: Viewing) -> Response:
    store, actor = viewer.store, viewer.actor
    by_station: dict[tuple[str | None, str | None], list[AlertNotice]] = {}
    unresolved = alerts.list_alerts(store, actor, limit=_SHOWN)
    # By when they began, so that a growing count does not move a button.
    for alert in sorted(unresolved, key=lambda alert: -alert.id):
        by_station.setdefault((alert.station, alert.site), []).append(alert)
    yesterday = datetime.now(UTC) - timedelta(days=1)
    resolved = alerts.lately_resolved(store, actor, yesterday, _RESOLVED_SHOWN)
    return viewer.page(
        "alerts.html",
        by_station=by_station,
        latest=alerts.latest_captures(store, unresolved),
        resolved=resolved,
        running=alerts.still_running(store, resolved),
        more=len(unresolved) == _SHOWN,
    )


@router.get("/alerts/{alert_id}")
def alert_page(viewer: Viewing, alert_id: RowId) -> Response:
    alert = alerts.describe_alert(viewer.store, viewer.actor, alert_id)
    return viewer.page(
        "alert.html",
        alert=alert,
        latest=alerts.latest_captures(viewer.store, [alert]),
        running=alerts.still_running(viewer.store, [alert]),
    )


@router.get("/waiting")
def waiting_and_outages(viewer: Viewing) -> Response:
    """Renders only what every page has at its top, for pages to poll."""
    return viewer.page("base.html")


@router.post("/alerts/{alert_id}/acknowledge")
def acknowledge(viewer: Posting, alert_id: RowId) -> Response:
    alerts.acknowledge(viewer.store, viewer.actor, alert_id)
    return redirect(f"/#alert-{alert_id}")


@router.post("/alerts/{alert_id}/resolve")
def resolve(viewer: Posting, alert_id: RowId) -> Response:
    alert = alerts.resolve(viewer.store, viewer.actor, alert_id)
    what = alert.reason.replace("_", " ") + (f" at {alert.station}" if alert.station else "")
    return redirect("/", Flash(text=f"Resolved: {what}.", resolved_alert=alert.id))


@router.post("/alerts/{alert_id}/reopen")
def reopen(viewer: Posting, alert_id: RowId) -> Response:
    try:
        alerts.reopen(viewer.store, viewer.actor, alert_id)
    except Refusal as refusal:
        if refusal.reason != "ended":
            raise
        return redirect("/", Flash(text=str(refusal)))
    return redirect(f"/#alert-{alert_id}")
