"""Summaries and calibration, from trials whose scores are made up."""

import numpy as np
import pytest

from inkgate.evaluation.calibration import calibrate
from inkgate.evaluation.corpus import Corpus
from inkgate.evaluation.goals import Goals
from inkgate.evaluation.papers.quality_measures import Client, Point, normalised_error
from inkgate.evaluation.papers.signatures import Signature, WriterSignatures
from inkgate.evaluation.papers.weighted_grids import split_writers
from inkgate.evaluation.summary import summarise
from inkgate.evaluation.trials import (
    Kind,
    Protocol,
    Run,
    Signer,
    TemplateTrials,
    Trial,
    WriterTrials,
    as_visits,
)
from inkgate.rules.finding import Finding
from inkgate.rules.looks import Look, Policy
from inkgate.signature.judging import Examination
from inkgate.signature.profile import default_profile
from inkgate.vocabulary import MatcherName, Outcome, Reason, Risk

GRID = default_profile(MatcherName.GRID)
POLICIES = {Risk.LOW: Policy((6, 6, 5.5), 4), Risk.HIGH: Policy((8, 8, 8), 4)}
TIER = GRID.tier(1).model_copy(update={"policies": POLICIES, "learn_from": 9})
SHIPPED = GRID.model_copy(update={"tiers": (TIER,), "slant_limit": 25})
GOALS = Goals({Risk.LOW: 0.05, Risk.HIGH: 0.01}, false_rejects=0.03, recaptures=0.1)
BLANK = Examination(None, Finding(Outcome.RECAPTURE, Reason.BLANK))


def writer(genuine, skilled=(), random=(), references=5):
    def trials(scores):
        looks = [BLANK if score is None else Examination(Look(float(score))) for score in scores]
        return as_visits([Trial(look, slant=n, quality=50) for n, look in enumerate(looks, 1)])

    by_signer = dict(zip(Signer, map(trials, (genuine, skilled, random)), strict=True))
    templates = [TemplateTrials(Kind.NEW, references, references, 0, by_signer)]
    return WriterTrials("w", templates, True, slant=5, variability=0.1, bad_files={})


def run_of(*writers):
    return Run(Corpus("made up", (), ()), Protocol(SHIPPED), writers)


def normal_run(writers, forgeries=40, forged_mean=-1, seed=0, references=5):
    draw = np.random.default_rng(seed).normal
    sizes = [(1, 20), (forged_mean, forgeries), (-9, 10)]
    return run_of(
        *(writer(*(draw(mean, 1, n) for mean, n in sizes), references) for _ in range(writers))
    )


def rates(run, profile, risk, signer):
    policies = summarise(run, profile).policies
    return next(each for each in policies if (each.risk, each.signer) == (risk, signer))


def test_one_threshold_shows_errors_that_a_threshold_for_each_writer_hides():
    summary = summarise(run_of(writer([3, 4], [1, 2]), writer([13, 14], [11, 12])), SHIPPED)

    assert (summary.skilled_eer, summary.skilled_eer_per_writer) == (0.5, 0)
    assert summary.skilled_eer_interval == (0, 0.5)


def test_a_probe_with_no_ink_scores_lowest_and_is_a_failure_to_acquire():
    summary = summarise(run_of(writer([7, 7, 7, None], [1, 2, 3, 4])), SHIPPED)

    assert (summary.skilled_eer, summary.failure_to_acquire) == (0.25, 0.25)
    assert summary.recapture_reasons == {"blank": 1}


def test_a_corpus_with_no_forgeries_has_no_skilled_rate():
    summary = summarise(run_of(writer([7], random=[1])), SHIPPED)

    assert (summary.skilled_eer, summary.random_eer) == (None, 0)


def test_policy_rates_are_given_for_each_number_of_looks():
    found = rates(run_of(writer([9, 1, 5, 5])), SHIPPED, Risk.LOW, Signer.GENUINE)

    assert found.first_look == {"accepted": 0.25, "referred": 0.5, "rejected": 0.25}
    assert found.second_look == {"accepted": 0.5, "referred": 0.25, "rejected": 0.25}
    assert found.whole_visit == {"accepted": 0.75, "referred": 0, "rejected": 0.25}


