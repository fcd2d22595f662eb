"""The geometry of the stations' charts. The template draws it as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from inkgate.operations.trends import Trend

WIDTH, HEIGHT = 400, 130

Point = tuple[float, float]


@dataclass(frozen=True)
class Chart:
    title: str
    top: float
    form: str
    own: float | None
    all: float | None
    station: list[Point]
    fleet: list[Point]


def charts_for(station: Trend, fleet: Trend) -> list[Chart]:
    def chart(title: str, measure: str, form: str, least_top: float, both: bool = True) -> Chart:
        own, all_ = (
            [getattr(step, measure) for step in trend.steps.values()] for trend in (station, fleet)
        )
        others = all_ if both else []
        top = _round_up(max(least_top, *(value or 0 for value in own + others)))
        overall = getattr(station.total, measure), getattr(fleet.total, measure)
        return Chart(title, top, form, *overall, _points(own, top), _points(others, top))

    return [
        # The fleet's volume is a sum, and would flatten one station's.
        chart("Captures", "captures", ",.0f", 10, both=False),
        chart("Recapture rate", "recapture_rate", ".0%", 0.1),
        chart("Slant Measure", "slant", ".1f", 10),
        chart("Quality", "quality", ".0f", 100),
    ]


def _round_up(value: float) -> float:
    unit = 10.0 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value)


def _points(values: Sequence[float | None], top: float) -> list[Point]:
    return [
        (round(WIDTH * index / (len(values) - 1), 1), round(HEIGHT * (1 - value / top), 1))
        for index, value in enumerate(values)
        if value is not None
    ]
