"""Fits a profile's thresholds to a corpus, and says what the corpus is too small to promise."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from inkgate.errors import Refusal
from inkgate.evaluation.goals import Goals
from inkgate.evaluation.rates import Scores, threshold_from_tail, threshold_with_margin
from inkgate.evaluation.tables import percent
from inkgate.evaluation.trials import Run, Signer, TemplateTrials
from inkgate.evaluation.visits import usable
from inkgate.rules.looks import MAX_LOOKS, Policy
from inkgate.signature.profile import Profile, Tier
from inkgate.vocabulary import Risk

# These are kept whatever the goals.
RANDOM_ACCEPTS, RANDOM_AIM = 0.001, 0.00085
FORGERIES_LEARNED = 0.005
FORGERIES_AT_MINIMAL_RISK = 0.2
# Errors gather in a few writers, so many signatures from fewer than this say little of the next.
LEAST_WRITERS = 10
QUANTILES = 101
# In standard deviations of one hand's scores. The accept threshold falls in step with the standard
# error of a visit's mean, and a further signature seldom strays by more than the swing.
EASING, SWING = 2.0, 3.0

Templates = Sequence[Sequence[TemplateTrials]]  # by writer
Means = Sequence[Scores]  # for each writer, and each of their visits, the mean after each look
Unproven = defaultdict[tuple[float, str], list[int]]  # goals, with the tiers that cannot show them


@dataclass(frozen=True)
class Calibration:
    profile: Profile
    caveats: list[str]


def calibrate(run: Run, shipped: Profile, goals: Goals) -> Calibration:
    """Fits each tier to the templates of its weight. An unproven limit can only become safer."""
    genuine = [writer.trials[Signer.GENUINE] for writer in run.tested]
    if not any(map(usable, genuine)):
        raise Refusal("No genuine probe passes the gate. Run `inkgate inspect` on some to see why.")
    unproven, tiers = Unproven(list), []
    for tier in shipped.tiers:
        templates = [[t for t in w.templates if shipped.tier(t.weight) is tier] for w in run.tested]
        tiers.append(_fit(tier, templates, goals, unproven))

    slants = [trial.slant for trials in genuine for trial in trials if trial.slant]
    slant_limit = float(np.quantile(slants or [0], 1 - goals.recaptures, method="higher"))
    if not _can_show(goals.recaptures, [len(usable(trials)) for trials in genuine]):
        unproven[goals.recaptures, "of captures asked for again over slant"] = []
        slant_limit = max(slant_limit, shipped.slant_limit)

    caveats = [
        "These rates are those of the writers that set the thresholds, with a margin left for new "
        "ones. To check it, calibrate with --writers tuning and evaluate with --writers held-out."
    ]
    for (rate, goal), sizes in unproven.items():
        where = f" (tiers from {', '.join(map(str, sizes))} references)" if sizes else ""
        caveats.append(
            f"Cannot promise at most {percent(rate)} {goal}{where}: that takes "
            f"{ceil(3 / rate):,} probes of {LEAST_WRITERS} writers. "
            "The shipped limit stands unless this corpus calls for a safer one."
        )
    if not any(writer.trials[Signer.SKILLED] for writer in run.tested):
        caveats.append(
            "Genuine samples alone say nothing of someone who has practised a signature: other "
            "writers' own signatures are far easier to refuse. Add forgeries to measure that."
        )
    changes = {"tiers": tiers, "slant_limit": slant_limit or shipped.slant_limit}
    return Calibration(Profile.model_validate(dict(shipped) | changes), caveats)


def _can_show(rate: float, sizes: Sequence[int]) -> bool:
    """By the rule of three, no error in 3 / rate tries puts the rate below that at 95%."""
    return bool(sum(sizes) >= 3 / rate and np.count_nonzero(sizes) >= LEAST_WRITERS)


def _fit(shipped: Tier, writers: Templates, goals: Goals, unproven: Unproven) -> Tier:
    """Fits one tier. Each visit counts by its most extreme look, as if all were asked for.

    That can only overstate the errors of the real rules, which stop sooner.
    """
    genuine, skilled, others = (_means(writers, signer) for signer in Signer)
    unaided = _means(writers, Signer.SKILLED, without_allowance=True)
    low = shipped.policies[Risk.LOW]
    easing, swing = _easing_and_swing(writers, low)
    # A writer's templates meet the same probes, which count once.
    sizes = {
        signer: [max((len(usable(t.trials[signer])) for t in own), default=0) for own in writers]
        for signer in Signer
    }
    probes = {signer: sum(each) for signer, each in sizes.items()}

    def shows(rate: float, signer: Signer, goal: str) -> bool:
        if not (shown := _can_show(rate, sizes[signer])):
            unproven[rate, goal].append(shipped.references)
        return shown

    def keeping_out(signer: Signer, means: Means, rate: float, rare: bool = False) -> Scores:
        """Returns the accept threshold at each look, and then for a look that stands alone."""
        threshold = threshold_from_tail if rare else threshold_with_margin
        visits = threshold([(each + easing).max(axis=1) for each in means], rate, probes[signer])
        alone = threshold([each[:, 0] for each in means], rate, probes[signer])
        return np.append(visits - easing, alone)

    worst = [-each.min(axis=1) for each in genuine]
    reject = -threshold_with_margin(worst, goals.false_rejects, probes[Signer.GENUINE])
    if not shows(goals.false_rejects, Signer.GENUINE, "of genuine signers rejected"):
        reject = min(reject, low.reject)
    shows(RANDOM_ACCEPTS, Signer.RANDOM, "of other writers accepted")
    # Pooled, since a margin between writers would let one pair of look-alikes set every threshold.
    strangers_out = keeping_out(Signer.RANDOM, [np.vstack(others)] if others else [], RANDOM_AIM)
    bars = {}
    for risk, rate in {Risk.MINIMAL: FORGERIES_AT_MINIMAL_RISK, **goals.false_accepts}.items():
        high = risk is Risk.HIGH
        bar = keeping_out(Signer.SKILLED, unaided if high else skilled, rate, rare=high)
        if not shows(rate, Signer.SKILLED, f"of skilled forgeries accepted at {risk} risk"):
            bar = np.maximum(bar, [*shipped.policy(risk).accept, shipped.policy(risk).for_one_look])
        bars[risk] = np.maximum(bar, strangers_out)
    # Where forgeries stop short of the genuine scores, the gap is the borderline.
    lowest = reject + easing[-1] - np.append(easing, easing[-1])
    reject, bars[Risk.LOW] = min(reject, *bars[Risk.LOW]), np.maximum(bars[Risk.LOW], lowest)
    bars[Risk.HIGH] = np.maximum(bars[Risk.HIGH], bars[Risk.LOW])
    bars[Risk.MINIMAL] = np.clip(bars[Risk.MINIMAL], lowest, bars[Risk.LOW])
    policies = {
        risk: Policy(_rounded(bar[:-1]), *_rounded(np.array([reject, swing, bar[-1]])))
        for risk, bar in bars.items()
    }

    learn_from = _rounded(keeping_out(Signer.SKILLED, unaided, FORGERIES_LEARNED))[-1]
    if not shows(FORGERIES_LEARNED, Signer.SKILLED, "of skilled forgeries learned"):
        learn_from = max(learn_from, shipped.learn_from)
    return Tier(
        references=shipped.references,
        policies=policies,
        learn_from=max(learn_from, policies[Risk.HIGH].accept[0]),
        genuine_scores=_quantiles(genuine) or shipped.genuine_scores,
        forged_scores=_quantiles(skilled) or shipped.forged_scores,
    )


def _easing_and_swing(writers: Templates, shipped: Policy) -> tuple[Scores, float]:
    """Returns how far the accept threshold has fallen at each look, and how far a score strays."""
    hands = (usable(own[0].trials[Signer.GENUINE]) for own in writers if own)
    scores = ([trial.looks[0].score for trial in hand] for hand in hands)
    variances = [np.var(each, ddof=1) for each in scores if len(each) > 1]
    if len(variances) < LEAST_WRITERS:
        return shipped.accept[0] - np.array(shipped.accept), shipped.swing
    deviation = float(np.sqrt(np.mean(variances)))
    return EASING * deviation * (1 - np.arange(1, MAX_LOOKS + 1) ** -0.5), SWING * deviation


def _means(writers: Templates, signer: Signer, without_allowance: bool = False) -> Means:
    """Returns the visits' running means. A signer with too few signatures repeats them."""
    by_writer = (
        [
            np.resize([look.score for look in trial.looks], MAX_LOOKS)
            - without_allowance * template.allowance
            for template in own
            for trial in usable(template.trials[signer])
        ]
        for own in writers
    )
    return [np.cumsum(own, axis=1) / np.arange(1, MAX_LOOKS + 1) for own in by_writer if own]


def _quantiles(means: Means) -> tuple[float, ...]:
    if not means:
        return ()
    return _rounded(np.quantile(np.vstack(means)[:, 0], np.linspace(0, 1, QUANTILES)))


def _rounded(scores: Scores) -> tuple[float, ...]:
    return tuple(scores.round(4).tolist())
