"""Earlier visits are played through the production rules."""

import pytest

from inkgate.evaluation.histories import after_visits
from inkgate.evaluation.synthetic import Writer, as_png
from inkgate.rules.looks import Policy
from inkgate.signature import Judge, default_profile, inspect_file, prepare
from inkgate.vocabulary import MatcherName, Origin, Risk

SHIPPED = default_profile(MatcherName.STROKES)
NEVER, ALWAYS = 1e6, -1e6


@pytest.fixture(scope="module")
def signed():
    return [prepare(inspect_file(as_png(Writer(1).sign(n))), SHIPPED.matcher) for n in range(12)]


def profile(accept, learn_from):
    policies = dict.fromkeys(Risk, Policy(accept, reject=ALWAYS))
    tier = SHIPPED.tier(1).model_copy(update={"policies": policies, "learn_from": learn_from})
    return SHIPPED.model_copy(update={"tiers": (tier,)})


@pytest.mark.parametrize(
    ("accept", "learn_from", "additions", "gained"),
    [
        ((ALWAYS,), ALWAYS, False, [Origin.LEARNED] * 7),
        ((NEVER, ALWAYS), ALWAYS, False, [Origin.LEARNED] * 3),
        ((NEVER, ALWAYS), NEVER, True, []),
        ((NEVER,) * 3, NEVER, True, [Origin.CONFIRMED] * 2),
        ((NEVER,) * 3, NEVER, False, []),
    ],
)
def test_a_visit_takes_the_signatures_that_it_asks_for_and_gives_at_most_one(
    signed, accept, learn_from, additions, gained
):
    judge = after_visits(Judge(signed[:5], 32), signed[5:], profile(accept, learn_from), additions)

    assert judge.origins[5:] == gained


def test_a_reference_with_a_tenth_of_the_weight_does_not_change_the_tier(signed):
    learned, confirmed = (
        Judge(signed[:2], 32, [Origin.IMPORTED, origin]).tier(SHIPPED).references
        for origin in (Origin.LEARNED, Origin.CONFIRMED)
    )

    assert (learned, confirmed) == (1, 2)


def test_learning_the_clearest_signatures_does_not_lower_the_others_scores(signed):
    enrolled = Judge(signed[:5], 32)
    later = sorted(signed[5:], key=lambda each: enrolled.examine(each).score)
    origins = [Origin.ENROLLED] * 5 + [Origin.LEARNED] * 3
    learned = Judge([*signed[:5], *later[-3:]], 32, origins)

    before, after = (
        sum(judge.examine(each).score for each in later[:-3]) for judge in (enrolled, learned)
    )
    assert after >= before
