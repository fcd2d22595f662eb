"""Writes the shipped profiles, from the tuning writers of all the corpora together.

python benchmarks/default_profiles.py corpora/cedar corpora/dutch corpora/utsig corpora/ssbi
"""

import sys
from dataclasses import replace
from pathlib import Path

from inkgate.evaluation.calibration import Goals, calibrate
from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.trials import Protocol, run_trials
from inkgate.signature import profile
from inkgate.signature.decision import Policy
from inkgate.signature.gate import SLANT_LIMIT
from inkgate.signature.template import ENGINE_VERSION
from inkgate.vocabulary import MatcherName, Risk

# Well inside the 5% and 3% that the default policy promises, since other writers fare worse
# and the hardest script has about twice the pooled rates.
GOALS = Goals({Risk.LOW: 0.024, Risk.HIGH: 0.007}, false_rejects=0.007, recaptures=0.02)


def main(folders: list[Path]) -> None:
    for matcher in MatcherName:
        protocol = Protocol(matcher, SLANT_LIMIT)
        runs = [run_trials(read_corpus(folder, Half.TUNING), protocol) for folder in folders]
        pooled = replace(runs[0], writers=[writer for run in runs for writer in run.writers])
        found = calibrate(pooled, profile.default_profile(matcher), GOALS).profile
        policies = {
            risk: Policy(round(policy.accept, 3), round(policy.reject, 3))
            for risk, policy in found.policies.items()
        }
        shipped = found.model_copy(update={"policies": policies, "engine_version": ENGINE_VERSION})
        file = Path(profile.__file__).with_name("profiles") / f"{matcher}.json"
        file.write_text(shipped.model_dump_json(exclude={"slant_limit"}) + "\n")
        print(matcher, *(f"{risk}: {policy}" for risk, policy in policies.items()))


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]])