def test_each_writer_counts_once_in_the_rates_of_visits():
    steady, unsure = writer([9] * 30, [1] * 9 + [9]), writer([5] * 3, [1] * 2)

    new = summarise(run_of(steady, unsure), SHIPPED).new

    assert (new.genuine_accepted, new.signatures_per_visit) == (0.5, 2)
    assert (new.skilled_accepted, new.skilled_learned) == (0.05, 0.05)
    assert new.skilled_accepted_before_lock == 0.15


def test_calibration_keeps_its_promises_to_writers_that_it_has_not_seen():
    profile = calibrate(normal_run(writers=30), SHIPPED, GOALS).profile

    unseen = summarise(normal_run(writers=60, seed=1), profile)

    assert 0.025 < unseen.new.skilled_accepted <= 0.05
    assert 0.002 < unseen.high_risk[Kind.NEW].skilled_accepted <= 0.01
    assert unseen.new.genuine_rejected <= 0.03
    # The goal is 12 of these 2,400 forgeries, and so few vary by about 3.
    assert unseen.new.skilled_learned <= 15 / 2400
    assert profile.policy().accept[0] > profile.policy().accept[1] > profile.policy().accept[2]
    assert profile.slant_limit == 19  # each writer's slants run from 1 to 20


def test_each_tier_is_set_by_templates_of_its_own_size():
    tiers = [TIER.model_copy(update={"references": count}) for count in (1, 3, 9)]
    few, more = normal_run(10, forged_mean=2, references=2), normal_run(10, references=5)

    made = calibrate(
        run_of(*few.writers, *more.writers), SHIPPED.model_copy(update={"tiers": tiers}), GOALS
    )

    first, second, unmeasured = (made.profile.policy(count).accept[0] for count in (1, 3, 9))
    assert (first - second, unmeasured) == (pytest.approx(3, abs=0.01), 6)


def test_one_pair_of_look_alikes_does_not_raise_everyones_threshold():
    usual = normal_run(writers=30)
    strangers = run_of(*(writer([1, 2], random=[-9] * 200) for _ in range(60)))
    alike = writer([1, 2], random=[5] * 3 + [-9] * 197)

    without, among = (
        calibrate(run_of(*usual.writers, *strangers.writers, *more), SHIPPED, GOALS).profile
        for more in ((), (alike,))
    )

    assert among.policy().accept[0] == pytest.approx(without.policy().accept[0], abs=0.05)


def test_a_gap_between_forgeries_and_genuine_scores_becomes_the_borderline():
    run = normal_run(writers=10, forged_mean=-7)

    new = summarise(run, calibrate(run, SHIPPED, GOALS).profile).new

    assert (new.genuine_rejected, new.skilled_accepted) == (0, 0)


def test_genuine_samples_alone_never_lower_an_accept_threshold():
    made = calibrate(normal_run(writers=10, forgeries=0), SHIPPED, GOALS)

    assert [policy.accept[0] for policy in made.profile.tier().policies.values()] == [6, 6, 8]
    assert (made.profile.policy().reject < 0, made.profile.tier().learn_from) == (True, 9)
    assert any("Genuine samples alone" in caveat for caveat in made.caveats)


def test_too_few_writers_promise_nothing_and_loosen_nothing():
    made = calibrate(normal_run(writers=2), SHIPPED, GOALS)

    assert (made.profile.policy().accept, made.profile.slant_limit) == ((6, 6, 5.5), 25)
    assert sum(caveat.startswith("Cannot promise") for caveat in made.caveats) == 7


@pytest.mark.parametrize("point", Point)
def test_a_posteriori_normalisation_lines_writers_up(point):
    def client(shift):
        scores = {Signer.GENUINE: np.arange(5, 15) + shift, Signer.SKILLED: np.arange(10) + shift}
        return Client(slant=5, variability=0.1, scores=scores)

    error = normalised_error([client(0), client(100)], Signer.SKILLED, point)

    assert error == pytest.approx(0.25 if point is Point.EER else 0.4)


@pytest.mark.parametrize(
    ("genuine", "weighting", "references", "probes"),
    [(24, range(10), range(10, 15), range(15, 24)), (12, range(5), range(5), range(5, 12))],
)
def test_the_second_papers_split_is_used_if_there_are_enough(
    genuine, weighting, references, probes
):
    numbered = [Signature(vector=None, profiles=n, slant=0) for n in range(24)]

    (split,) = split_writers([WriterSignatures("w", numbered[:genuine], numbered)])

    assert (split.weighting, split.references) == ([*weighting], [*references])
    assert (split.genuine, split.forged) == ([*probes], [*range(9)])
