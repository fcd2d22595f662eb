"""Commands that measure the engine, set its thresholds and show its working.

The engine is imported inside each command, so that `inkgate --help` starts at once.
"""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkgate.cli import context, reporting
from inkgate.cli.lab_output import show_progress, show_tables
from inkgate.cli.offline import (
    Field,
    Matcher,
    ReferenceField,
    References,
    RiskLevel,
    read_references,
    risk_in_force,
    start_engine,
    warn,
)
from inkgate.cli.output import AsJson, report, stderr, stdout
from inkgate.cli.records import Day
from inkgate.errors import Refusal
from inkgate.evaluation.goals import SHIPPED_GOALS, Goals
from inkgate.evaluation.halves import Half
from inkgate.vocabulary import DEFAULT_REFERENCES, MAX_REFERENCES, MatcherName, Risk

if TYPE_CHECKING:
    from inkgate.evaluation.trials import Protocol, Run

_LOW_RISK, _HIGH_RISK = (SHIPPED_GOALS.false_accepts[risk] for risk in (Risk.LOW, Risk.HIGH))
_QUANTILES = {"genuine_scores", "forged_scores"}

CorpusFolder = Annotated[
    Path, typer.Argument(help="A folder of WRITER/genuine and WRITER/forged, or CEDAR's files.")
]
ReferenceCount = Annotated[
    int, typer.Option(min=1, max=MAX_REFERENCES, help="How many genuine signatures enrol a writer.")
]
Seed = Annotated[int | None, typer.Option(help="Draw references at random, not the first ones.")]
Writers = Annotated[Half, typer.Option(help="Every writer, or alternate ones.")]


def _output(name: str, purpose: str) -> Any:
    def is_writable(path: Path | None) -> Path | None:
        """Refuses a bad path now, and not after minutes of work."""
        if path and not path.parent.is_dir():
            raise typer.BadParameter(f"there is no folder {path.parent}")
        if path and not os.access(path if path.exists() else path.parent, os.W_OK):
            raise typer.BadParameter(f"{path} cannot be written")
        return path

    return typer.Option(name, dir_okay=False, callback=is_writable, help=purpose)


def _share(what: str) -> Any:
    def is_a_share(share: float | None) -> float | None:
        if share is not None and not 1e-6 <= share < 0.5:
            raise typer.BadParameter("give a fraction from 0.000001 to under 0.5: 5% is 0.05")
        return share

    return typer.Option(callback=is_a_share, help=f"The greatest share {what}.")


def evaluate(
    corpus: CorpusFolder,
    matcher: Matcher = None,
    references: ReferenceCount = DEFAULT_REFERENCES,
    seed: Seed = None,
    writers: Writers = Half.ALL,
    page: Annotated[Path | None, _output("--report", "Also write an HTML page here.")] = None,
    paper: Annotated[bool, typer.Option("--paper", help="Add both papers' experiments.")] = False,
    as_json: AsJson = False,
) -> None:
    """Measure error rates on a corpus of signatures. Needs no servers."""
    from inkgate.evaluation import tables
    from inkgate.evaluation.papers.experiments import run_experiments
    from inkgate.evaluation.summary import summarise, writer_rates
    from inkgate.evaluation.trials import Protocol

    profile = start_engine(matcher)
    run = _run(corpus, writers, Protocol(profile, references, seed), as_json)
    summary = summarise(run, profile)
    papers = run_experiments(run.corpus, seed, show_progress) if paper else None
    paper_tables = papers.tables if papers else []
    if as_json:
        for line in [*map(asdict, map(writer_rates, run.tested)), *map(asdict, paper_tables)]:
            report(line, "", as_json)
    else:
        stdout.print(tables.protocol_line(summary), soft_wrap=False)
        show_tables(*tables.summary_tables(summary), *paper_tables)
    report(asdict(summary), tables.headline(summary), as_json)
    if page:
        from inkgate.evaluation.report import html_report

        _write(page, html_report(run, summary, profile, papers).encode())


