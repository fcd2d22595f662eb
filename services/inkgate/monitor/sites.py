"""Tallies each site's visits and reviews, an hour at a time, once that hour is over."""

from sqlalchemy import func, select

from inkgate.rules.retention import TALLY_LIFE
from inkgate.rules.visits import VISIT_TIME
from inkgate.store.figures import HOUR, Figures, count_by_site, hour_of, tallied_until
from inkgate.store.tables import FLEET, Decision, SiteTally
from inkgate.store.work import Store


def tally_sites(store: Store) -> None:
    while _tally_next_hour(store):
        pass


def _tally_next_hour(store: Store) -> bool:
    # Counted outside the write lock, which in SQLite would hold up verdicts.
    with store.read() as work:
        last = tallied_until(work)
        first = last or work.sql.scalar(select(func.min(Decision.at)))
        hour = hour_of(max(first or work.now, work.now - TALLY_LIFE))
        if work.now < hour + HOUR + VISIT_TIME:
            return False
        sites = count_by_site(work, hour, hour + HOUR)
    with store.write() as work:
        work.advisory_lock("site tallies")
        if tallied_until(work) == last:
            for site, figures in (sites | {FLEET: Figures()}).items():
                work.sql.add(SiteTally(site=site, hour=hour, **vars(figures)))
    return True
