"""Reading and handling alerts."""

from fastapi import APIRouter

from inkgate.console.api.access import ForAlerts
from inkgate.console.api.queries import Moment
from inkgate.console.parameters import Limit, RowId
from inkgate.operations.fleet import alerts
from inkgate.protocol.messages import AlertNotice

router = APIRouter()


@router.get("/alerts")
def list_alerts(
    caller: ForAlerts,
    include_resolved: bool = False,
    since: Moment | None = None,
    limit: Limit = 200,
) -> list[AlertNotice]:
    """The most recently changed first."""
    return alerts.list_alerts(caller.store, caller.actor, include_resolved, since, limit)


@router.post("/alerts/{alert_id}/acknowledge")
def acknowledge_alert(caller: ForAlerts, alert_id: RowId) -> AlertNotice:
    return alerts.acknowledge(caller.store, caller.actor, alert_id)


@router.post("/alerts/{alert_id}/resolve")
def resolve_alert(caller: ForAlerts, alert_id: RowId) -> AlertNotice:
    return alerts.resolve(caller.store, caller.actor, alert_id)
