"""The command that enrols from a bank's archive."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkgate.cli import context
from inkgate.cli.offline import start_engine, start_readers
from inkgate.cli.output import AsJson, report, stderr, with_a_bar

if TYPE_CHECKING:
    from inkgate.operations.enrolling.archives import Source
    from inkgate.operations.enrolling.importing import Import, Imported

# Fewer are done before more processes would have started.
_WORTH_ALL_CORES = 16


def import_(
    folder: Annotated[
        Path | None,
        typer.Argument(help="It has a folder, or one scan, named for each subject."),
    ] = None,
    manifest: Annotated[
        Path | None,
        typer.Option(metavar="FILE.csv", help="Columns: file, subject, and maybe page and field."),
    ] = None,
    encoding: Annotated[str, typer.Option(help="The manifest's.")] = "UTF-8",
    fields: Annotated[
        list[str] | None,
        typer.Option("--field", metavar="LEFT,TOP,RIGHT,BOTTOM", help="Once for each box."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and store nothing.")] = False,
    add: Annotated[bool, typer.Option("--add", help="Add to enrolled subjects too.")] = False,
    replace: Annotated[bool, typer.Option("--replace", help="Enrol such subjects afresh.")] = False,
    include_erased: Annotated[
        bool, typer.Option("--include-erased", help="Enrol ids that were erased, too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Enrol from existing specimen scans. Run it again to go on where it stopped."""
    start_readers()
    from inkgate.evaluation.parallel import in_parallel
    from inkgate.operations.enrolling import archives
    from inkgate.operations.enrolling.importing import ImportState, unassigned_files
    from inkgate.protocol.fields import parse_field

    if manifest:
        archive = archives.by_manifest(manifest, folder, encoding)
    elif folder:
        archive = archives.in_folder(folder)
    else:
        raise typer.BadParameter("Name a folder, or a manifest.")
    rectangles = [parse_field(field) for field in fields or [""]]
    take = _PortableImport(
        fields=rectangles, dry_run=dry_run, add=add, replace=replace, include_erased=include_erased
    )
    results: Counter[ImportState] = Counter()
    specimens: Counter[int] = Counter()  # subjects, by how many references they have

    def reported(imports: Iterable["Imported"], title: str, total: int) -> list[None]:
        for done in with_a_bar(imports, title, total):
            report(done.model_dump(), done.as_text(), as_json)
            results[done.result] += 1
            specimens[done.references] += done.result is not ImportState.FAILED
        return []

    context.store()  # so that a missing one is reported before any process starts
    subjects = list(archive.subjects.items())
    if len(subjects) < _WORTH_ALL_CORES:
        reported(map(take, subjects), "Importing", len(subjects))
    else:
        in_parallel(take, subjects, "Importing", reported)
    for rest in unassigned_files(archive):
        report(rest.model_dump(), rest.as_text(), as_json)
    failed, waiting = results[ImportState.FAILED], results[ImportState.NEEDS_APPROVAL]
    stderr.print(f"{len(subjects)} subjects, of whom {failed} could not be imported.")
    del specimens[0]
    if specimens.total():
        stderr.print(_outlook(+specimens))
    if erased := results[ImportState.ERASED]:
        stderr.print(f"{erased} were left out because they have been erased.")
    if waiting:
        stderr.print(f"{waiting} wait for a second person. See `inkgate replacement list`.")
    raise typer.Exit(1 if failed or waiting else 0)


def _outlook(specimens: Counter[int]) -> str:
    """Says how many specimens the subjects have, and what to expect of their first visits."""
    from inkgate.runtime.profile import load_profile

    profile, one, two = load_profile(context.settings()), specimens[1], specimens[2]
    referred = sum(n * profile.tier(count).genuine_referred for count, n in specimens.items())
    return (
        f"Subjects with one specimen: {one}, with two: {two}, with more: "
        f"{specimens.total() - one - two}. Expect about {referred / specimens.total():.0%} of "
        "their first visits to be referred on one signature, and fewer where they can sign again."
    )


class _PortableImport:
    """An import that can be sent to another process, which then opens the store for itself."""

    def __init__(self, **options: Any) -> None:
        self._options = options

    @cached_property
    def _job(self) -> "Import":
        from inkgate.operations.enrolling.importing import Import

        return Import(context.store(), context.actor(), start_engine(), **self._options)

    def __call__(self, subject: tuple[str, list["Source"]]) -> "Imported":
        return self._job.take(*subject)
