"""Writes the shipped profiles, from the tuning writers of the corpora of docs/accuracy.md.

python benchmarks/default_profiles.py corpora/cedar corpora/dutch corpora/utsig corpora/ssbi
"""

from dataclasses import replace
from pathlib import Path

import typer

from inkgate.cli.lab_output import show_tables
from inkgate.evaluation import tables
from inkgate.evaluation.calibration import Goals, calibrate
from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.summary import summarise
from inkgate.evaluation.trials import Protocol, run_trials
from inkgate.signature import profile
from inkgate.signature.template import ENGINE_VERSION
from inkgate.vocabulary import MatcherName, Risk

# A few erratic writers cause most false rejections, and a sample of writers may have none of them.
# So that goal is half of the 1.5% that is promised.
GOALS = Goals({Risk.LOW: 0.03, Risk.HIGH: 0.005}, false_rejects=0.0075, recaptures=0.02)
PANEL = 48  # enough with some 80 writers


def main(folders: list[Path], matcher: MatcherName | None = None) -> None:
    for name in [matcher] if matcher else MatcherName:
        previous = profile.default_profile(name)
        protocol = Protocol(previous, every_tier=True, panel=PANEL)
        runs = [run_trials(read_corpus(folder, Half.TUNING), protocol) for folder in folders]
        pooled = replace(runs[0], writers=[writer for run in runs for writer in run.writers])
        made = calibrate(pooled, previous, GOALS)
        unchanged = {"engine_version": ENGINE_VERSION, "slant_limit": previous.slant_limit}
        shipped = made.profile.model_copy(update=unchanged)
        file = Path(profile.__file__).with_name("profiles") / f"{name}.json"
        file.write_text(shipped.model_dump_json(exclude={"slant_limit"}) + "\n")
        show_tables(tables.profile_table(shipped), tables.visit_table(summarise(pooled, shipped)))
        print(*made.caveats[1:], sep="\n")


if __name__ == "__main__":
    typer.run(main)
