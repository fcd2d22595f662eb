import numpy as np
import pytest
from sklearn.metrics import roc_curve

from inkgate.evaluation.rates import (
    DISCARDED,
    bootstrap_interval,
    equal_error_rate,
    error_curve,
    errors_left,
    threshold_from_tail,
    threshold_with_margin,
)


@pytest.mark.parametrize("seed", range(20))
def test_the_curve_and_its_eer_agree_with_scikit_learn_on_tied_scores(seed):
    rng = np.random.default_rng(seed)
    genuine = rng.integers(3, 14, rng.integers(1, 200))
    impostor = rng.integers(0, 10, rng.integers(1, 200))
    labels = [1] * genuine.size + [0] * impostor.size
    accepts, hits, _ = roc_curve(labels, [*genuine, *impostor], drop_intermediate=False)
    low, high = 0.0, 1.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if 1 - np.interp(middle, accepts, hits) > middle else (low, middle)
        )

    curve = error_curve(genuine, impostor)

    assert curve.false_accepts[::-1] == pytest.approx(accepts)
    assert curve.false_rejects[::-1] == pytest.approx(1 - hits)
    assert curve.equal_error_rate == pytest.approx(low, abs=1e-9)


@pytest.mark.parametrize(
    ("genuine", "impostor", "expected"),
    [
        ([3, 4], [1, 2], 0),
        ([1, 2], [3, 4], 1),
        ([5, 5], [5, 5, 5], 0.5),
        ([2, 5, 6, 7], [0, 1, 1, 3], 0.25),
        ([-np.inf, 5, 6, 7], [0, 1, 2, 3], 0.25),
        ([-np.inf], [-np.inf], 0.5),
    ],
)
def test_the_eer_of_scores_counted_by_eye(genuine, impostor, expected):
    assert equal_error_rate(genuine, impostor) == pytest.approx(expected)


def test_an_operating_point_never_exceeds_the_rate_asked_for():
    curve = error_curve(genuine=range(5, 15), impostor=range(10))

    assert curve.accepting(0.1) == (9, 0.4)
    assert curve.rejecting(0.1) == (6, 0.4)
    assert curve.accepting(0.19)[0] == 9


def test_the_bootstrap_interval_of_a_mean_is_near_the_textbook_one():
    assert bootstrap_interval([0, 1] * 50, np.mean) == pytest.approx((0.402, 0.598), abs=0.02)


def test_one_writer_gives_no_interval():
    assert bootstrap_interval([0.3], np.mean) is None


def test_discarding_by_a_perfect_measure_removes_the_errors_first():
    errors = np.array([0.0] * 8 + [1] * 2)

    left = dict(zip(DISCARDED.round(2), errors_left(errors, np.arange(10.0)), strict=True))

    assert (left[0], left[0.1], left[0.2]) == pytest.approx((0.2, 1 / 9, 0))


def test_discarding_by_a_constant_measure_changes_nothing():
    assert errors_left(np.array([0.0] * 8 + [1] * 2), np.ones(10)) == pytest.approx(0.2)


def test_a_rare_rate_holds_for_new_scores_even_if_the_corpus_had_none_of_the_highest():
    draw = np.random.default_rng(0).exponential
    lucky = [np.minimum(draw(size=40), 4.5) for _ in range(50)]

    seen, tail = (fit(lucky, 0.005, 2000) for fit in (threshold_with_margin, threshold_from_tail))

    assert np.exp(-tail) < 0.005 < np.exp(-seen)
