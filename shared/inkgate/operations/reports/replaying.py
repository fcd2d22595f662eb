"""The record's visits, judged again by other thresholds."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple

from pydantic import BaseModel
from sqlalchemy import ColumnElement

from inkgate.operations.reports.coverage import Coverage, on_the_scale_of
from inkgate.rules.looks import SIGN_AGAIN, Look, Policy, judge
from inkgate.signature import Profile
from inkgate.store.figures import ENDINGS
from inkgate.store.tables import Decision, StoredVisit
from inkgate.store.work import Work
from inkgate.vocabulary import Review, Risk, VisitResult


class Recorded(NamedTuple):
    """A visit that its scores decided."""

    ending: str
    references: int
    unattended: bool
    allowance: float
    looks: list[Look]
    forged: bool  # a reviewer refused it, or it was disputed


class Change(BaseModel):
    was: str
    would_be: str  # `unfinished` where a further signature would have been asked for
    visits: int
    refused_or_disputed: int


class Rejudged(BaseModel):
    profile: str
    visits: int  # that were judged again
    changes: list[Change]


def compare_with(work: Work, coverage: Coverage, candidate: Profile) -> Rejudged:
    visits, forged = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for visit, ending in judged_again(recorded_visits(work, coverage, candidate), candidate):
        visits[visit.ending, ending] += 1
        forged[visit.ending, ending] += visit.forged
    changes = [
        Change(was=was, would_be=would_be, visits=count, refused_or_disputed=forged[was, would_be])
        for (was, would_be), count in sorted(visits.items())
        if was != would_be
    ]
    return Rejudged(profile=candidate.name, visits=visits.total(), changes=changes)


def recorded_visits(
    work: Work, coverage: Coverage, profile: Profile, *only: ColumnElement[bool]
) -> Iterator[Recorded]:
    forged = StoredVisit.disputed | StoredVisit.review.is_not_distinct_from(Review.REFUSED)
    query = coverage.visits(
        *(StoredVisit.id, StoredVisit.result, StoredVisit.references, StoredVisit.unattended),
        *(forged, Decision.allowance, Decision.score, Decision.risk, Decision.doubtful),
    ).join(Decision, (Decision.visit_id == StoredVisit.id) & Decision.look.is_not(None))
    query = query.where(StoredVisit.mean.is_not(None), on_the_scale_of(profile), *only)
    query = query.order_by(StoredVisit.id, Decision.look).execution_options(yield_per=10_000)
    for _, rows in groupby(work.connection.execute(query), lambda row: row[0]):
        looks = []
        for row in rows:
            _, result, references, unattended, is_forged, allowance, score, risk, doubtful = row
            looks.append(Look(score, risk, references, doubtful=doubtful))
        yield Recorded(ENDINGS[result], references, unattended, allowance or 0, looks, is_forged)


def judged_again(visits: Iterable[Recorded], profile: Profile) -> Iterator[tuple[Recorded, str]]:
    """Gives each visit with the ending that the profile would have brought it to."""

    @cache
    def policy(references: int, risk: Risk, unattended: bool, allowance: float) -> Policy:
        return profile.tier(references, allowance).policy(risk, unattended)

    for visit in visits:
        for taken in range(1, len(visit.looks) + 1):
            looks = visit.looks[:taken]
            risk = Risk.highest(*(each.risk for each in looks))
            # Only high risk has a use for the allowance, and so many would crowd the cache.
            allowance = visit.allowance if risk is Risk.HIGH else 0
            finding = judge(looks, policy(visit.references or 1, risk, visit.unattended, allowance))
            if finding is not SIGN_AGAIN:
                break
        result = VisitResult.OPEN if finding is SIGN_AGAIN else VisitResult(finding.outcome)
        yield visit, ENDINGS[result]
