"""Counting visits and reviews by site, for the overview."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, exists, func, select, true
from sqlalchemy.orm import aliased

from inkgate.rules.reviews import Step
from inkgate.store.tables import FLEET, Decision, ReviewStep, SiteTally
from inkgate.store.work import Work
from inkgate.vocabulary import Outcome, Purpose, Reason, Review

HOUR = timedelta(hours=1)

# A visit that ends on a recapture was asked to sign again, and did not.
_ENDINGS = {
    Outcome.ACCEPTED: "accepted",
    Outcome.REFERRED: "referred",
    Outcome.REJECTED: "rejected",
    Outcome.RECAPTURE: "unfinished",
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
        return {end: getattr(self, end) / visits if visits else None for end in _ENDINGS.values()}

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
    """A visit counts at the time of its last capture, and a review when it ended."""
    among = true() if among is None else among
    found: defaultdict[str, Figures] = defaultdict(Figures)
    visits = select(Decision.site, Decision.outcome, func.count()).where(
        among, Decision.at >= since, Decision.at < until, _ends_a_visit(until + HOUR)
    )
    for site, outcome, count in work.sql.execute(visits.group_by(Decision.site, Decision.outcome)):
        setattr(found[site], _ENDINGS[outcome], count)

    # A correction moves `reviewed_at`, and is no new review.
    answered_at = select(func.min(ReviewStep.at)).where(
        ReviewStep.decision_id == Decision.id, ReviewStep.kind == Step.SETTLED
    )
    ended = select(Decision.site, Decision.review, Decision.at, answered_at.scalar_subquery())
    ended = ended.where(Decision.reviewed_at >= since, Decision.reviewed_at < until, among)
    for site, review, opened_at, ended_at in work.sql.execute(ended):
        if review is Review.LAPSED:
            found[site].lapsed += 1
        elif ended_at and ended_at >= since:
            seconds = (ended_at - opened_at).total_seconds()
            found[site].add(Figures(answered=1, waited_seconds=seconds, longest_seconds=seconds))
    return found


def _ends_a_visit(horizon: datetime) -> ColumnElement[bool]:
    """No later capture of its visit came before the horizon, which keeps the search short."""

    def is_judged(capture: type[Decision]) -> ColumnElement[bool]:
        final = capture.outcome.in_([Outcome.ACCEPTED, Outcome.REFERRED, Outcome.REJECTED])
        return final | ((capture.reason == Reason.SIGN_AGAIN) & capture.visit_id.is_not(None))

    later = aliased(Decision)
    followed = exists().where(
        later.subject == Decision.subject,
        later.at > Decision.at,
        later.at < horizon,
        later.visit_id == Decision.visit_id,
        is_judged(later),
    )
    decided = Decision.outcome.in_([Outcome.ACCEPTED, Outcome.REJECTED])
    return (Decision.purpose == Purpose.VERIFY) & (decided | (is_judged(Decision) & ~followed))
