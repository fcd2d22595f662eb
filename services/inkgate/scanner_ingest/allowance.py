"""How many captures a station may send in a minute, and the alert when it sends more."""

import time
from collections import Counter
from contextlib import suppress

from inkgate.errors import Conflict
from inkgate.protocol.messages import Ticket
from inkgate.store.alerts import raise_event
from inkgate.store.work import Store
from inkgate.vocabulary import Concern

_MINUTE = 60
# A flood must not become a flood of writes.
_ALERT_EVERY_SECONDS = 10


class Allowance:
    def __init__(self, store: Store) -> None:
        self._store = store
        # This process's own count, for when Redis, which has every replica's, is away.
        self._counts: Counter[str] = Counter()
        self._minute_ends = 0.0
        self._turned_away: set[str] = set()
        self._alerted_at: dict[str, float] = {}

    def admits(self, station: str) -> bool:
        if time.monotonic() > self._minute_ends:
            self._counts, self._minute_ends = Counter(), time.monotonic() + _MINUTE
        self._counts[station] += 1
        count = self._store.cache.count_capture(station, _MINUTE) or self._counts[station]
        return count <= self._store.settings.station_captures_per_minute

    def note_turned_away(self, station: str) -> None:
        self._turned_away.add(station)

    def alert_if_turned_away(self, ticket: Ticket) -> None:
        station, now = ticket.station, time.monotonic()
        if station not in self._turned_away:
            return
        if now >= self._alerted_at.get(station, -_MINUTE) + _ALERT_EVERY_SECONDS:
            limit = self._store.settings.station_captures_per_minute
            # With a conflict, a replica has just raised the same alert.
            with suppress(Conflict), self._store.write() as work:
                alert = raise_event(work, Concern.STATION_FLOODING, ticket.site, station, None)
                alert.detail = (
                    f"{station} sent over {limit} captures in a minute, or more at once than "
                    "its share, and was told `busy`."
                )
            self._alerted_at[station] = now
        self._turned_away.discard(station)
