"""The report's figures. Each is one grouping query, so a million visits take seconds."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from datetime import date, datetime
from itertools import accumulate

from pydantic import BaseModel
from sqlalchemy import func

from inkgate.operations.records.outcomes import OutcomeView, view_of
from inkgate.operations.reports.coverage import Coverage
from inkgate.operations.reports.replaying import Rejudged, compare_with
from inkgate.rules.reviews import ANSWERS
from inkgate.signature import Profile
from inkgate.store import database
from inkgate.store.figures import ENDINGS, Figures
from inkgate.store.tables import Decision, StoredVisit
from inkgate.store.work import Store, Work
from inkgate.vocabulary import Concern, Review, Risk, VisitResult

_DISPUTES_LISTED = 100
_SHOWN = (*ANSWERS, Review.LAPSED, Review.PENDING)
_BY_SCORE = (Concern.BORDERLINE, Concern.FEW_REFERENCES)
_THRESHOLDS = 20  # about so many steps span the borderline


class Outcomes(BaseModel):
    """Visits by how they ended, before any review."""

    references: int | None  # none for them all
    visits: int
    counts: dict[str, int]
    shares: dict[str, float | None]


class Answers(BaseModel):
    """The reviews of visits whose mean score lay in one band."""

    score_from: float | None  # none for those that no score decided
    score_below: float | None
    counts: dict[Review, int]


class Day(BaseModel):
    """How one day's visits scored on their first signature."""

    day: date
    visits: int
    lowest_tenth: float
    median: float


class Threshold(BaseModel):
    """The cost of deciding every visit on its first signature, and accepting from this score."""

    accept_from: float
    referred: float
    forgers_passing: float  # the profile's estimate, for these visits' numbers of references


class Report(BaseModel):
    since: datetime | None
    until: datetime | None
    site: str | None
    station: str | None
    profile: str  # the one whose estimates are given
    latest_profile: str | None  # the one that decided the latest of these visits
    in_shadow: int
    outcomes: Outcomes
    by_references: list[Outcomes]
    referrals: dict[str, int]  # by cause
    reviews: list[Answers]
    disputed_acceptances: int
    latest_disputed: list[OutcomeView]
    drift: list[Day]
    thresholds: list[Threshold]
    candidate: Rejudged | None


def make_report(
    store: Store, coverage: Coverage, profile: Profile, candidate: Profile | None = None
) -> Report:
    """Makes the report, by the `profile` in force, with what a `candidate` would change."""
    step = _round_step(profile)
    with store.read() as work, database.without_timeouts(work.connection):
        total, by_references, causes, in_shadow = _outcomes(work, coverage)
        unscored = sum(count for cause, count in causes.items() if cause not in _BY_SCORE)
        accepted = StoredVisit.result == VisitResult.ACCEPTED
        disputed = StoredVisit.disputed & (accepted | (StoredVisit.review == Review.CONFIRMED))
        ids = work.sql.scalars(coverage.visits(StoredVisit.decision_id).where(disputed)).all()
        latest = sorted(ids, reverse=True)[:_DISPUTES_LISTED]
        last = coverage.first_looks(profile, Decision.profile)
        return Report(
            **{name: getattr(coverage, name) for name in ("since", "until", "site", "station")},
            profile=profile.name,
            latest_profile=work.sql.scalar(last.order_by(StoredVisit.id.desc()).limit(1)),
            in_shadow=in_shadow,
            outcomes=_view(None, total),
            by_references=[_view(*each) for each in sorted(by_references.items())],
            referrals=dict(causes.most_common()),
            reviews=_answers(work, coverage, 2 * step),
            disputed_acceptances=len(ids),
            latest_disputed=[view_of(work.sql.get_one(Decision, each)) for each in latest],
            drift=_drift(work, coverage, profile, step / 10),
            thresholds=_thresholds(work, coverage, profile, step, unscored / max(total.visits, 1)),
            candidate=compare_with(work, coverage, candidate) if candidate else None,
        )


def _round_step(profile: Profile) -> float:
    """Returns a step of 1, 2 or 5 times a power of ten, to suit the matcher's scale."""
    tier = profile.tier()
    rough = (tier.policy(Risk.HIGH).accept[0] - tier.policy(Risk.LOW).reject) / _THRESHOLDS or 1
    unit = 10.0 ** math.floor(math.log10(rough))
    return next(each * unit for each in (1, 2, 5, 10) if each * unit >= rough)


