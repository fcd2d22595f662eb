"""Judging a probe within its visit, and counting visits towards a lock. A visit is one try."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import fmean

from inkgate.rules.finding import Finding, invalid, referred
from inkgate.rules.learning import qualifies
from inkgate.rules.looks import SIGN_AGAIN, Look, Policies, Policy, borderline, judge, policy_for
from inkgate.rules.pages import NOT_FOUND
from inkgate.rules.visits import UNRECORDED, Scored, Visit, is_unlike, under_way
from inkgate.vocabulary import Concern, Outcome, Reason, Review, Risk, VisitResult

LOCK_AFTER = 3  # tries in a row, unless a site says otherwise


@dataclass(frozen=True)
class Tries:
    failures: int = 0  # in a row
    locked: bool = False
    total: int = 0  # never falls, so a review can tell whether anyone has tried since

    def cleared(self) -> "Tries":
        return Tries(total=self.total)


@dataclass(frozen=True)
class Verification:
    tries: Tries
    finding: Finding
    signature: Scored
    thresholds: tuple[float, float]  # to accept and to reject, at this look
    visit: Visit | None = None  # with this look in it, if its score counted


def verify(
    tries: Tries,
    current: Sequence[Visit],
    arrival: Visit,
    look: Look,
    policies: Policies,
    lock_after: int = LOCK_AFTER,
    learn_from: float = inf,
) -> Verification:
    """Judges a look. It begins the visit `arrival`, unless it answers one of the `current` ones."""
    answered = under_way(current, arrival)
    visit = answered.with_capture(arrival) if answered else arrival
    looks = [*(each.look for each in visit.looks), look]
    policy = policy_for(looks, policies)
    policy = policy.unattended() if visit.unattended else policy
    thresholds = accept_from, reject_below = policy.accept_at(len(looks)), policy.reject
    signature = Scored(
        arrival.decision_id, look, judged=False, unlike=is_unlike(look.score, reject_below)
    )
    # A try that was begun before the lock may still finish its own looks.
    if referral := _whatever_the_score(look, tries.locked and not answered):
        # It tells a forger nothing, so it costs the customer nothing.
        return Verification(tries, referral, signature, thresholds)

    finding = judge(looks, policy)
    signature = replace(signature, judged=True, qualifies=qualifies(look, finding, learn_from))
    visit = replace(
        visit,
        signatures=(*visit.signatures, signature),
        result=VisitResult.OPEN if finding == SIGN_AGAIN else VisitResult(finding.outcome),
        concern=finding.concern,
        mean=fmean(each.score for each in looks),
        accept_from=accept_from,
        reject_below=reject_below,
        review=Review.PENDING if finding.outcome is Outcome.REFERRED and not visit.shadow else None,
    )
    if not answered and not visit.unattended:
        # Counted at its first look, so that walking away from `sign_again` gains nothing.
        failures = tries.failures + 1
        tries = Tries(failures, failures >= lock_after, tries.total + 1)
        visit = replace(visit, try_number=tries.total)
        if tries.locked and finding.outcome is not Outcome.ACCEPTED:
            finding = finding.alerting(Concern.LOCKED)
    if finding.outcome is Outcome.ACCEPTED and visit.try_number is not None:
        failures = _failures_after_accepting(visit.risk, visit.try_number, current, tries)
        tries = Tries(failures, failures >= lock_after, tries.total)
    return Verification(tries, finding, signature, thresholds, visit)


def play_visit(looks: Iterable[Look], policy: Policy) -> tuple[Finding, int]:
    """Plays one visit to a subject with no history. Returns its finding and the looks it took.

    If they run out first, it is referred.
    """
    tries, current, policies = Tries(), list[Visit](), dict.fromkeys(Risk, policy)
    unfinished = referred(Concern.BORDERLINE), 0
    for taken, look in enumerate(looks, 1):
        done = verify(tries, current, UNRECORDED, look, policies)
        if done.visit is None or done.finding != SIGN_AGAIN:
            return done.finding, taken
        tries, current, unfinished = done.tries, [done.visit], (borderline(look), taken)
    return unfinished


def _failures_after_accepting(
    risk: Risk, number: int, current: Iterable[Visit], tries: Tries
) -> int:
    """Returns the failures that an acceptance leaves: later tries, which may be anyone's."""
    accepted = [each.try_number or 0 for each in current if each.result is VisitResult.ACCEPTED]
    later = tries.total - number - sum(each > number for each in accepted)
    if risk is Risk.MINIMAL and tries.failures > later:
        # A forger can pass there, and must not earn fresh tries at a higher risk by it.
        return tries.failures - 1
    return min(tries.failures, later)


def _whatever_the_score(look: Look, locked: bool) -> Finding | None:
    """Returns the finding that no score could change, if there is one. The gravest is first."""
    if look.replay:
        return referred(Concern.REPLAY, alert=True)
    if locked:
        return referred(Concern.LOCKED, alert=True)
    if look.unfit:
        return referred(Concern.UNFIT_TEMPLATE, alert=True)
    if look.not_found:
        return invalid(Reason.SEVERAL_SIGNATURES, NOT_FOUND)
    return None
