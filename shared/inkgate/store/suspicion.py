"""Stations that are slowed down. The running `station_suspect` alert is the only state."""

from collections.abc import Sequence

from sqlalchemy import bindparam, distinct, func, select

from inkgate.protocol.messages import Ticket
from inkgate.protocol.topology import LOCAL_STATION
from inkgate.rules import stations
from inkgate.rules.alerts import episode_of
from inkgate.store.alerts import raise_for_capture, running_alert
from inkgate.store.tables import Alert, AlertState, Decision, RegisteredStation
from inkgate.store.work import Work
from inkgate.vocabulary import Concern

_SLOWED = select(Alert.id).where(
    Alert.episode == bindparam("episode"),
    Alert.state != AlertState.RESOLVED,
    Alert.updated_at > bindparam("since"),
)


def must_wait(work: Work, station: str) -> bool:
    """Whether a station is slowed down, and has had its turn too recently."""
    if not _is_slowed(work, station):
        return False
    work.advisory_lock(f"slowed {station}")
    recent = Decision.at > work.now - stations.SLOWED_PACE
    query = select(Decision.id).where(Decision.station == station, recent).limit(1)
    return work.sql.scalar(query) is not None


def suspect(work: Work, ticket: Ticket, raised: Sequence[Alert]) -> list[Alert]:
    """Raises `station_suspect` if the alerts that a capture `raised` call for it."""
    if not {Concern.LOCKED, Concern.UNKNOWN_SUBJECT} & {alert.reason for alert in raised}:
        return []
    name = ticket.station
    # Whoever can send as `local` has the record itself.
    if name == LOCAL_STATION or work.sql.get_one(RegisteredStation, name).unlimited:
        return []
    cause = stations.suspicion(*_counts(work, name))
    if not cause and not _is_slowed(work, name):
        return []
    alert = raise_for_capture(work, Concern.STATION_SUSPECT, ticket)
    alert.subject = None
    if cause:
        alert.detail = f"{name} {cause}, and has been slowed down."
    return [alert]


def _is_slowed(work: Work, station: str) -> bool:
    since, episode = work.now - stations.SLOWED_FOR, episode_of(Concern.STATION_SUSPECT, station)
    return work.connection.scalar(_SLOWED, {"episode": episode, "since": since}) is not None


def _counts(work: Work, station: str) -> tuple[int, int]:
    since = work.now - stations.WITHIN
    earlier = running_alert(work, Concern.STATION_SUSPECT, station)
    if earlier and earlier.state is AlertState.RESOLVED:
        since = max(since, earlier.updated_at)
    locked = select(func.count(distinct(Alert.subject))).where(
        Alert.reason == Concern.LOCKED, Alert.station == station, Alert.raised_at > since
    )
    unknown = select(func.count(distinct(Decision.subject))).where(
        Decision.concern == Concern.UNKNOWN_SUBJECT,
        Decision.station == station,
        Decision.at > since,
    )
    # The second condition lets the index on that column narrow the search.
    locked = locked.where(Alert.updated_at > since)
    return work.sql.scalar(locked) or 0, work.sql.scalar(unknown) or 0
