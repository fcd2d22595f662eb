"""Prints the error rates in docs/accuracy.md: `inkgate evaluate`'s, for each corpus and pooled.

python benchmarks/accuracy.py corpora/{cedar,dutch,utsig,ssbi} --apart corpora/hindi
"""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from inkgate.evaluation.corpus import read_corpus
from inkgate.evaluation.halves import Half
from inkgate.evaluation.summary import summarise
from inkgate.evaluation.tables import interval, percent
from inkgate.evaluation.trials import Kind, Protocol, Run, TemplateTrials, run_trials
from inkgate.evaluation.visits import visit_rates
from inkgate.signature.profile import Profile, default_profile
from inkgate.vocabulary import DEFAULT_REFERENCES, MatcherName, Risk

PANEL = 48
SAME_PEN = 8 - DEFAULT_REFERENCES  # probes: in ssbi, the pen changes after eight signatures


def main(
    folders: list[Path],
    apart: Annotated[list[Path] | None, typer.Option(help="Shown, but not pooled.")] = None,
    writers: Half = Half.HELD_OUT,
    matcher: MatcherName = MatcherName.STROKES,
    panel: int = PANEL,
) -> None:
    profile = default_profile(matcher)
    protocol = Protocol(profile, every_tier=True, panel=panel)
    runs = [run_trials(read_corpus(folder, writers), protocol) for folder in folders]
    everyone = [writer for run in runs for writer in run.writers]
    runs.insert(0, Run(replace(runs[0].corpus, name="pooled"), protocol, everyone))
    protocol = replace(protocol, every_tier=False)
    runs += [run_trials(read_corpus(folder, writers), protocol) for folder in apart or ()]
    for run in runs:
        print(*report(run, profile), sep="\n  ")


def report(run: Run, profile: Profile) -> Iterator[str]:
    summary = summarise(run, profile)
    yield f"{summary.corpus}: {summary.writers} writers, probes {list(summary.probes.values())}"
    yield f"skilled EER {percent(summary.skilled_eer)} ({interval(summary.skilled_eer_interval)})"
    yield f"skilled EER per writer {percent(summary.skilled_eer_per_writer)}"
    yield f"random EER {percent(summary.random_eer)}"
    for each in summary.policies:
        looks = each.first_look, each.second_look, each.whole_visit
        shares = "; ".join(" / ".join(map(percent, look.values())) for look in looks)
        yield f"{each.risk} risk, {each.signer}, accepted / referred / rejected by look: {shares}"
    for name, templates in customers(run):
        for risk in Risk:
            for unattended in (False, True):
                rates = asdict(visit_rates(templates, profile, risk, unattended))
                figures = (f"{what} {rate:.4f}" for what, rate in rates.items() if rate is not None)
                yield f"{name}, {risk} risk{', unattended' * unattended}: {', '.join(figures)}"


def customers(run: Run) -> Iterator[tuple[str, list[TemplateTrials]]]:
    for kind in Kind:
        yield kind, run.templates(kind)
    few, new = run.templates(None), run.templates(Kind.NEW)
    for count in sorted({each.references for each in few}):
        yield f"enrolled from {count}", [each for each in few if each.references == count]
    if run.corpus.name == "ssbi":
        yield "same pen", [each.tested_on(slice(SAME_PEN)) for each in new]
        yield "another pen", [each.tested_on(slice(SAME_PEN, None)) for each in new]


if __name__ == "__main__":
    typer.run(main)
