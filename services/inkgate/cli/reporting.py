"""Commands that judge inkgate by its own record."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli import context, output
from inkgate.cli.output import AsJson, stdout
from inkgate.cli.records import Day
from inkgate.runtime.files import write_private

if TYPE_CHECKING:
    from inkgate.operations.reports.coverage import Coverage
    from inkgate.store.work import Store

Site = Annotated[str | None, typer.Option(help="Only this site's visits.")]
StationName = Annotated[str | None, typer.Option(help="Only this station's, by its name.")]


def report(
    since: Day = None,
    until: Day = None,
    site: Site = None,
    station: StationName = None,
    candidate: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A profile: what would it have changed?"),
    ] = None,
    page: Annotated[
        Path | None, typer.Option("--output", dir_okay=False, help="Also write an HTML page here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Report how visits ended, what reviewers answered, and what other thresholds would cost."""
    from inkgate.operations.reports.report import make_report
    from inkgate.operations.reports.sections import about, sections
    from inkgate.runtime.profile import load_profile

    store = context.store()
    with_candidate = store.settings.model_copy(update={"profile": candidate})
    other = load_profile(with_candidate) if candidate else None
    scope = scope_of(store, since, until, site, station)
    made = make_report(store, scope, load_profile(store.settings), other)
    output.report(made.model_dump(mode="json"), about(made), as_json)
    for section in () if as_json else sections(made):
        stdout.print(f"\n{section.title}", style="bold")
        rows = (dict(zip(section.columns, row, strict=True)) for row in section.rows)
        output.report_rows(rows, section.columns, "None.", as_json)
        stdout.print(section.note, style="dim")
    if page:
        from inkgate.console.charts import report_charts
        from inkgate.console.rendering import as_file

        shown = {"sections": sections(made), "charts": report_charts(made), "about": about(made)}
        write_private(page, as_file("report_file.html", report=made, **shown))


def calibrate_from_record(
    scope: "Coverage", store: "Store", share: float, path: Path, as_json: bool
) -> None:
    """Writes the profile in force, with its accept thresholds moved to refer `share` of visits."""
    from inkgate.cli.lab_output import show_tables
    from inkgate.evaluation.tables import profile_table
    from inkgate.operations.reports.retuning import retune
    from inkgate.runtime.profile import load_profile

    before = load_profile(store.settings)
    made = retune(store, scope, before, share)
    path.write_text(f"{made.profile.model_dump_json(indent=2, exclude_defaults=True)}\n")
    if not as_json:
        show_tables(profile_table(made.profile, before))
    text = (
        f"Of {made.visits:,} visits at low risk, {made.referred[1]:.1%} would be referred, against "
        f"{made.referred[0]:.1%} now. The price: about {made.forgers[1]:.1%} of practised forgers "
        f"would pass, against {made.forgers[0]:.1%}. That is the profile's estimate.\n"
        f"Check it with `inkgate report --candidate {path}`. To use it, set "
        f"INKGATE_PROFILE={path.resolve()}."
    )
    fields = {"profile": path, "name": made.profile.name, "visits": made.visits}
    for name, (was, will_be) in (("referred", made.referred), ("forgers_passing", made.forgers)):
        fields |= {f"{name}_before": was, name: will_be}
    output.report(fields, text, as_json)


def scope_of(
    store: "Store",
    since: datetime | None,
    until: datetime | None,
    site: str | None,
    station: str | None,
) -> "Coverage":
    from inkgate.operations.fleet.stations import describe_station
    from inkgate.operations.reports.coverage import Coverage

    if station:
        describe_station(store, context.actor(), station)  # so that a misspelt one is named
    start, end = (day and day.replace(tzinfo=UTC) for day in (since, until))
    return Coverage(context.actor(), start, end, site, station)
