"""Counting visits and reviews by site, for the overview."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, func, select, true

from inkgate.rules.reviews import Effect
from inkgate.store.tables import FLEET, ReviewStep, SiteTally, StoredVisit
from inkgate.store.work import Work
from inkgate.vocabulary import Review, VisitResult

HOUR = timedelta(hours=1)

ENDINGS = {
    VisitResult.ACCEPTED: "accepted",
    VisitResult.REFERRED: "referred",
    VisitResult.REJECTED: "rejected",
    VisitResult.ABANDONED: "unfinished",
    VisitResult.OPEN: "unfinished",
}


@dataclass
class Figures:
    """Visits by how they ended, before any review, and reviews by how they did."""

    accepted: int = 0
    referred: int = 0
    rejected: int = 0
    unfinished: int = 0
    answered: int = 0
    lapsed: int = 0
    waited_seconds: float = 0
    longest_seconds: float = 0

    def add(self, other: "Figures") -> None:
        for name in FIGURES:
            both = getattr(self, name), getattr(other, name)
            setattr(self, name, max(both) if name == "longest_seconds" else sum(both))

    @property
    def visits(self) -> int:
        return self.accepted + self.referred + self.rejected + self.unfinished

    @property
    def shares(self) -> Mapping[str, float | None]:
        visits = self.visits
        return {end: getattr(self, end) / visits if visits else None for end in ENDINGS.values()}

    @property
    def mean_seconds(self) -> float | None:
        return self.waited_seconds / self.answered if self.answered else None


FIGURES = [each.name for each in fields(Figures)]


def hour_of(moment: datetime) -> datetime:
    return moment.replace(minute=0, second=0, microsecond=0)


def tallied_until(work: Work) -> datetime | None:
    last = work.sql.scalar(select(func.max(SiteTally.hour)).where(SiteTally.site == FLEET))
    return last and last + HOUR


def count_by_site(
    work: Work, since: datetime, until: datetime, among: ColumnElement[bool] | None = None
) -> dict[str, Figures]:
    """Counts visits by the time when they began, and reviews by the time when they ended."""
    among = true() if among is None else among
    found: defaultdict[str, Figures] = defaultdict(Figures)
    kinds = StoredVisit.site, StoredVisit.result
    visits = select(*kinds, func.count()).where(among, StoredVisit.result.in_(ENDINGS))
    visits = visits.where(~StoredVisit.shadow)
    visits = visits.where(StoredVisit.began_at >= since, StoredVisit.began_at < until)
    for site, result, count in work.sql.execute(visits.group_by(*kinds)):
        found[site].add(Figures(**{ENDINGS[result]: count}))

    # A correction moves `reviewed_at`, and is no new review.
    answered_at = select(func.min(ReviewStep.at)).where(
        ReviewStep.decision_id == StoredVisit.decision_id, ReviewStep.kind == Effect.SETTLED
    )
    ended = select(
        StoredVisit.site, StoredVisit.review, StoredVisit.at, answered_at.scalar_subquery()
    ).where(StoredVisit.reviewed_at >= since, StoredVisit.reviewed_at < until, among)
    for site, review, opened_at, ended_at in work.sql.execute(ended):
        if review is Review.LAPSED:
            found[site].lapsed += 1
        elif ended_at and ended_at >= since:
            seconds = (ended_at - opened_at).total_seconds()
            found[site].add(Figures(answered=1, waited_seconds=seconds, longest_seconds=seconds))
    return found
