"""The figures that a run's trials come to. Every rate is a fraction, or None if unmeasured."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from inkgate.evaluation.rates import Scores, bootstrap_interval, equal_error_rate
from inkgate.evaluation.trials import Kind, Run, Signer, TemplateTrials, Trial, WriterTrials
from inkgate.evaluation.visits import VisitRates, mean, usable, visit_rates
from inkgate.rules.looks import MAX_LOOKS
from inkgate.rules.tries import play_visit
from inkgate.runtime.folders import printable
from inkgate.signature.profile import Profile
from inkgate.vocabulary import MatcherName, Outcome, Reason, Risk

Interval = tuple[float, float] | None
JUDGED = (Outcome.ACCEPTED, Outcome.REFERRED, Outcome.REJECTED)


@dataclass(frozen=True)
class PolicyRates:
    """Shares of new customers' captures that pass the gate, if a visit had so many looks."""

    risk: Risk
    signer: Signer
    captures: int
    first_look: dict[Outcome, float]
    second_look: dict[Outcome, float]
    whole_visit: dict[Outcome, float]
    error_interval: Interval  # over the whole visit: genuine rejected, or impostors accepted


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
    new: VisitRates
    returning_without_learning: VisitRates
    returning_without_additions: VisitRates
    returning: VisitRates
    migrated: VisitRates
    high_risk: dict[Kind, VisitRates]
    minimal_risk: VisitRates  # of new customers
    unattended: dict[Risk, VisitRates]  # of new customers, at one look


def summarise(run: Run, profile: Profile) -> Summary:
    writers = run.tested
    each = [writer_rates(writer) for writer in writers]
    skilled, skilled_interval = _one_threshold(writers, Signer.SKILLED)
    random, random_interval = _one_threshold(writers, Signer.RANDOM)
    refusals = [trial.probe.refusal for trial in trials_of(writers, Signer.GENUINE)]
    reasons = [refusal.reason if refusal else None for refusal in refusals]
    acquisitions = [reason for reason in reasons if reason is not Reason.NO_ENROLMENT]

    def visits(kind: Kind, risk: Risk = Risk.LOW, unattended: bool = False) -> VisitRates:
        return visit_rates(run.templates(kind), profile, risk, unattended)

    return Summary(
        corpus=printable(run.corpus.name),
        matcher=profile.matcher,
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
        skilled_eer_per_writer=mean(rates.skilled_eer for rates in each),
        random_eer_per_writer=mean(rates.random_eer for rates in each),
        failure_to_acquire=mean(reason is not None for reason in acquisitions),
        recapture_reasons=dict(Counter(str(why) for why in acquisitions if why).most_common()),
        failure_to_enrol=fmean(not writer.enrolled for writer in writers),
        invalid_files=len(run.bad_files),
        stray_files=len(run.corpus.strays),
        policies=[
            _policy_rates(run.templates(Kind.NEW), signer, risk, profile)
            for risk in (Risk.LOW, Risk.HIGH)
            for signer in Signer
            if usable(trials_of(writers, signer))
        ],
        new=visits(Kind.NEW),
        returning_without_learning=visits(Kind.WITHOUT_LEARNING),
        returning_without_additions=visits(Kind.WITHOUT_ADDITIONS),
        returning=visits(Kind.RETURNING),
        migrated=visits(Kind.MIGRATED),
        high_risk={kind: visits(kind, Risk.HIGH) for kind in Kind},
        minimal_risk=visits(Kind.NEW, Risk.MINIMAL),
        unattended={risk: visits(Kind.NEW, risk, unattended=True) for risk in Risk},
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


def scores_of(writers: Sequence[WriterTrials], signer: Signer) -> Scores:
    """Returns every probe's score, refused or not. One with no ink scores lowest."""
    scores = [trial.probe.score for trial in trials_of(writers, signer)]
    return np.array([-np.inf if score is None else score for score in scores])


def _one_threshold(
    writers: Sequence[WriterTrials], impostor: Signer
) -> tuple[float | None, Interval]:
    pairs = [(scores_of([w], Signer.GENUINE), scores_of([w], impostor)) for w in writers]
    return _eer(pairs), bootstrap_interval(pairs, _eer)


def _eer(pairs: Sequence[tuple[Scores, Scores]]) -> float | None:
    genuine, impostor = (np.concatenate(scores) for scores in zip(*pairs, strict=True))
    return equal_error_rate(genuine, impostor) if genuine.size and impostor.size else None


def _policy_rates(
    templates: Sequence[TemplateTrials], signer: Signer, risk: Risk, profile: Profile
) -> PolicyRates:
    def outcomes(template: TemplateTrials, looks: int) -> Counter[Outcome]:
        policy = profile.tier(template.weight, template.allowance).policy(risk)
        trials = usable(template.trials[signer])
        return Counter(play_visit(each.looks[:looks], policy)[0].outcome for each in trials)

    def shares(counts: list[Counter[Outcome]]) -> dict[Outcome, float]:
        total = sum(counts, Counter[Outcome]())
        return {outcome: total[outcome] / total.total() for outcome in JUDGED}

    error = Outcome.REJECTED if signer is Signer.GENUINE else Outcome.ACCEPTED
    first, second, whole = ([outcomes(each, n) for each in templates] for n in (1, 2, MAX_LOOKS))
    ends = bootstrap_interval(whole, lambda drawn: shares(drawn)[error] if any(drawn) else None)
    captures = sum(count.total() for count in first)
    return PolicyRates(risk, signer, captures, shares(first), shares(second), shares(whole), ends)
