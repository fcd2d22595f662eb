import operator

import pytest
from pydantic import ValidationError

from inkgate.rules.looks import SIGN_AGAIN, Look, Policy, decide, judge
from inkgate.signature.profile import Profile, Tier, default_profile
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
        ([1, 1], Outcome.REFERRED),
        ([1, 1, 1], Outcome.ACCEPTED),
        ([-2, 9], Outcome.ACCEPTED),
        ([-2.1, 9], Outcome.REFERRED),
        ([1, -2.1, 9], Outcome.REFERRED),
    ],
)
def test_there_are_three_zones_and_a_visits_mean_meets_a_falling_bar(scores, expected):
    assert decide(Policy(accept=(2, 1.5, 1), reject=-2), scores) is expected


@pytest.mark.parametrize(
    ("scores", "asked"),
    [
        ([0], True),
        ([-2], False),
        ([-5], True),
        ([1, 0], True),
        ([0, -1], False),
        ([0, 0, 1], False),
    ],
)
def test_another_signature_is_asked_for_only_if_it_could_change_the_outcome(scores, asked):
    policy = Policy(accept=(2, 1.5, 1), reject=-6, swing=3)
    assert (judge([Look(score) for score in scores], policy) == SIGN_AGAIN) is asked


@pytest.mark.parametrize("matcher", MatcherName)
def test_each_shipped_profile_is_for_this_engine_and_stricter_at_high_risk(matcher):
    profile = default_profile(matcher)
    assert (profile.matcher, profile.engine_version) == (matcher, ENGINE_VERSION)
    for tier in profile.tiers:
        low, high = tier.policies[Risk.LOW], tier.policies[Risk.HIGH]
        assert low.reject < low.accept[2] < low.accept[0] <= high.accept[0] <= tier.learn_from
        # Where low risk already lets no calibration forgery through, nothing can be stricter.
        if tier.error_rates(low.accept[0])[0] > 0:
            assert all(map(operator.gt, high.accept, low.accept))
            assert tier.error_rates(high.accept[0])[0] < tier.error_rates(low.accept[0])[0]
        assert tier.error_rates(low.accept[0])[0] <= 0.05
        assert tier.error_rates(low.reject)[1] <= 0.03


def test_thresholds_follow_the_number_of_references():
    profile = default_profile(MatcherName.STROKES)
    assert [profile.tier(count).references for count in (1, 2, 4, 5, 15)] == [1, 2, 3, 5, 5]
    with pytest.raises(ValidationError, match="start at 1"):
        Profile.model_validate(dict(profile) | {"tiers": profile.tiers[1:]})


def test_an_erratic_writers_allowance_counts_only_at_low_risk():
    usual, erratic = (default_profile(MatcherName.STROKES).tier(5, each) for each in (0, 2))
    assert erratic.policies[Risk.LOW] == usual.policies[Risk.LOW]
    assert erratic.policies[Risk.HIGH].accept[2] == usual.policies[Risk.HIGH].accept[2] + 2
    assert erratic.learn_from == usual.learn_from + 2


def changed(**fields):
    return Tier.model_validate(default_profile(MatcherName.STROKES).tier().model_dump() | fields)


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
        ({"low": (99, 0), "high": (99, 0)}, "learn_from"),
        ({"low": (float("-inf"),) * 2, "high": (3, 0)}, "finite"),
    ],
)
def test_an_unsafe_profile_is_refused_with_the_cause(policies, cause):
    fields = {
        risk: {"accept": [accept], "reject": reject} for risk, (accept, reject) in policies.items()
    }
    with pytest.raises(ValidationError, match=cause):
        changed(policies=fields)


def test_after_a_spoilt_signature_one_clear_one_is_enough_for_the_operator():
    policy, spoilt, clear = Policy((3, 2, 1), -5, swing=9), Look(-19, doubtful=True), Look(7)
    assert judge([spoilt], policy) == judge([spoilt, spoilt], policy) == SIGN_AGAIN
    assert judge([spoilt, clear], policy).outcome is Outcome.REFERRED
    assert judge([spoilt] * 3, policy).outcome is Outcome.REFERRED
