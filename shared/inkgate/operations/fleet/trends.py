"""How stations have been doing, from the monitor's hourly tallies."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from sqlalchemy import select

from inkgate.store.figures import HOUR, hour_of
from inkgate.store.tables import FLEET, Tally
from inkgate.store.work import Store
from inkgate.vocabulary import Concern, Outcome, Reason

# A second look is normal service, and a wait in a queue is not the station's fault.
_NOT_RECAPTURES = {*Outcome, Reason.SIGN_AGAIN, Reason.EXPIRED, Concern.SHADOW} - {Outcome.INVALID}
# A healthy station asks for one capture in twenty again. One or two slips prove nothing.
_HIGH_RATE, _LEAST_UNUSABLE = 0.25, 3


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
    def fails_often(self) -> bool:
        rate = self.recapture_rate or 0
        return rate >= _HIGH_RATE and round(rate * self.captures) >= _LEAST_UNUSABLE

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


def step_starts(now: datetime, steps: int, step: timedelta) -> list[datetime]:
    """Returns when each step of a chart starts. The last step ends with this hour."""
    return [hour_of(now) + HOUR - step * back for back in range(steps, 0, -1)]


def trends(store: Store, stations: Sequence[str], steps: int, step: timedelta) -> dict[str, Trend]:
    """Returns each station's trend, and the fleet's under FLEET."""
    with store.read() as work:
        starts = step_starts(work.now, steps, step)
        names = [*stations, FLEET]
        found = {name: Trend(Totals(), {start: Totals() for start in starts}) for name in names}
        query = select(Tally).where(
            Tally.station.in_(names), Tally.hour >= starts[0], Tally.hour < starts[-1] + step
        )
        for tally in work.sql.scalars(query):
            found[tally.station].total.add(tally)
            found[tally.station].steps[starts[(tally.hour - starts[0]) // step]].add(tally)
    return found