def _outcomes(
    work: Work, coverage: Coverage
) -> tuple[Figures, dict[int, Figures], Counter[str], int]:
    kinds = StoredVisit.references, StoredVisit.result, StoredVisit.concern, StoredVisit.shadow
    total, by_references = Figures(), defaultdict[int, Figures](Figures)
    causes, in_shadow = Counter[str](), 0
    for references, result, concern, shadow, count in work.sql.execute(
        coverage.visits(*kinds, func.count()).group_by(*kinds)
    ):
        for figures in (total, by_references[references]):
            figures.add(Figures(**{ENDINGS[result]: count}))
        in_shadow += shadow * count
        if concern and concern is not Concern.UNUSABLE:
            causes[concern] += count
    unusable = coverage.visits(Decision.reason, func.count()).where(
        StoredVisit.concern == Concern.UNUSABLE
    )
    unusable = unusable.join(Decision, Decision.id == StoredVisit.id).group_by(Decision.reason)
    causes.update(dict(work.sql.execute(unusable).all()))
    return total, by_references, causes, in_shadow


def _view(references: int | None, figures: Figures) -> Outcomes:
    counts = {ending: getattr(figures, ending) for ending in figures.shares}
    return Outcomes(
        references=references, visits=figures.visits, counts=counts, shares=dict(figures.shares)
    )


def _answers(work: Work, coverage: Coverage, width: float) -> list[Answers]:
    band = func.floor(func.coalesce(StoredVisit.mean, 0) / width).label("band")
    kinds = StoredVisit.mean.is_(None).label("unscored"), band, StoredVisit.review
    query = coverage.visits(*kinds, func.count()).where(StoredVisit.review.is_not(None))
    bands = defaultdict[tuple[bool, int], dict[Review, int]](lambda: dict.fromkeys(_SHOWN, 0))
    for unscored, number, review, count in work.sql.execute(query.group_by(*kinds)):
        bands[unscored, int(number)][review] = count
    return [
        Answers(
            score_from=None if unscored else round(number * width, 9),
            score_below=None if unscored else round((number + 1) * width, 9),
            counts=counts,
        )
        for (unscored, number), counts in sorted(bands.items())
    ]


def _drift(work: Work, coverage: Coverage, profile: Profile, width: float) -> list[Day]:
    day = database.utc_day(work.connection, StoredVisit.began_at).label("day")
    band = func.floor(Decision.score / width).label("band")
    query = coverage.first_looks(profile, day, band, func.count()).group_by(day, band)
    days = defaultdict[str, list[tuple[float, int]]](list)
    for name, number, count in work.sql.execute(query.order_by(day, band)):
        days[name].append((round((number + 0.5) * width, 9), count))

    def quantile(scores: list[tuple[float, int]], share: float) -> float:
        below = list(accumulate(count for _, count in scores))
        return scores[bisect_left(below, share * below[-1])][0]

    return [
        Day(
            day=date.fromisoformat(name),
            visits=sum(count for _, count in scores),
            lowest_tenth=quantile(scores, 0.1),
            median=quantile(scores, 0.5),
        )
        for name, scores in days.items()
    ]


def _thresholds(
    work: Work, coverage: Coverage, profile: Profile, step: float, unscored: float
) -> list[Threshold]:
    """Prices each threshold. `unscored` is the share of visits that no score could pass."""
    band = func.floor(Decision.score / step).label("band")
    spared = ((Decision.score >= Decision.reject_below) | Decision.doubtful).label("spared")
    kinds = StoredVisit.references, band, spared
    query = coverage.first_looks(profile, *kinds, func.count()).where(StoredVisit.mean.is_not(None))
    references, not_rejected = Counter[int](), Counter[int]()
    for count_of_references, number, is_spared, count in work.sql.execute(query.group_by(*kinds)):
        references[count_of_references or 1] += count
        not_rejected[int(number)] += count * bool(is_spared)
    if not references:
        return []

    def at(number: int) -> Threshold:
        score, scored = round(number * step, 9), references.total()
        below = sum(count for each, count in not_rejected.items() if each < number)
        passing = (n * profile.tier(count).error_rates(score)[0] for count, n in references.items())
        referred = unscored + (1 - unscored) * below / scored
        return Threshold(
            accept_from=score, referred=referred, forgers_passing=sum(passing) / scored
        )

    first = math.ceil(profile.policy().reject / step)
    return [at(number) for number in range(first, first + _THRESHOLDS + 5)]
