"""Writes the shipped profiles, from the tuning writers of the corpora of docs/accuracy.md.

python benchmarks/default_profiles.py corpora/{cedar,dutch,utsig,ssbi}
"""

from dataclasses import replace
from pathlib import Path

import typer

from inkgate.cli.lab_output import show_tables
from inkgate.evaluation import tables
from inkgate.evaluation.calibration import calibrate
from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.goals import SHIPPED_GOALS
from inkgate.evaluation.halves import Half
from inkgate.evaluation.summary import summarise
from inkgate.evaluation.trials import Protocol, run_trials
from inkgate.signature import profile
from inkgate.signature.profile import Profile, Tier
from inkgate.signature.template import ENGINE_VERSION
from inkgate.vocabulary import MatcherName

PANEL = 96  # three signatures of each tuning writer, in the largest corpus too


def main(folders: list[Path], matcher: MatcherName | None = None) -> None:
    for name in [matcher] if matcher else MatcherName:
        previous = profile.default_profile(name)
        protocol = Protocol(previous, every_tier=True, panel=PANEL)
        runs = [run_trials(read_corpus(folder, Half.TUNING), protocol) for folder in folders]
        pooled = replace(runs[0], writers=[writer for run in runs for writer in run.writers])
        made = calibrate(pooled, previous, SHIPPED_GOALS)
        tiers = tuple(map(_rejecting_no_more, made.profile.tiers, previous.tiers))
        shipped = Profile(matcher=name, engine_version=ENGINE_VERSION, tiers=tiers)
        file = Path(profile.__file__).with_name("profiles") / f"{name}.json"
        file.write_text(shipped.model_dump_json(exclude={"slant_limit"}) + "\n")
        show_tables(
            tables.profile_table(shipped, previous), tables.visit_table(summarise(pooled, shipped))
        )
        print(*made.caveats[1:], sep="\n")


def _rejecting_no_more(tier: Tier, previous: Tier) -> Tier:
    """Keeps the lower of two reject thresholds, since a handful of scores decides each."""
    policies = {
        risk: replace(each, reject=min(each.reject, previous.policy(risk).reject))
        for risk, each in tier.policies.items()
    }
    return tier.model_copy(update={"policies": policies})


if __name__ == "__main__":
    typer.run(main)
