"""The figures that a run's trials come to. Every rate is a fraction, or None if unmeasured."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from inkgate.evaluation.rates import Scores, bootstrap_interval, equal_error_rate
from inkgate.evaluation.trials import Run, Signer, Trial, WriterTrials
from inkgate.rules.looks import Policy
from inkgate.runtime.folders import printable
from inkgate.signature.profile import Profile
from inkgate.vocabulary import MatcherName, Outcome, Reason, Risk

Interval = tuple[float, float] | None
JUDGED = (Outcome.ACCEPTED, Outcome.REFERRED, Outcome.REJECTED)


@dataclass(frozen=True)
class PolicyRates:
    """Shares of the captures that pass the gate."""

    risk: Risk
    signer: Signer
    captures: int
    first_look: dict[Outcome, float]
    second_look: dict[Outcome, float]
    error_interval: Interval
    """With the second look: of genuine signatures rejected, or of impostors accepted."""


@dataclass(frozen=True)
class WriterRates:
    writer: str
    skilled_eer: float | None
    random_eer: float | None
    slant: float | None
    variability: float | None
    enrolled: bool


@dataclass(frozen=True)
class Summary:
    corpus: str
    matcher: MatcherName
    references: int
    seed: int | None
    writers: int
    writers_with_forgeries: int
    writers_left_out: list[str]
    probes: dict[Signer, int]
    skilled_eer: float | None
    skilled_eer_interval: Interval
    random_eer: float | None
    random_eer_interval: Interval
    skilled_eer_per_writer: float | None
    random_eer_per_writer: float | None
    failure_to_acquire: float | None
    recapture_reasons: dict[str, int]
    failure_to_enrol: float
    invalid_files: int
    stray_files: int
    policies: list[PolicyRates]


def summarise(run: Run, profile: Profile) -> Summary:
    writers = run.tested
    each = [writer_rates(writer) for writer in writers]
    skilled, skilled_interval = _one_threshold(writers, Signer.SKILLED)
    random, random_interval = _one_threshold(writers, Signer.RANDOM)
    refusals = [trial.probe.refusal for trial in trials_of(writers, Signer.GENUINE)]
    reasons = [refusal.reason if refusal else None for refusal in refusals]
    acquisitions = [reason for reason in reasons if reason is not Reason.NO_ENROLMENT]
    return Summary(
        corpus=printable(run.corpus.name),
        matcher=run.protocol.matcher,
        references=run.protocol.references,
        seed=run.protocol.seed,
        writers=len(writers),
        writers_with_forgeries=sum(bool(writer.trials[Signer.SKILLED]) for writer in writers),
        writers_left_out=run.left_out,
        probes={signer: len(trials_of(writers, signer)) for signer in Signer},
        skilled_eer=skilled,
        skilled_eer_interval=skilled_interval,
        random_eer=random,
        random_eer_interval=random_interval,
        skilled_eer_per_writer=_mean(rates.skilled_eer for rates in each),
        random_eer_per_writer=_mean(rates.random_eer for rates in each),
        failure_to_acquire=_mean(reason is not None for reason in acquisitions),
        recapture_reasons=dict(Counter(str(why) for why in acquisitions if why).most_common()),
        failure_to_enrol=fmean(not writer.enrolled for writer in writers),
        invalid_files=sum(len(writer.bad_files) for writer in run.writers),
        stray_files=len(run.corpus.strays),
        policies=[
            _policy_rates(writers, signer, risk, profile.policies[risk])
            for risk in Risk
            for signer in Signer
            if usable(trials_of(writers, signer))
        ],
    )


def writer_rates(writer: WriterTrials) -> WriterRates:
    skilled, random = (
        _eer([(scores_of([writer], Signer.GENUINE), scores_of([writer], impostor))])
        for impostor in (Signer.SKILLED, Signer.RANDOM)
    )
    return WriterRates(
        writer.name, skilled, random, writer.slant, writer.variability, writer.enrolled
    )


def trials_of(writers: Sequence[WriterTrials], signer: Signer) -> list[Trial]:
    return [trial for writer in writers for trial in writer.trials[signer]]


def usable(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if not trial.probe.refusal]


def scores_of(writers: Sequence[WriterTrials], signer: Signer) -> Scores:
    """Of every probe, refused or not. One with no ink scores lowest."""
    scores = [trial.probe.score for trial in trials_of(writers, signer)]
    return np.array([-np.inf if score is None else score for score in scores])


def outcomes(trials: Sequence[Trial], policy: Policy, second_look: bool = True) -> Counter[Outcome]:
    return Counter(
        trial.probe.finding(policy, trial.second if second_look else None).outcome
        for trial in usable(trials)
    )


def wrong_outcome(signer: Signer) -> Outcome:
    return Outcome.REJECTED if signer is Signer.GENUINE else Outcome.ACCEPTED


def _one_threshold(
    writers: Sequence[WriterTrials], impostor: Signer
) -> tuple[float | None, Interval]:
    pairs = [(scores_of([w], Signer.GENUINE), scores_of([w], impostor)) for w in writers]
    return _eer(pairs), bootstrap_interval(pairs, _eer)


def _eer(pairs: Sequence[tuple[Scores, Scores]]) -> float | None:
    genuine, impostor = (np.concatenate(scores) for scores in zip(*pairs, strict=True))
    return equal_error_rate(genuine, impostor) if genuine.size and impostor.size else None


def _mean(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None


def _policy_rates(
    writers: Sequence[WriterTrials], signer: Signer, risk: Risk, policy: Policy
) -> PolicyRates:
    def error_rate(counts: list[Counter[Outcome]]) -> float | None:
        total = sum(count.total() for count in counts)
        return sum(count[wrong_outcome(signer)] for count in counts) / total if total else None

    first = outcomes(trials_of(writers, signer), policy, second_look=False)
    by_writer = [outcomes(writer.trials[signer], policy) for writer in writers]
    second = sum(by_writer, Counter[Outcome]())
    return PolicyRates(
        risk,
        signer,
        first.total(),
        {outcome: first[outcome] / first.total() for outcome in JUDGED},
        {outcome: second[outcome] / second.total() for outcome in JUDGED},
        bootstrap_interval(by_writer, error_rate),
    )
