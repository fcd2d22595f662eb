import pytest
from pydantic import ValidationError

from inkgate.rules.looks import Policy, decide
from inkgate.signature.profile import Profile, default_profile
from inkgate.signature.template import ENGINE_VERSION
from inkgate.vocabulary import MatcherName, Outcome, Risk


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([2], Outcome.ACCEPTED),
        ([1.9], Outcome.REFERRED),
        ([-2], Outcome.REFERRED),
        ([-2.1], Outcome.REJECTED),
        ([1, 3], Outcome.ACCEPTED),
        ([-1, 3], Outcome.REFERRED),
        ([1, -3], Outcome.REFERRED),
        ([-1, -4], Outcome.REJECTED),
    ],
)
def test_there_are_three_zones_and_a_pair_is_judged_by_its_mean(scores, expected):
    assert decide(Policy(accept=2, reject=-2), scores) is expected


@pytest.mark.parametrize("matcher", MatcherName)
def test_each_shipped_profile_is_for_this_engine_and_stricter_at_high_risk(matcher):
    profile = default_profile(matcher)
    assert (profile.matcher, profile.engine_version) == (matcher, ENGINE_VERSION)
    low, high = profile.policies[Risk.LOW], profile.policies[Risk.HIGH]
    assert low.reject < low.accept < high.accept
    assert profile.error_rates(low.accept)[0] <= 0.05
    assert profile.error_rates(low.reject)[1] <= 0.03


def changed(**fields):
    return Profile.model_validate(default_profile(MatcherName.STROKES).model_dump() | fields)


def test_a_score_is_explained_by_the_shares_on_either_side():
    profile = changed(genuine_scores=[0, 2, 4], forged_scores=[-3, 0, 2])
    assert profile.error_rates(1) == (0.25, 0.25)
    assert profile.error_rates(-9) == (1, 0)
    assert profile.error_rates(9) == (0, 1)


@pytest.mark.parametrize(
    ("policies", "cause"),
    [
        ({"low": (2, 0)}, "no policy for high"),
        ({"low": (0, 2), "high": (3, 0)}, "reject threshold"),
        ({"low": (2, 0), "high": (1, 0)}, "high-risk"),
        ({"low": (float("-inf"),) * 2, "high": (3, 0)}, "finite"),
    ],
)
def test_an_unsafe_profile_is_refused_with_the_cause(policies, cause):
    fields = {
        risk: {"accept": accept, "reject": reject} for risk, (accept, reject) in policies.items()
    }
    with pytest.raises(ValidationError, match=cause):
        changed(policies=fields)
