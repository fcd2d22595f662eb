"""From the scores of one visit's signatures to a finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from inkgate.rules.finding import Finding, referred
from inkgate.vocabulary import DEFAULT_REFERENCES, Concern, Outcome, Reason, Risk

MAX_LOOKS = 2

SIGN_AGAIN = Finding(Outcome.RECAPTURE, Reason.SIGN_AGAIN)
BORDERLINE = referred(Concern.BORDERLINE)


@dataclass(frozen=True)
class Policy:
    """Three zones: accepted from `accept` up, rejected below `reject`, borderline between."""

    accept: float
    reject: float

    def __post_init__(self) -> None:
        if not self.reject <= self.accept:
            raise ValueError("a policy's reject threshold cannot be above its accept threshold")


Policies = Mapping[Risk, Policy]


@dataclass(frozen=True)
class Look:
    """One probe, compared with the subject's template."""

    score: float
    risk: Risk = Risk.LOW
    references: int = DEFAULT_REFERENCES
    replay: bool = False
    doubtful: bool = False  # part of it was hidden or unreadable
    unfit: bool = False  # the references are print, or more than a signature
    crowded: bool = False  # it stands among other writing, and no field was named


def policy_for(looks: Sequence[Look], policies: Policies) -> Policy:
    """A later look cannot lower the risk of an earlier one."""
    return policies[Risk.highest(*(look.risk for look in looks))]


def decide(policy: Policy, scores: Sequence[float]) -> Outcome:
    """By their mean: going by the best would reward retries."""
    score = fmean(scores)
    if score >= policy.accept:
        return Outcome.ACCEPTED
    return Outcome.REJECTED if score < policy.reject else Outcome.REFERRED


def judge(looks: Sequence[Look], policy: Policy) -> Finding:
    outcome = decide(policy, [look.score for look in looks])
    excused = outcome is Outcome.REJECTED and any(look.doubtful for look in looks)
    if outcome is not Outcome.REFERRED and not excused:
        return Finding(outcome)
    return SIGN_AGAIN if len(looks) < MAX_LOOKS else BORDERLINE
