"""From scores to an outcome."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from inkgate.vocabulary import MIN_REFERENCES, Concern, Outcome, Reason


@dataclass(frozen=True)
class Policy:
    """Three zones: accepted from `accept` up, rejected below `reject`, borderline between."""

    accept: float
    reject: float

    def __post_init__(self) -> None:
        if not self.reject <= self.accept:
            raise ValueError("a policy's reject threshold cannot be above its accept threshold")


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: Reason | Concern | None = None

    def __str__(self) -> str:
        return f"{self.outcome} ({self.reason})" if self.reason else self.outcome


def overriding_concern(replay: bool, references: int, locked: bool = False) -> Concern | None:
    """Why a probe goes to an operator whatever its score. The gravest comes first."""
    if replay:
        return Concern.REPLAY
    if locked:
        return Concern.LOCKED
    return Concern.FEW_REFERENCES if references < MIN_REFERENCES else None


def decide(policy: Policy, scores: Sequence[float]) -> Outcome:
    """Judge one score, or a sign-again pair by its mean: the better one would reward retries."""
    score = fmean(scores)
    if score >= policy.accept:
        return Outcome.ACCEPTED
    return Outcome.REJECTED if score < policy.reject else Outcome.REFERRED
