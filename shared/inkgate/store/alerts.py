"""Raising alerts, one for each episode, and clearing them."""

from sqlalchemy import bindparam, select, update

from inkgate.protocol.messages import Ticket
from inkgate.rules.alerts import STATION_FAULTS, STATION_TROUBLES, episode_of, has_gone_quiet
from inkgate.store.cache import hashed_id
from inkgate.store.tables import Alert, AlertCause, AlertState, Decision, RegisteredStation
from inkgate.store.work import Work
from inkgate.vocabulary import Concern, Reason

# Who resolves an alert when its fault ends.
RECOVERY = "recovery"
# A comparison, unlike IS NOT NULL, makes SQLite use the index and skip old alerts.
_EPISODES = select(Alert.episode).where(Alert.reason == bindparam("reason"), Alert.episode > "")


def raise_for_capture(work: Work, reason: Reason | Concern, ticket: Ticket) -> Alert:
    """Raises or joins an alert, and notes the capture as its latest cause."""
    alert = raise_event(work, reason, ticket.site, ticket.station, ticket.subject)
    alert.capture_id = ticket.capture_id
    alert.transaction = ticket.transaction
    alert.decision_id = ticket.decision_id
    # The worker publishes it, before it acknowledges the capture.
    alert.announce_at = None
    work.sql.add(AlertCause(decision_id=ticket.decision_id, alert_id=alert.id))
    return alert


def raise_event(
    work: Work, reason: Reason | Concern, site: str | None, station: str | None, subject: str | None
) -> Alert:
    """Raises an alert, or counts one more event on the alert of the running episode."""
    episode = episode_of(reason, station or "", hashed_id(subject) if subject else "")
    alert = _running(work, episode)
    if alert and (
        alert.state is AlertState.RESOLVED
        or has_gone_quiet(alert.updated_at, work.now)
        or alert.site != site
    ):
        alert.episode = None
        work.sql.flush()
        alert = None
    if alert:
        alert.count += 1
        alert.updated_at = work.now
    else:
        alert = _new(work, episode, reason, site, station)
    alert.subject = subject
    return alert


def set_condition(work: Work, reason: Concern, about: str, detail: str | None) -> None:
    """Raises an alert when a fault with this `detail` begins, and clears it when there is none.

    An alert that an operator resolved stays resolved while the fault lasts.
    """
    episode = episode_of(reason, about)
    alert = _running(work, episode)
    if detail and not alert:
        station = work.sql.get(RegisteredStation, about) if reason in STATION_FAULTS else None
        place = (station.site, station.name) if station else (None, None)
        _new(work, episode, reason, *place).detail = detail
    elif alert and not detail:
        alert.episode = None
        _resolve(work, alert, RECOVERY)


def current_conditions(work: Work, reason: Concern) -> set[str]:
    """Returns the stations or queues for which this fault has begun and not ended."""
    episodes = work.connection.scalars(_EPISODES, {"reason": reason})
    return {str(episode).partition("::")[2] for episode in episodes}


def running_alert(work: Work, reason: Concern, station: str) -> Alert | None:
    return work.sql.scalar(select(Alert).where(Alert.episode == episode_of(reason, station)))


def follow_station(work: Work, station: str, site: str) -> None:
    """Moves a station's own alerts to its new site. Those about its customers stay behind."""
    episodes = [episode_of(reason, station) for reason in STATION_TROUBLES]
    standing = update(Alert).where(Alert.episode.in_(episodes), Alert.site != site)
    work.sql.execute(
        standing.values(site=site, capture_id=None, transaction=None, decision_id=None)
    )


def retry_notice_later(work: Work, alert_id: int) -> None:
    """Has the monitor publish an alert again, after the broker refused it."""
    work.sql.execute(update(Alert).filter_by(id=alert_id).values(announce_at=work.now))


def resolve_lock_alerts(work: Work, subject: str, by: str) -> None:
    query = select(Alert).where(Alert.subject == subject, Alert.reason == Concern.LOCKED)
    for alert in work.sql.scalars(query):
        _resolve(work, alert, by)


def raised_by(work: Work, decision: Decision) -> list[Alert]:
    causes = select(AlertCause.alert_id).where(AlertCause.decision_id == decision.id)
    return list(work.sql.scalars(select(Alert).where(Alert.id.in_(causes))))


def _running(work: Work, episode: str) -> Alert | None:
    return work.sql.scalar(select(Alert).where(Alert.episode == episode).with_for_update())


def _new(
    work: Work, episode: str, reason: Reason | Concern, site: str | None, station: str | None
) -> Alert:
    alert = Alert(
        episode=episode,
        reason=reason.value,
        advice=work.store.wording.advice[reason],
        count=1,
        site=site,
        station=station,
        raised_at=work.now,
    )
    alert.move(AlertState.OPEN, None, work.now)
    work.sql.add(alert)
    work.sql.flush()
    return alert


def _resolve(work: Work, alert: Alert, by: str) -> None:
    if alert.state is not AlertState.RESOLVED:
        alert.move(AlertState.RESOLVED, by, work.now)
