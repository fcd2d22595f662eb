"""Writes the shipped profiles, from the corpora of docs/accuracy.md.

python benchmarks/default_profiles.py corpora/cedar corpora/dutch corpora/utsig corpora/ssbi
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkgate.evaluation.calibration import Goals, calibrate
from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.summary import scores_of
from inkgate.evaluation.trials import Protocol, Signer, WriterTrials, run_trials
from inkgate.rules.looks import Policy
from inkgate.signature import profile
from inkgate.signature.gate import SLANT_LIMIT
from inkgate.signature.template import ENGINE_VERSION
from inkgate.vocabulary import MatcherName, Risk

# Inside the 5% that the default policy promises of each, since new writers can fare worse.
GOALS = Goals({Risk.LOW: 0.024, Risk.HIGH: 0.004}, false_rejects=0.03, recaptures=0.02)


def main(folders: list[Path]) -> None:
    for matcher in MatcherName:
        previous, protocol = profile.default_profile(matcher), Protocol(matcher, SLANT_LIMIT)
        runs = [run_trials(read_corpus(folder), protocol) for folder in folders]
        tuning = [writer for run in runs for writer in Half.TUNING.of(run.writers)]
        found = calibrate(replace(runs[0], writers=tuning), previous, GOALS).profile
        # A few erratic writers cause most false rejections, so each half of each corpus must pass.
        reject = min(
            _lowest_genuine(half.of(run.writers))
            for run in runs
            for half in (Half.TUNING, Half.HELD_OUT)
        )
        policies = {
            risk: Policy(round(policy.accept, 3), round(reject, 3))
            for risk, policy in found.policies.items()
        }
        shipped = found.model_copy(update={"policies": policies, "engine_version": ENGINE_VERSION})
        file = Path(profile.__file__).with_name("profiles") / f"{matcher}.json"
        file.write_text(shipped.model_dump_json(exclude={"slant_limit"}) + "\n")
        print(matcher, *(f"{risk}: {policy}" for risk, policy in policies.items()))


def _lowest_genuine(writers: Sequence[WriterTrials]) -> float:
    """The score that no more than the goal's share of their signatures fall below."""
    scores = scores_of(writers, Signer.GENUINE)
    return float(np.quantile(scores, GOALS.false_rejects, method="lower"))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
