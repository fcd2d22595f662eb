"""The thresholds that a site decides by, and the error rates behind them."""

from importlib.resources import files
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from inkgate.rules.looks import Policy
from inkgate.signature.gate import SLANT_LIMIT
from inkgate.vocabulary import MatcherName, Risk


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    matcher: MatcherName
    engine_version: int
    policies: dict[Risk, Policy]
    slant_limit: float = Field(default=SLANT_LIMIT, gt=0)
    # Evenly spaced quantiles of the calibration scores, from the lowest to the highest.
    genuine_scores: tuple[float, ...] = Field(min_length=2)
    forged_scores: tuple[float, ...] = Field(min_length=2)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if missing := set(Risk) - set(self.policies):
            raise ValueError(f"there is no policy for {' or '.join(sorted(missing))} risk")
        if self.policies[Risk.HIGH].accept < self.policies[Risk.LOW].accept:
            raise ValueError("the high-risk policy accepts scores that the low-risk one does not")
        return self

    def error_rates(self, score: float) -> tuple[float, float]:
        """The share of skilled forgeries that score this high, and of genuine ones this low."""
        return 1 - _share_below(score, self.forged_scores), _share_below(score, self.genuine_scores)


def default_profile(matcher: MatcherName) -> Profile:
    return Profile.model_validate_json(
        (files(__package__) / f"profiles/{matcher}.json").read_text()
    )


def _share_below(score: float, quantiles: tuple[float, ...]) -> float:
    return float(np.interp(score, sorted(quantiles), np.linspace(0, 1, len(quantiles))))
