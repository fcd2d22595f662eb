"""Whole visits, played through the production rules. Each writer counts once."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields
from itertools import cycle, islice
from statistics import fmean

from inkgate.evaluation.trials import Signer, TemplateTrials, Trial
from inkgate.rules import learning
from inkgate.rules.looks import MAX_LOOKS, Look, Policy
from inkgate.rules.tries import LOCK_AFTER, play_visit
from inkgate.signature.profile import Profile
from inkgate.vocabulary import Outcome, Risk


@dataclass(frozen=True)
class VisitRates:
    """One kind of customer at one risk. A visit begins at each capture that passes the gate."""

    genuine_accepted: float | None
    genuine_rejected: float | None
    skilled_accepted: float | None
    skilled_rejected: float | None
    others_accepted: float | None
    others_rejected: float | None
    signatures_per_visit: float | None  # of genuine visits
    skilled_accepted_before_lock: float | None
    skilled_learned: float | None  # forgeries that qualify to become references
    references: float | None


def visit_rates(
    templates: Sequence[TemplateTrials], profile: Profile, risk: Risk, unattended: bool = False
) -> VisitRates:
    """Returns the mean rates of these templates, of which each writer has one."""
    rates = [astuple(_rates_of(each, profile, risk, unattended)) for each in templates]
    return VisitRates(*(mean(own[i] for own in rates) for i in range(len(fields(VisitRates)))))


def usable(trials: Sequence[Trial]) -> list[Trial]:
    return [trial for trial in trials if not trial.probe.refusal]


def mean(figures: Iterable[float | None]) -> float | None:
    known = [figure for figure in figures if figure is not None]
    return fmean(known) if known else None


def _rates_of(
    template: TemplateTrials, profile: Profile, risk: Risk, unattended: bool
) -> VisitRates:
    tier = profile.tier(template.weight, template.allowance)
    policy = tier.policy(risk, unattended)
    genuine, skilled, others = (
        [play_visit(trial.looks, policy) for trial in usable(template.trials[signer])]
        for signer in Signer
    )
    shares = [
        mean(finding.outcome is outcome for finding, _ in visits)
        for visits in (genuine, skilled, others)
        for outcome in (Outcome.ACCEPTED, Outcome.REJECTED)
    ]
    forged = [trial.looks[0] for trial in usable(template.trials[Signer.SKILLED])]
    learned = (
        learning.qualifies(look, play_visit([look], tier.policy(risk))[0], tier.learn_from)
        for look in forged
    )
    taken = mean(looks for _, looks in genuine)
    figures = [*shares, taken, _before_lock(forged, policy), mean(learned), template.references]
    return VisitRates(*figures)


def _before_lock(looks: Sequence[Look], policy: Policy) -> float | None:
    """Returns a forger's chance over every try. Each goes on from where the last one stopped."""
    successes = []
    for start in range(len(looks)):
        offered = islice(cycle(looks), start, start + min(len(looks), MAX_LOOKS * LOCK_AFTER))
        outcomes = [play_visit(offered, policy)[0].outcome for _ in range(LOCK_AFTER)]
        successes.append(Outcome.ACCEPTED in outcomes)
    return mean(successes)
