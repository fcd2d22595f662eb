"""Commands that measure the engine, set its thresholds and show its working.

The engine is imported inside each command, so that `inkgate --help` starts at once.
"""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box, table
from rich.progress import track
from rich.text import Text

from inkgate.cli.offline import Matcher, start_engine, warn
from inkgate.cli.output import AsJson, report, stderr, stdout
from inkgate.evaluation.halves import Half
from inkgate.vocabulary import DEFAULT_REFERENCES, MAX_REFERENCES

if TYPE_CHECKING:
    from inkgate.evaluation.tables import Table
    from inkgate.evaluation.trials import Run
    from inkgate.signature.profile import Profile

CorpusFolder = Annotated[
    Path, typer.Argument(help="A folder of WRITER/genuine and WRITER/forged, or CEDAR's files.")
]
ReferenceCount = Annotated[
    int, typer.Option(min=1, max=MAX_REFERENCES, help="How many genuine signatures enrol a writer.")
]
Seed = Annotated[int | None, typer.Option(help="Draw references at random, not the first ones.")]
Writers = Annotated[Half, typer.Option(help="Every writer, or alternate ones.")]


def evaluate(
    corpus: CorpusFolder,
    matcher: Matcher = None,
    references: ReferenceCount = DEFAULT_REFERENCES,
    seed: Seed = None,
    writers: Writers = Half.ALL,
    as_json: AsJson = False,
) -> None:
    """Measure error rates on a corpus of signatures. Needs no servers."""
    from inkgate.evaluation import tables
    from inkgate.evaluation.summary import summarise, writer_rates

    profile = start_engine(matcher)
    run = _run(corpus, writers, profile, references, seed, as_json)
    summary = summarise(run, profile)
    if as_json:
        for writer in run.tested:
            report(asdict(writer_rates(writer)), "", as_json)
    else:
        stdout.print(tables.protocol_line(summary), soft_wrap=False)
        for make in tables.failure_table, tables.policy_table, tables.eer_table:
            _show(make(summary))
    report(asdict(summary), tables.headline(summary), as_json)


def _run(
    folder: Path, half: Half, profile: "Profile", references: int, seed: int | None, as_json: bool
) -> "Run":
    """Runs the trials, and names whatever in the corpus could not take part."""
    from inkgate.evaluation.corpus import read_corpus
    from inkgate.evaluation.trials import Protocol, run_trials

    protocol = Protocol(profile.matcher, profile.slant_limit, references, seed)
    run = run_trials(read_corpus(folder, half), protocol, _progress)
    for problem in run.problems():
        warn(problem)
    if as_json:
        for writer in run.writers:
            for bad in writer.bad_files:
                report(asdict(bad), "", as_json)
    return run


def _progress(results: Iterable[Any], title: str, total: int) -> Iterable[Any]:
    return track(results, title, total, console=stderr, transient=stderr.is_terminal)


def _show(figures: "Table") -> None:
    drawn = table.Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for column in figures.columns:
        drawn.add_column(column, overflow="fold")
    for row in figures.rows:
        drawn.add_row(*map(Text, row))
    stdout.print(f"\n{figures.title}", style="bold")
    stdout.print(drawn, soft_wrap=False)
    if figures.note:
        stdout.print(figures.note, style="dim", soft_wrap=False)
