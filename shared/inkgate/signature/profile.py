"""The thresholds that a site decides by, and the error rates behind them."""

import hashlib
from bisect import bisect
from importlib.resources import files
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from inkgate.rules.looks import Policy
from inkgate.signature.tuning import SLANT_LIMIT
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName, Risk

_STRICT = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Tier(BaseModel):
    """The thresholds for templates whose references weigh this much, up to the next tier's."""

    model_config = _STRICT

    references: int
    policies: dict[Risk, Policy]
    learn_from: float  # a signature that scores this much alone may become a reference
    # Evenly spaced quantiles of the calibration scores, from the lowest to the highest.
    genuine_scores: tuple[float, ...] = Field(min_length=2)
    forged_scores: tuple[float, ...] = Field(min_length=2)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if missing := {Risk.LOW, Risk.HIGH} - set(self.policies):
            raise ValueError(f"there is no policy for {' or '.join(sorted(missing))} risk")
        low, high = self.policies[Risk.LOW], self.policies[Risk.HIGH]
        laxer = any(accept < low.accept_at(look) for look, accept in enumerate(high.accept, 1))
        if laxer or high.for_one_look < low.for_one_look:
            raise ValueError("the high-risk policy accepts scores that the low-risk one does not")
        if self.learn_from < low.accept[0]:
            raise ValueError("learn_from is below the threshold for acceptance")
        return self

    def without(self, allowance: float) -> Self:
        """Returns the tier with an allowance added to the bars for high risk and learning.

        The forgeries that score highest are of erratic writers, so it must not count there.
        """
        high = self.policies[Risk.HIGH].shifted(allowance)
        policies, learn_from = self.policies | {Risk.HIGH: high}, self.learn_from + allowance
        return self.model_copy(update={"policies": policies, "learn_from": learn_from})

    def shifted(self, by: float) -> Self:
        """Moves the low-risk accept thresholds, keeping them between minimal and high risk's."""
        low = self.policy(Risk.LOW).shifted(by, floor=self.policy(Risk.MINIMAL))
        policies = self.policies | {
            Risk.LOW: low,
            Risk.HIGH: self.policy(Risk.HIGH).shifted(0, floor=low),
        }
        learn_from = max(self.learn_from, policies[Risk.HIGH].accept[0])
        return self.model_copy(update={"policies": policies, "learn_from": learn_from})

    def policy(self, risk: Risk, unattended: bool = False) -> Policy:
        """Returns the policy for a risk. With none for minimal risk, that is treated as low."""
        policy = self.policies.get(risk, self.policies[Risk.LOW])
        return policy.unattended() if unattended else policy

    @property
    def genuine_referred(self) -> float:
        """The share of genuine signatures that are referred at one look, at low risk."""
        low = self.policies[Risk.LOW]
        return self.error_rates(low.for_one_look)[1] - self.error_rates(low.reject)[1]

    def error_rates(self, score: float) -> tuple[float, float]:
        """Returns the share of skilled forgeries that score this high, and of genuine this low."""
        return 1 - _share_below(score, self.forged_scores), _share_below(score, self.genuine_scores)


class Profile(BaseModel):
    model_config = _STRICT

    matcher: MatcherName
    engine_version: int
    slant_limit: float = Field(default=SLANT_LIMIT, gt=0)
    tiers: tuple[Tier, ...]

    @model_validator(mode="after")
    def _covers_every_template(self) -> Self:
        counts = [tier.references for tier in self.tiers]
        if counts[:1] != [1] or counts != sorted(set(counts)):
            raise ValueError("the tiers must start at 1 reference, and rise")
        return self

    @property
    def name(self) -> str:
        """A digest of all its numbers, by which outcomes and the audit trail know it."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]

    @property
    def least_shift(self) -> float:
        """How far `shifted` may lower the thresholds: to those that only keep strangers out."""
        return min(
            tier.policy(Risk.MINIMAL).accept[0] - tier.policy(Risk.LOW).accept[0]
            for tier in self.tiers
        )

    def shifted(self, by: float) -> Self:
        return self.model_copy(update={"tiers": tuple(tier.shifted(by) for tier in self.tiers)})

    def tier(self, references: int = DEFAULT_REFERENCES, allowance: float = 0) -> Tier:
        """Returns the thresholds for one template, by the weight of its references."""
        tier = next(tier for tier in reversed(self.tiers) if tier.references <= references)
        return tier.without(allowance) if allowance else tier

    def policy(self, references: int = DEFAULT_REFERENCES) -> Policy:
        """Returns the low-risk policy, which no allowance changes."""
        return self.tier(references).policies[Risk.LOW]


def default_profile(matcher: MatcherName) -> Profile:
    return Profile.model_validate_json(
        (files(__package__) / f"profiles/{matcher}.json").read_text()
    )


def _share_below(score: float, quantiles: tuple[float, ...]) -> float:
    """Interpolates between the two quantiles that lie on either side of a score."""
    ordered = sorted(quantiles)
    above = bisect(ordered, score)
    if above in (0, len(ordered)):
        return float(above > 0)
    low, high = ordered[above - 1 : above + 1]
    return (above - 1 + (score - low) / (high - low)) / (len(ordered) - 1)
