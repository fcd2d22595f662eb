"""How stations have been doing, from the monitor's hourly tallies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import select

from inkgate.store.tables import FLEET, Tally
from inkgate.store.work import Store
from inkgate.vocabulary import Outcome, Reason

_NOT_RECAPTURES = {*Outcome, Reason.SIGN_AGAIN}


@dataclass
class Totals:
    results: Counter[str] = field(default_factory=Counter)
    measured: int = 0
    slant_sum: float = 0
    quality_sum: float = 0

    def add(self, tally: Tally) -> None:
        self.results[tally.result] += tally.captures
        self.measured += tally.measured
        self.slant_sum += tally.slant_sum
        self.quality_sum += tally.quality_sum

    @property
    def captures(self) -> int:
        return self.results.total()

    @property
    def recaptures(self) -> dict[str, float]:
        """The share of all captures that was unusable, by reason, commonest first."""
        ranked = self.results.most_common()
        return {
            name: count / self.captures for name, count in ranked if name not in _NOT_RECAPTURES
        }

    @property
    def recapture_rate(self) -> float | None:
        return sum(self.recaptures.values()) if self.captures else None

    @property
    def slant(self) -> float | None:
        return self.slant_sum / self.measured if self.measured else None

    @property
    def quality(self) -> float | None:
        return self.quality_sum / self.measured if self.measured else None


@dataclass(frozen=True)
class Trend:
    total: Totals
    steps: dict[datetime, Totals]


def trends(store: Store, stations: Sequence[str], steps: int, step: timedelta) -> dict[str, Trend]:
    """Each station's, and the fleet's under FLEET, in steps that end with this hour."""
    with store.read() as work:
        end = work.now.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
        starts = [end - step * back for back in range(steps, 0, -1)]
        names = [*stations, FLEET]
        found = {name: Trend(Totals(), {start: Totals() for start in starts}) for name in names}
        query = select(Tally).where(
            Tally.station.in_(names), Tally.hour >= starts[0], Tally.hour < end
        )
        for tally in work.sql.scalars(query):
            found[tally.station].total.add(tally)
            found[tally.station].steps[starts[(tally.hour - starts[0]) // step]].add(tally)
    return found