def calibrate(
    corpus: Annotated[Path | None, typer.Argument(help="As for `evaluate`.")] = None,
    output: Annotated[Path, _output("--output", "Where to write the profile.")] = Path(
        "profile.json"
    ),
    false_accepts: Annotated[
        float, _share("of skilled forgeries accepted at low risk")
    ] = _LOW_RISK,
    high_risk_false_accepts: Annotated[
        float | None, _share(f"of them accepted at high risk: {_HIGH_RISK}, or the former if less")
    ] = None,
    false_rejects: Annotated[
        float, _share("of genuine signers rejected")
    ] = SHIPPED_GOALS.false_rejects,
    recaptures: Annotated[
        float, _share("of genuine captures over the slant limit")
    ] = SHIPPED_GOALS.recaptures,
    matcher: Matcher = None,
    references: ReferenceCount = DEFAULT_REFERENCES,
    seed: Seed = None,
    writers: Writers = Half.ALL,
    referrals: Annotated[
        float | None, _share("of the record's visits referred, in place of a corpus")
    ] = None,
    since: Day = None,
    until: Day = None,
    site: reporting.Site = None,
    station: reporting.StationName = None,
    as_json: AsJson = False,
) -> None:
    """Make a profile for INKGATE_PROFILE, from your own signatures or from the record."""
    if referrals and not corpus:
        store = context.store()
        scope = reporting.scope_of(store, since, until, site, station)
        reporting.calibrate_from_record(scope, store, referrals, output, as_json)
        return
    if referrals or not corpus or any((since, until, site, station)):
        raise typer.BadParameter(
            "Name a corpus, or give --referrals and any period, site or station."
        )
    from inkgate.evaluation import calibration, tables
    from inkgate.evaluation.summary import summarise
    from inkgate.evaluation.trials import Kind, Protocol

    high_risk = high_risk_false_accepts or min(_HIGH_RISK, false_accepts)
    if high_risk > false_accepts:
        raise typer.BadParameter(
            f"{high_risk:g} is above --false-accepts, and high risk cannot be the laxer",
            param_hint="--high-risk-false-accepts",
        )
    # The profile in force is not read: a stale one is the usual reason to be here.
    shipped = start_engine(matcher, shipped=True)
    run = _run(corpus, writers, Protocol(shipped, references, seed, every_tier=True), as_json)
    accepts = {Risk.LOW: false_accepts, Risk.HIGH: high_risk}
    made = calibration.calibrate(run, shipped, Goals(accepts, false_rejects, recaptures))
    _write(output, f"{made.profile.model_dump_json(indent=2)}\n".encode())
    summary = summarise(run, made.profile)
    if not as_json:
        show_tables(tables.profile_table(made.profile, shipped), tables.visit_table(summary))
    figures = asdict(summary)
    fields = {
        "profile": output,
        **made.profile.model_dump(mode="json", exclude={"tiers": {"__all__": _QUANTILES}}),
        "before": shipped.model_dump(mode="json", exclude={"tiers": {"__all__": _QUANTILES}}),
        "rates": figures["policies"],
        **{name: figures[name] for name in (*Kind, "high_risk")},
        "caveats": made.caveats,
    }
    use = f"Set INKGATE_PROFILE={output.resolve()} and INKGATE_MATCHER={shipped.matcher} to use it."
    report(fields, "\n".join([*made.caveats, use]), as_json)


def explain(
    references: References,
    probe: Annotated[Path, typer.Argument(help="The scan to judge.")],
    output: Annotated[Path, _output("--output", "Where to write the PNG.")] = Path(
        "explanation.png"
    ),
    matcher: Matcher = None,
    risk: RiskLevel = Risk.LOW,
    field: Field = None,
    reference_field: ReferenceField = None,
    as_json: AsJson = False,
) -> None:
    """Draw one comparison: the ink, its slant, the grid's votes and where it departs."""
    from inkgate.evaluation.explanation import explanation_png
    from inkgate.protocol.fields import parse_field
    from inkgate.runtime.folders import inspect_path, printable
    from inkgate.signature import Judge, default_profile, prepare

    profile = start_engine(matcher)
    known = read_references(references, reference_field, profile)
    found = inspect_path(probe, parse_field(field))
    if found.ink is None:
        if cleaning := found.scan and found.scan.picture:
            _write(output, cleaning)
        shown = f" {output} shows what was taken away." if cleaning else ""
        cause = found.fault or "It has no handwriting."
        raise Refusal(f"{printable(probe)} has no ink to draw. {cause}{shown}")
    judge, description = Judge(known, profile.slant_limit), prepare(found, profile.matcher)
    look, chosen = judge.examine(description), judge.choose(description).scan
    finding = look.finding(judge.tier(profile).policy(risk_in_force(risk)))
    title = f"{str(finding).capitalize()}: {profile.matcher} score {look.score:.3f}"
    grid = profile if profile.matcher is MatcherName.GRID else default_profile(MatcherName.GRID)
    middle = grid.tier(judge.weight).policy(risk_in_force(risk)).middle
    ink = chosen.ink or found.ink
    _write(output, explanation_png(judge.inks, ink, chosen.picture, title, middle))
    fields = {"file": probe, "outcome": finding.outcome, "reason": finding.cause}
    report({**fields, "score": look.score, "picture": output}, title, as_json)


def _run(folder: Path, half: Half, protocol: "Protocol", as_json: bool) -> "Run":
    """Runs the trials, and names whatever in the corpus could not take part."""
    from inkgate.evaluation.corpus import read_corpus
    from inkgate.evaluation.trials import run_trials

    run = run_trials(read_corpus(folder, half), protocol, show_progress)
    for problem in run.problems():
        warn(problem)
    if all(writer.slant is None for writer in run.tested):
        raise Refusal(f"No reference in {folder} has ink that can be read. Try `inkgate inspect`.")
    if as_json:
        for file, fault in run.bad_files.items():
            report({"file": file, "reason": fault.reason, "detail": fault.detail}, "", as_json)
    return run


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error
    stderr.print(f"Wrote {path}")
