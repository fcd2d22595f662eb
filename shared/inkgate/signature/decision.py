"""From scores to an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from inkgate.vocabulary import Outcome


@dataclass(frozen=True)
class Policy:
    """Three zones: accepted from `accept` up, rejected below `reject`, borderline between."""

    accept: float
    reject: float

    def __post_init__(self) -> None:
        if not self.reject <= self.accept:
            raise ValueError("a policy's reject threshold cannot be above its accept threshold")


def decide(policy: Policy, scores: Sequence[float]) -> Outcome:
    """Judge one score, or a sign-again pair by its mean: the better one would reward retries."""
    score = fmean(scores)
    if score >= policy.accept:
        return Outcome.ACCEPTED
    return Outcome.REJECTED if score < policy.reject else Outcome.REFERRED
