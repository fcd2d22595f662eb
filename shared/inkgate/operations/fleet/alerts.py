"""Reading and handling alerts."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select

from inkgate.errors import NotFound, Refusal
from inkgate.operations.actor import Actor
from inkgate.protocol.messages import AlertNotice
from inkgate.protocol.topology import QUEUES
from inkgate.rules.alerts import STATION_FAULTS, STATION_TROUBLES, episode_of
from inkgate.store.tables import Alert, AlertState, AuditEntry, Decision
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern, Purpose, Service

UNRESOLVED = Alert.state.in_([AlertState.OPEN, AlertState.ACKNOWLEDGED])
# By episode, what customers cannot do meanwhile.
_OUTAGES: dict[str, Purpose | None] = {
    episode_of(Concern.BROKER_AWAY, "broker"): Purpose.VERIFY,
    episode_of(Concern.BROKER_ALARM, "broker"): Purpose.VERIFY,
    episode_of(Concern.CACHE_AWAY, "redis"): None,
    **{
        episode: Purpose.ENROL if service is Service.ENROLMENT_MODEL else Purpose.VERIFY
        for service, queue in QUEUES.items()
        for episode in (
            episode_of(Concern.WORKER_AWAY, service),
            episode_of(Concern.QUEUE_GROWING, queue),
        )
    },
}
_AUDITED_AS = {
    AlertState.OPEN: "reopened an alert",
    AlertState.ACKNOWLEDGED: "acknowledged an alert",
    AlertState.RESOLVED: "resolved an alert",
}


class CurrentOutage(NamedTuple):
    reason: str
    detail: str | None
    stops: Purpose | None


def list_alerts(
    store: Store,
    actor: Actor,
    include_resolved: bool = False,
    since: datetime | None = None,
    limit: int | None = None,
) -> list[AlertNotice]:
    """Returns alerts, the most recently changed first."""
    query = select(Alert).where(actor.may_see(Alert)).order_by(Alert.updated_at.desc())
    if not include_resolved:
        query = query.where(UNRESOLVED)
    if since:
        query = query.where(Alert.updated_at >= since)
    with store.read() as work:
        return [AlertNotice.model_validate(alert) for alert in work.sql.scalars(query.limit(limit))]


def describe_alert(store: Store, actor: Actor, alert_id: int) -> AlertNotice:
    with store.read() as work:
        return AlertNotice.model_validate(_visible(work, actor, alert_id))


def lately_resolved(store: Store, actor: Actor, since: datetime, limit: int) -> list[AlertNotice]:
    query = select(Alert).where(
        Alert.state == AlertState.RESOLVED, Alert.updated_at >= since, actor.may_see(Alert)
    )
    with store.read() as work:
        found = work.sql.scalars(query.order_by(Alert.updated_at.desc()).limit(limit))
        return [AlertNotice.model_validate(alert) for alert in found]


def latest_captures(store: Store, alerts: Sequence[AlertNotice]) -> dict[str, datetime]:
    """Returns when each alert's capture came, by id. `updated_at` also moves on handling."""
    ids = [alert.decision_id for alert in alerts if alert.decision_id]
    with store.read() as work:
        found = work.sql.execute(select(Decision.id, Decision.at).where(Decision.id.in_(ids)))
        return {row.id: row.at for row in found}


def still_running(store: Store, alerts: Sequence[AlertNotice]) -> set[int]:
    """Returns the ids of the alerts that could be reopened, as their episode goes on."""
    ids = [alert.id for alert in alerts]
    with store.read() as work:
        return set(work.sql.scalars(select(Alert.id).where(Alert.id.in_(ids), Alert.episode > "")))


def current_outages(store: Store) -> list[CurrentOutage]:
    """Returns what is down now, even if someone has resolved its alert."""
    query = select(Alert).where(Alert.episode.in_(_OUTAGES)).order_by(Alert.id)
    with store.read() as work:
        return [
            CurrentOutage(alert.reason, alert.detail, _OUTAGES[str(alert.episode)])
            for alert in work.sql.scalars(query)
        ]


def station_troubles(store: Store, stations: Sequence[str]) -> dict[str, list[str]]:
    """Returns each station's faults that still last, and its other unresolved troubles."""
    episodes = [episode_of(reason, name) for name in stations for reason in STATION_TROUBLES]
    lasting = Alert.reason.in_(STATION_FAULTS)
    query = select(Alert).where(Alert.episode.in_(episodes), lasting | UNRESOLVED)
    troubles = defaultdict(list)
    with store.read() as work:
        for alert in work.sql.scalars(query.order_by(Alert.reason)):
            troubles[str(alert.station)].append(alert.reason)
    return troubles


def acknowledge(store: Store, actor: Actor, alert_id: int) -> AlertNotice:
    return _move(store, actor, alert_id, AlertState.ACKNOWLEDGED, AlertState.OPEN)


def resolve(store: Store, actor: Actor, alert_id: int) -> AlertNotice:
    return _move(
        store, actor, alert_id, AlertState.RESOLVED, AlertState.OPEN, AlertState.ACKNOWLEDGED
    )


def reopen(store: Store, actor: Actor, alert_id: int) -> AlertNotice:
    """Reopens a resolved alert. It goes back to whoever had acknowledged it."""
    return _move(store, actor, alert_id, AlertState.OPEN, AlertState.RESOLVED)


def _move(
    store: Store, actor: Actor, alert_id: int, state: AlertState, *earlier: AlertState
) -> AlertNotice:
    with store.write() as work:
        alert = _visible(work, actor, alert_id, lock=True)
        if alert.site is None:
            actor.require_administrator("handle an alert about the whole system")
        # Of two operators who press at once, the first is on record.
        if alert.state in earlier:
            detail = f"{alert.id}: {alert.reason}"
            if state is AlertState.OPEN:
                _move_back(work, alert, detail)
            else:
                alert.move(state, actor.name, work.now)
            work.audit(actor.name, _AUDITED_AS[state], detail=detail, place=alert)
        return AlertNotice.model_validate(alert)


def _move_back(work: Work, alert: Alert, detail: str) -> None:
    if alert.episode is None:
        raise Refusal("This cannot be reopened: its fault is over, or has a later alert.", "ended")
    acknowledged = select(AuditEntry.actor).filter_by(
        subject=None, action=_AUDITED_AS[AlertState.ACKNOWLEDGED], detail=detail
    )
    by = work.sql.scalar(acknowledged.order_by(AuditEntry.id.desc()).limit(1))
    alert.move(AlertState.ACKNOWLEDGED if by else AlertState.OPEN, by, work.now)


def _visible(work: Work, actor: Actor, alert_id: int, lock: bool = False) -> Alert:
    alert = actor.get(work, Alert, alert_id, lock)
    if alert is None:
        raise NotFound(f"There is no alert {alert_id}.")
    return alert
