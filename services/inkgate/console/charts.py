"""The geometry of the charts. A template draws it as SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter

from inkgate.operations.fleet.trends import Trend
from inkgate.operations.reports.overview import Overview
from inkgate.operations.reports.report import Report
from inkgate.store.figures import Figures

WIDTH, HEIGHT = 400, 130

Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    label: str
    style: str
    overall: float | None
    values: Sequence[float | None]


@dataclass(frozen=True)
class Chart:
    title: str
    form: str
    least_top: float
    series: Sequence[Series]
    across: Sequence[str] = ()  # evenly spaced labels, where it is not the latest day or month

    @property
    def top(self) -> float:
        return _rounded_up(max(self.least_top, *self._values))

    @property
    def bottom(self) -> float:
        lowest = min(self._values)
        return -_rounded_up(-lowest) if lowest < 0 else 0

    @property
    def _values(self) -> list[float]:
        return [0, *(value or 0 for each in self.series for value in each.values)]

    def points(self, series: Series) -> list[Point]:
        top, bottom, last = self.top, self.bottom, max(len(series.values) - 1, 1)
        return [
            (round(WIDTH * index / last, 1), round(HEIGHT * (top - value) / (top - bottom), 1))
            for index, value in enumerate(series.values)
            if value is not None
        ]


def station_charts(station: Trend, fleet: Trend) -> list[Chart]:
    def both(measure: str, fleet_drawn: bool = True) -> list[Series]:
        of = attrgetter(measure)
        own, others = ([of(step) for step in each.steps.values()] for each in (station, fleet))
        return [
            Series("This station", "main", of(station.total), own),
            Series("Fleet", "fleet", of(fleet.total), others if fleet_drawn else []),
        ]

    return [
        # The fleet's volume is a sum, and would flatten one station's.
        Chart("Captures", ",.0f", 10, both("captures", fleet_drawn=False)),
        Chart("Recapture rate", ".0%", 0.1, both("recapture_rate")),
        Chart("Slant Measure", ".1f", 10, both("slant")),
        Chart("Quality", ".0f", 100, both("quality")),
    ]


def overview_charts(found: Overview) -> list[Chart]:
    def series(label: str, of: Callable[[Figures], float | None], style: str = "main") -> Series:
        return Series(label, style, of(found.total), [of(step) for step in found.steps])

    def share(ending: str, style: str = "main") -> Series:
        return series(ending.capitalize(), lambda figures: figures.shares[ending], style)

    def minutes(figures: Figures) -> float | None:
        return figures.mean_seconds and figures.mean_seconds / 60

    return [
        Chart("Visits", ",.0f", 10, [series("In all", attrgetter("visits"))]),
        Chart("Passed unaided", ".0%", 1, [share("accepted")]),
        Chart("Not passed", ".0%", 0.1, [share("referred"), share("rejected", "second")]),
        Chart("Wait for a review, in minutes", ".1f", 2, [series("Mean", minutes)]),
    ]


def report_charts(report: Report) -> list[Chart]:
    if not report.thresholds:
        return []
    referred = [each.referred for each in report.thresholds]
    forgers = [each.forgers_passing for each in report.thresholds]
    scores = [f"{each.accept_from:g}" for each in report.thresholds[::6]]
    trade = (
        Series("Referred", "main", None, referred),
        Series("Forgers passing", "second", None, forgers),
    )
    days = {each.day: each for each in report.drift}
    first, last = min(days), max(days)
    calendar = [days.get(first + timedelta(days=n)) for n in range((last - first).days + 1)]
    drift = (
        Series("Median", "main", None, [day.median if day else None for day in calendar]),
        Series(
            "Lowest tenth", "second", None, [day.lowest_tenth if day else None for day in calendar]
        ),
    )
    ends = [str(day) for day in sorted({first, last})]
    return [
        Chart("By the threshold for acceptance", ".0%", 0.1, trade, scores),
        Chart("First scores, by day", "g", 0.1, drift, ends),
    ]


def _rounded_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value)
