"""A site's own profile from its own signatures, and what that profile can promise."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from inkgate.errors import Refusal
from inkgate.evaluation.summary import outcomes, trials_of, usable
from inkgate.evaluation.tables import percent
from inkgate.evaluation.trials import Run, Signer, Trial
from inkgate.rules.looks import Policy
from inkgate.signature.profile import Profile
from inkgate.vocabulary import MIN_REFERENCES, Outcome, Risk

RANDOM_ACCEPTS = 0.001  # the shipped policy's limit on other writers, kept at every risk
# Errors gather in a few writers, so many signatures from fewer than this say little of the next.
LEAST_WRITERS = 10
QUANTILES = 101


@dataclass(frozen=True)
class Goals:
    """The most that is tolerated, as shares, with the second look included."""

    false_accepts: Mapping[Risk, float]
    false_rejects: float
    recaptures: float


@dataclass(frozen=True)
class Calibration:
    profile: Profile
    caveats: list[str]


def calibrate(run: Run, shipped: Profile, goals: Goals) -> Calibration:
    """Where the corpus is too small to show a rate, it can only make the shipped limit safer."""
    if run.protocol.references < MIN_REFERENCES:
        raise Refusal(
            f"Nothing is decided on under {MIN_REFERENCES} references. Raise --references."
        )
    trials = {signer: usable(trials_of(run.tested, signer)) for signer in Signer}
    genuine, skilled = trials[Signer.GENUINE], trials[Signer.SKILLED]
    if not genuine:
        raise Refusal("No genuine probe passes the gate. Run `inkgate inspect` on some to see why.")
    caveats = [
        "These rates are those of the writers that set the thresholds, and new ones will fare "
        "a little worse. Calibrate with --writers tuning and evaluate with --writers held-out."
    ]

    def shows(rate: float, signer: Signer, goal: str) -> bool:
        # By the rule of three, no error in 3 / rate tries puts the rate below that at 95%.
        need, have = ceil(3 / rate), len(trials[signer])
        writers = sum(bool(usable(writer.trials[signer])) for writer in run.tested)
        if have >= need and writers >= LEAST_WRITERS:
            return True
        caveats.append(
            f"Cannot promise at most {percent(rate)} {goal}: that takes {need:,} {signer} probes "
            f"of {LEAST_WRITERS} writers, and there are {have:,} of {writers}. "
            "The shipped limit stands unless this corpus calls for a safer one."
        )
        return False

    reject = _highest_reject(genuine, goals.false_rejects)
    if not shows(goals.false_rejects, Signer.GENUINE, "of genuine signers rejected"):
        reject = min(reject, shipped.policies[Risk.LOW].reject)
    accept = reject
    if skilled:
        # Where forgeries all but stop short of the genuine scores, the gap is the borderline.
        lowest = min(_scores(skilled))
        reject = min(reject, _lowest_accept(skilled, lowest, goals.false_accepts[Risk.LOW]))
    accept = max(accept, _lowest_accept(trials[Signer.RANDOM], reject, RANDOM_ACCEPTS))
    shows(RANDOM_ACCEPTS, Signer.RANDOM, "of other writers accepted")
    policies = {}
    for risk in Risk:
        rate = goals.false_accepts[risk]
        accept = max(accept, _lowest_accept(skilled, reject, rate))
        if not shows(rate, Signer.SKILLED, f"of skilled forgeries accepted at {risk} risk"):
            accept = max(accept, shipped.policies[risk].accept)
        policies[risk] = Policy(accept, reject)

    slants = [trial.slant for trial in trials_of(run.tested, Signer.GENUINE) if trial.slant]
    slant_limit = float(np.quantile(slants or [0], 1 - goals.recaptures, method="higher"))
    if not shows(goals.recaptures, Signer.GENUINE, "of captures asked for again over slant"):
        slant_limit = max(slant_limit, shipped.slant_limit)
    if not skilled:
        caveats.append(
            "Genuine samples alone say nothing of someone who has practised a signature: other "
            "writers' own signatures are far easier to refuse. Add forgeries to measure that."
        )
    changes = {
        "policies": policies,
        "slant_limit": slant_limit or shipped.slant_limit,
        "genuine_scores": _quantiles(genuine),
        "forged_scores": _quantiles(skilled) if skilled else shipped.forged_scores,
    }
    return Calibration(Profile.model_validate(dict(shipped) | changes), caveats)


def _highest_reject(genuine: Sequence[Trial], rate: float) -> float:
    """Reckoned as if all the rest got a second look, so that any accept threshold keeps it."""
    steps = _thresholds(genuine)

    def too_many(reject: float) -> bool:
        return _share(genuine, Policy(steps[-1], reject), Outcome.REJECTED) > rate

    return steps[bisect_left(steps, True, key=too_many) - 1]


def _lowest_accept(impostors: Sequence[Trial], reject: float, rate: float) -> float:
    if not impostors:
        return reject
    steps = [reject, *(step for step in _thresholds(impostors) if step > reject)]

    def few_enough(accept: float) -> bool:
        return _share(impostors, Policy(accept, reject), Outcome.ACCEPTED) <= rate

    return steps[bisect_left(steps, True, key=few_enough)]


def _share(trials: Sequence[Trial], policy: Policy, outcome: Outcome) -> float:
    return outcomes(trials, policy)[outcome] / len(trials)


def _scores(trials: Sequence[Trial]) -> list[float]:
    return [trial.probe.score for trial in trials if trial.probe.score is not None]


def _thresholds(trials: Sequence[Trial]) -> list[float]:
    """Fine even steps, from one that every score passes to one that none does."""
    scores = _scores(trials)
    beyond = np.nextafter(max(scores), np.inf)
    return [float(step) for step in np.linspace(min(scores), beyond, 4096)]


def _quantiles(trials: Sequence[Trial]) -> tuple[float, ...]:
    return tuple(np.quantile(_scores(trials), np.linspace(0, 1, QUANTILES)).round(4).tolist())
