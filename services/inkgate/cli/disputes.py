"""Commands for a dispute: the evidence, and holds that keep it."""

import hashlib
from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli import context
from inkgate.cli.output import AsJson, report, report_rows
from inkgate.errors import Refusal
from inkgate.runtime.files import replacing

hold = typer.Typer(name="hold", help="Keep evidence past retention.", no_args_is_help=True)

_EXIT_CODES = {True: 0, False: 10, None: 11}


def evidence(
    output: Annotated[Path, typer.Option(metavar="FILE.zip", help="A new file.")],
    transaction: Annotated[str | None, typer.Option(help="The host's id for it.")] = None,
    capture: Annotated[str | None, typer.Option(help="Or the id of one outcome.")] = None,
    scan: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Your own copy: was this file judged?"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write all that is known of a transaction or a visit into a ZIP file, with a page to read.

    With --scan it exits 0 if that file was judged, 10 if not, and 11 if it cannot be told.
    """
    from inkgate.operations.records.bundle import evidence_bundle

    if output.exists() or not output.parent.is_dir():
        raise Refusal(f"{output} exists, or its folder does not. Name a new file.")
    sha256 = None
    if scan:
        with scan.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    bundle = evidence_bundle(context.store(), context.actor(), transaction, sha256, capture)
    with replacing(output) as written:
        written.write(bundle.archive)
    captures, check = len(bundle.dossier.exhibits), bundle.dossier.scan
    text = f"Wrote {output}, with {captures} capture{'s' * (captures != 1)}. Open index.html in it."
    fields = {"file": output.absolute(), "captures": captures, "scan": check and check.model_dump()}
    report(fields, f"{text}\n{check.as_text()}" if check else text, as_json)
    raise typer.Exit(_EXIT_CODES[check.judged] if check else 0)


@hold.command("add")
def place_hold(
    subject: Annotated[str | None, typer.Option(help="Keep all of theirs.")] = None,
    transaction: Annotated[str | None, typer.Option(help="Keep this one's.")] = None,
    note: Annotated[str | None, typer.Option(help="Why: a case number, say.")] = None,
    as_json: AsJson = False,
) -> None:
    """Keep a subject's or a transaction's evidence, and refuse to erase it, until released."""
    from inkgate.operations.records import holds

    placed = holds.place_hold(context.store(), context.actor(), subject, transaction, note)
    report(placed.model_dump(), f"Hold {placed.id} is in place.", as_json)


@hold.command("list")
def list_holds(as_json: AsJson = False) -> None:
    """List holds."""
    from inkgate.operations.records import holds

    rows = (each.model_dump() for each in holds.list_holds(context.store(), context.actor()))
    report_rows(rows, ["id", "subject", "transaction", "note"], "No holds.", as_json)


@hold.command("release")
def release_hold(
    hold_id: Annotated[str, typer.Argument(metavar="ID")], as_json: AsJson = False
) -> None:
    """Release a hold. Ink that is past the retention time is then deleted."""
    from inkgate.operations.records import holds

    holds.release_hold(context.store(), context.actor(), hold_id)
    report({"id": hold_id, "released": True}, f"Released {hold_id}.", as_json)
