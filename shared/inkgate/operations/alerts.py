"""Reading and handling alerts."""

from datetime import datetime

from sqlalchemy import func, select

from inkgate.errors import NotFound
from inkgate.operations.actor import Actor
from inkgate.protocol.messages import AlertNotice
from inkgate.store.tables import Alert, AlertState
from inkgate.store.work import Store

_UNRESOLVED = Alert.state.in_([AlertState.OPEN, AlertState.ACKNOWLEDGED])


def list_alerts(
    store: Store,
    actor: Actor,
    include_resolved: bool = False,
    since: datetime | None = None,
    limit: int | None = None,
) -> list[AlertNotice]:
    """The most recently changed first."""
    query = select(Alert).where(actor.within(Alert.site)).order_by(Alert.updated_at.desc())
    if not include_resolved:
        query = query.where(_UNRESOLVED)
    if since:
        query = query.where(Alert.updated_at >= since)
    with store.read() as work:
        return [AlertNotice.model_validate(alert) for alert in work.sql.scalars(query.limit(limit))]


def count_alerts(store: Store, actor: Actor) -> int:
    with store.read() as work:
        return (
            work.sql.scalar(select(func.count()).where(_UNRESOLVED, actor.within(Alert.site))) or 0
        )


def acknowledge(store: Store, actor: Actor, alert_id: int) -> AlertNotice:
    return _move(store, actor, alert_id, AlertState.ACKNOWLEDGED)


def resolve(store: Store, actor: Actor, alert_id: int) -> AlertNotice:
    return _move(store, actor, alert_id, AlertState.RESOLVED)


def _move(store: Store, actor: Actor, alert_id: int, state: AlertState) -> AlertNotice:
    with store.write() as work:
        alert = work.sql.get(Alert, alert_id, with_for_update=True)
        if alert is None or not actor.sees(alert.site):
            raise NotFound(f"There is no alert {alert_id}.")
        # Of two operators who press at once, the first is on record.
        if alert.state not in (state, AlertState.RESOLVED):
            alert.move(state, actor.name, work.now)
            work.audit(actor.name, f"{state} an alert", detail=f"{alert.id}: {alert.reason}")
        return AlertNotice.model_validate(alert)
