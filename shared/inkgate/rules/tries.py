"""Visits, and counting them towards a lock. A visit is one try, however many looks it takes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from inkgate.rules.finding import Finding, invalid, referred
from inkgate.rules.looks import SIGN_AGAIN, Look, Policies, Policy, borderline, judge, policy_for
from inkgate.rules.pages import NAME_THE_FIELD
from inkgate.vocabulary import Concern, Outcome, Reason, Risk

VISIT_TIME = timedelta(minutes=5)
LOCK_AFTER = 3  # tries in a row, unless a site says otherwise


@dataclass(frozen=True)
class Visit:
    """One person's signatures at one station, judged together."""

    id: str
    station: str
    began_at: datetime
    looks: tuple[Look, ...] = ()


@dataclass(frozen=True)
class Tries:
    failures: int = 0  # in a row
    locked: bool = False
    total: int = 0  # never falls, so a review can tell whether anyone has tried since
    waiting: Visit | None = None  # its `sign_again` is unanswered

    def cleared(self) -> "Tries":
        return Tries(total=self.total)


@dataclass(frozen=True)
class Verification:
    tries: Tries
    finding: Finding
    visit: Visit
    thresholds: tuple[float, float]  # to accept and to reject, at this look


def verify(
    tries: Tries, look: Look, arrival: Visit, policies: Policies, lock_after: int
) -> Verification:
    """`arrival` is the visit that this look begins, unless it answers a `sign_again`."""
    answered = visit_under_way(tries, arrival.station, arrival.began_at)
    visit = answered or arrival
    looks = (*visit.looks, look)
    policy = policy_for(looks, policies)
    thresholds = policy.accept_at(len(looks)), policy.reject
    # The try that locked the subject may still finish its own looks.
    if referral := _whatever_the_score(look, tries.locked and not answered):
        # It tells a forger nothing, so it costs the customer nothing.
        return Verification(tries, referral, visit, thresholds)

    visit, finding = replace(visit, looks=looks), judge(looks, policy)
    if not answered:
        # Counted at its first look, so that walking away from `sign_again` gains nothing.
        failures = tries.failures + 1
        tries = Tries(failures, failures >= lock_after, tries.total + 1)
    tries = replace(tries, waiting=visit if finding == SIGN_AGAIN else None)
    if finding.outcome is Outcome.ACCEPTED:
        tries = tries.cleared()
    elif tries.locked and not answered:
        finding = finding.alerting(Concern.LOCKED)
    return Verification(tries, finding, visit, thresholds)


def play_visit(looks: Iterable[Look], policy: Policy) -> tuple[Finding, int]:
    """One visit to a subject with no history, and how many of the looks it asked for.

    If they run out first, it is referred.
    """
    tries, policies = Tries(), dict.fromkeys(Risk, policy)
    arrival = Visit("", "", datetime.min.replace(tzinfo=UTC))
    unfinished = referred(Concern.BORDERLINE), 0
    for taken, look in enumerate(looks, 1):
        done = verify(tries, look, arrival, policies, LOCK_AFTER)
        if done.finding != SIGN_AGAIN:
            return done.finding, taken
        tries, unfinished = done.tries, (borderline(look), taken)
    return unfinished


def visit_under_way(tries: Tries, station: str, now: datetime) -> Visit | None:
    visit = tries.waiting
    if visit and visit.station == station and now - visit.began_at < VISIT_TIME:
        return visit
    return None


def _whatever_the_score(look: Look, locked: bool) -> Finding | None:
    """The gravest concern comes first."""
    if look.replay:
        return referred(Concern.REPLAY, alert=True)
    if locked:
        return referred(Concern.LOCKED, alert=True)
    if look.unfit:
        return referred(Concern.UNFIT_TEMPLATE, alert=True)
    if look.crowded:
        return invalid(Reason.SEVERAL_SIGNATURES, NAME_THE_FIELD)
    return None
