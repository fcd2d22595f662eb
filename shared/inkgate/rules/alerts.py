"""Which events make one alert. They share an episode, so that one bad pen is one alert."""

from datetime import datetime, timedelta

from inkgate.vocabulary import Concern, Reason

_EPISODE_GAP = timedelta(hours=1)
_PERSONAL = {
    Concern.DAMAGED_KEY,
    Concern.LOCKED,
    Concern.REPLAY,
    Concern.LOW_ASSURANCE,
    Concern.SIGNATURE_CHANGED,
    Concern.TOO_MANY_RECAPTURES,
}
# These last until the fault is over, whether or not someone resolves the alert.
STATION_FAULTS = {Concern.STATION_FAULT, Concern.STATION_SILENT}
# These describe the station itself, and not the customers who came to it.
STATION_TROUBLES = {*STATION_FAULTS, Concern.STATION_FLOODING, Concern.STATION_SUSPECT}


def episode_of(reason: Reason | Concern, about: str, person: str = "") -> str:
    """Names an episode. `about` is a station, a queue or a server."""
    return f"{reason}:{person if reason in _PERSONAL else ''}:{about}"


def has_gone_quiet(last_event_at: datetime, now: datetime) -> bool:
    """Whether the next event starts a new episode."""
    return now - last_event_at > _EPISODE_GAP
