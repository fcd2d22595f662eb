"""How visits ended and how long reviews waited, by site and over time."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import func, select

from inkgate.operations.actor import Actor
from inkgate.operations.fleet.trends import step_starts
from inkgate.store.figures import FIGURES, Figures, count_by_site, tallied_until
from inkgate.store.tables import FLEET, SiteTally, StoredVisit
from inkgate.store.tables.visits import PENDING
from inkgate.store.work import Store, Work

# Without the cast, PostgreSQL's sum of whole numbers is a decimal.
_COMBINED = [
    (func.max if column.key == "longest_seconds" else func.sum)(column).cast(column.type)
    for column in (getattr(SiteTally, name) for name in FIGURES)
]


@dataclass(frozen=True)
class Overview:
    total: Figures
    sites: dict[str, Figures]
    steps: list[Figures]
    waiting: dict[str, int]  # reviews, now


def overview(
    store: Store, actor: Actor, steps: int, step: timedelta, site: str | None = None
) -> Overview:
    """Returns the figures of the actor's sites, or of one `site` among them."""
    actor = actor.narrowed_to(site) if site else actor
    total, over_time = Figures(), [Figures() for _ in range(steps)]
    sites: defaultdict[str, Figures] = defaultdict(Figures)
    with store.read() as work:
        tallied = tallied_until(work)
        for start, in_step in zip(step_starts(work.now, steps, step), over_time, strict=True):
            for name, figures in _by_site(work, actor, start, start + step, tallied or start):
                for sum_ in (total, in_step, sites[name]):
                    sum_.add(figures)
        pending = select(StoredVisit.site, func.count()).where(PENDING, actor.may_see(StoredVisit))
        waiting = dict(work.sql.execute(pending.group_by(StoredVisit.site)).all())
    return Overview(
        total, {name: sites[name] for name in sorted({*sites, *waiting})}, over_time, waiting
    )


def _by_site(
    work: Work, actor: Actor, since: datetime, until: datetime, tallied: datetime
) -> Iterator[tuple[str, Figures]]:
    """Yields figures from the monitor's tallies, and from the visits that it has not reached."""
    stored = select(SiteTally.site, *_COMBINED).where(
        SiteTally.hour >= since,
        SiteTally.hour < min(until, tallied),
        SiteTally.site != FLEET,
        actor.may_see(SiteTally),
    )
    for site, *values in work.sql.execute(stored.group_by(SiteTally.site)):
        yield site, Figures(*values)
    if tallied < until:
        among = actor.may_see(StoredVisit)
        yield from count_by_site(work, max(since, tallied), until, among).items()
