"""From the scores of one visit's signatures to a finding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import fmean

from inkgate.rules.finding import Finding, referred
from inkgate.vocabulary import DEFAULT_REFERENCES, MIN_REFERENCES, Concern, Outcome, Reason, Risk

MAX_LOOKS = 3

SIGN_AGAIN = Finding(Outcome.RECAPTURE, Reason.SIGN_AGAIN)


@dataclass(frozen=True)
class Policy:
    """A visit's mean score is accepted from `accept` up, rejected below `reject`, else borderline.

    There is an accept threshold for each look, and they fall as evidence grows. The reject
    threshold stays: one who signs oddly today does so every time, and should meet an operator.
    """

    accept: tuple[float, ...]
    reject: float
    swing: float = inf  # how far a hand's further signatures may score from its mean so far
    # For a signature that no other can follow. One chance, and not three, allows a lower bar.
    alone: float | None = None

    def __post_init__(self) -> None:
        if not 1 <= len(self.accept) <= MAX_LOOKS:
            raise ValueError(f"a policy has an accept threshold for each of 1 to {MAX_LOOKS} looks")
        if not self.reject <= min(*self.accept, self.for_one_look):
            raise ValueError("a policy's reject threshold cannot be above its accept threshold")

    def accept_at(self, look: int) -> float:
        """Returns the threshold at a look, from 1. A visit can outlast a profile that had more."""
        return self.accept[min(look, len(self.accept)) - 1]

    @property
    def for_one_look(self) -> float:
        return self.accept[0] if self.alone is None else self.alone

    def unattended(self) -> "Policy":
        """Returns the policy where nobody can sign again."""
        return Policy((self.for_one_look,), self.reject)

    def shifted(self, by: float, floor: "Policy | None" = None) -> "Policy":
        """Returns the policy with its accept thresholds moved, though none below `floor`'s."""
        floor = floor or Policy((self.reject,), self.reject)
        accept = (max(each + by, floor.accept_at(look)) for look, each in enumerate(self.accept, 1))
        alone = max(self.for_one_look + by, floor.for_one_look)
        return replace(self, accept=tuple(accept), alone=alone)

    @property
    def middle(self) -> float:
        """The score halfway between rejection and acceptance at the first look."""
        return (self.accept[0] + self.reject) / 2


Policies = Mapping[Risk, Policy]


@dataclass(frozen=True)
class Look:
    """One probe, compared with the subject's template."""

    score: float
    risk: Risk = Risk.LOW
    references: int = DEFAULT_REFERENCES  # by weight
    replay: bool = False
    doubtful: bool = False  # part of it was hidden or unreadable
    unfit: bool = False  # the references are print, or more than a signature
    not_found: bool = False  # the field holds much writing, and none of it fits


def policy_for(looks: Sequence[Look], policies: Policies) -> Policy:
    """Returns the policy for the highest of their risks, so that a later look cannot lower it."""
    return policies[Risk.highest(*(look.risk for look in looks))]


def decide(policy: Policy, scores: Sequence[float]) -> Outcome:
    """Judges a visit's scores by their mean. Going by the best would reward retries.

    A look that would be rejected alone may be another person's, so it bars an acceptance.
    """
    mean = fmean(scores)
    if mean >= policy.accept_at(len(scores)) and min(scores) >= policy.reject:
        return Outcome.ACCEPTED
    return Outcome.REJECTED if mean < policy.reject else Outcome.REFERRED


def could_change(policy: Policy, scores: Sequence[float]) -> bool:
    """Whether the looks that are left could take the mean out of the borderline."""
    mean, taken = fmean(scores), len(scores)
    for look in range(taken + 1, len(policy.accept) + 1):
        reach = policy.swing * (look - taken) / look
        could_pass = mean + reach >= policy.accept_at(look) and min(scores) >= policy.reject
        if could_pass or mean - reach < policy.reject:
            return True
    return False


def judge(looks: Sequence[Look], policy: Policy) -> Finding:
    scores = [look.score for look in looks]
    outcome = decide(policy, scores)
    excused = any(look.doubtful for look in looks) and min(scores) < policy.reject
    if outcome is Outcome.ACCEPTED or (outcome is Outcome.REJECTED and not excused):
        return Finding(outcome)
    # An excused visit can only be referred, but its operator should have one clear signature.
    spoilt = scores[-1] < policy.reject and len(scores) < len(policy.accept)
    again = spoilt if excused else could_change(policy, scores)
    return SIGN_AGAIN if again else borderline(looks[-1])


def borderline(last: Look) -> Finding:
    few = last.references < MIN_REFERENCES
    return referred(Concern.FEW_REFERENCES if few else Concern.BORDERLINE)
