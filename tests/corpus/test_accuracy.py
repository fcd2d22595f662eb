"""The default policy against the requirements in docs/testing.md, on held-out real writers."""

from functools import cache
from itertools import pairwise
from statistics import fmean

import numpy as np
import pytest

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.rates import equal_error_rate
from inkgate.evaluation.trials import Kind, Protocol, Signer, run_trials
from inkgate.evaluation.visits import visit_rates
from inkgate.signature import (
    Ink,
    build_model,
    compare,
    default_profile,
    inspect_file,
    is_duplicate,
    strangers,
)
from inkgate.signature.cleaning import clean
from inkgate.signature.decoding import pages_of
from inkgate.vocabulary import MatcherName, Outcome, Risk

# The forgeries of hindi are easy to tell, so it is not pooled with these.
CORPORA = ["cedar", "dutch", "ssbi", "utsig"]
PROFILE = default_profile(MatcherName.STROKES)
ONE_LOSES_WORDS = pytest.mark.xfail(reason="one in 200 does", raises=AssertionError, strict=True)

pytestmark = pytest.mark.xdist_group("accuracy")


@pytest.fixture(scope="module")
def writers_of(corpora):
    @cache
    def tried(name):
        return run_trials(read_corpus(corpora / name, Half.HELD_OUT), Protocol(PROFILE, panel=6))

    return lambda *names: [writer for name in names for writer in tried(name).tested]


def visits(writers, kind=Kind.NEW, risk=Risk.LOW, unattended=False):
    templates = [each for writer in writers for each in writer.templates if each.kind is kind]
    return visit_rates(templates, PROFILE, risk, unattended)


def genuine_probes(writers):
    return [trial.probe for writer in writers for trial in writer.trials[Signer.GENUINE]]


@pytest.mark.parametrize("kind", Kind)
class TestVisitsOverAllCorpora:
    def test_at_most_5_percent_of_skilled_forgers_are_accepted(self, writers_of, kind):
        assert visits(writers_of(*CORPORA), kind).skilled_accepted <= 0.05

    def test_at_most_1_percent_of_them_are_accepted_at_high_risk(self, writers_of, kind):
        assert visits(writers_of(*CORPORA), kind, Risk.HIGH).skilled_accepted <= 0.01

    def test_at_most_1_in_1000_other_writers_is_accepted(self, writers_of, kind):
        assert visits(writers_of(*CORPORA), kind).others_accepted <= 0.001

    def test_at_most_3_percent_of_customers_are_rejected(self, writers_of, kind):
        assert visits(writers_of(*CORPORA), kind).genuine_rejected <= 0.03

    def test_at_least_75_percent_of_customers_need_no_operator(self, writers_of, kind, request):
        if kind is Kind.MIGRATED:
            reason = "those who began with one specimen reach 73%"
            request.applymarker(
                pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)
            )
        assert visits(writers_of(*CORPORA), kind).genuine_accepted >= 0.75


@pytest.mark.parametrize("unattended", [False, True])
@pytest.mark.parametrize(
    ("risk", "most"), [(Risk.MINIMAL, 0.2), (Risk.LOW, 0.05), (Risk.HIGH, 0.01)]
)
def test_each_risk_keeps_its_limit_on_forgers_and_others(writers_of, risk, most, unattended):
    rates = visits(writers_of(*CORPORA), risk=risk, unattended=unattended)
    assert rates.skilled_accepted <= most
    assert rates.others_accepted <= 0.001


class TestNeatHands:
    def test_the_skilled_eer_is_at_most_3_percent_counting_refusals_as_errors(self, writers_of):
        genuine, forged = (
            [
                -np.inf if trial.probe.refusal else trial.probe.score
                for writer in writers_of("hindi")
                for trial in writer.trials[signer]
            ]
            for signer in (Signer.GENUINE, Signer.SKILLED)
        )
        assert equal_error_rate(genuine, forged) <= 0.03

    def test_at_most_1_percent_of_genuine_slips_are_refused(self, writers_of):
        assert fmean(bool(each.refusal) for each in genuine_probes(writers_of("hindi"))) <= 0.01

    @pytest.mark.parametrize("most", [2, pytest.param(0, marks=ONE_LOSES_WORDS)])
    def test_references_keep_all_their_words(self, corpora, most):
        writers = read_corpus(corpora / "hindi", Half.HELD_OUT).writers
        pages = (pages_of(file.read_bytes())[0]() for each in writers for file in each.genuine[:5])
        assert sum(clean(page)[1][-1].share < 0.7 for page in pages) <= most

    def test_at_most_1_in_200_is_rejected_at_one_look(self, writers_of):
        findings = [each.finding(PROFILE.policy()) for each in genuine_probes(writers_of("hindi"))]
        assert fmean(each.outcome is Outcome.REJECTED for each in findings) <= 0.005

    def test_forgers_and_other_writers_keep_to_the_same_limits(self, writers_of):
        low, high = (visits(writers_of("hindi"), risk=risk) for risk in (Risk.LOW, Risk.HIGH))
        assert low.skilled_accepted <= 0.05
        assert high.skilled_accepted <= 0.01
        assert low.others_accepted <= 0.001


@pytest.mark.parametrize("name", CORPORA)
def test_the_gate_refuses_at_most_2_percent_of_genuine_scans(writers_of, name):
    probes = genuine_probes(writers_of(name))
    assert sum(bool(probe.refusal) for probe in probes) <= 0.02 * len(probes)


def test_at_least_98_percent_of_writers_enrol_from_their_first_five_signatures(writers_of):
    writers = writers_of(*CORPORA, "hindi")
    assert sum(writer.enrolled for writer in writers) >= 0.98 * len(writers)


def test_at_most_1_fresh_signature_in_500_is_taken_for_a_replay(writers_of):
    # Without cedar and hindi, which hold a few signatures twice.
    writers = writers_of("dutch", "ssbi", "utsig")
    probes = [trial.probe for each in writers for kind in each.trials.values() for trial in kind]
    assert fmean(probe.look.replay for probe in probes if probe.look) <= 0.002
    assert not any(probe.look.replay for probe in genuine_probes(writers) if probe.look)


def test_a_stranger_who_tries_again_is_not_taken_for_a_copy(corpora):
    def inks(writer, count):
        return [inspect_file(file.read_bytes()).ink for file in writer.genuine[:count]]

    for customer, stranger in pairwise(read_corpus(corpora / "dutch", Half.HELD_OUT).writers):
        model, earlier = build_model(PROFILE.matcher, inks(customer, 5)), []
        for ink in inks(stranger, 3):
            found = compare(PROFILE.matcher, model, ink, earlier)
            assert not found.replay, (customer.name, stranger.name)
            earlier.append(found.fingerprint)


def test_three_samples_by_one_writer_and_two_by_another_are_told_apart(corpora):
    def first_three(writer):
        files = sorted((corpora / "cedar" / writer / "genuine").iterdir())[:3]
        return [inspect_file(file.read_bytes()).ink for file in files]

    first, second = first_three("010"), first_three("011")
    assert strangers(first + second[:2]) == [3, 4]
    assert (strangers(first[:2]), strangers([first[0], second[0]])) == ([], [0, 1])


def test_a_scan_turned_upside_down_is_known_as_a_copy(corpora):
    for writer in read_corpus(corpora / "dutch", Half.HELD_OUT).writers:
        ink = inspect_file(writer.genuine[5].read_bytes()).ink
        assert is_duplicate(Ink(ink.darkness[::-1, ::-1].copy()), [ink]), writer.name
