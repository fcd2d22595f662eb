"""Commands that bring signatures in."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import typer

from inkgate.cli import context
from inkgate.cli.offline import Field, Files, RiskLevel
from inkgate.cli.output import AsJson, report
from inkgate.errors import Refusal
from inkgate.runtime.files import scan_in
from inkgate.vocabulary import Outcome, Purpose, Reason, Rectangle, Risk

if TYPE_CHECKING:
    from inkgate.station import Reply, Station
    from inkgate.station.client import Options

SubjectId = Annotated[str, typer.Argument(help="Your id for the person: up to 128 characters.")]
StationPath = Annotated[
    Path | None, typer.Option("--station", help="The file that `inkgate station add` wrote.")
]

# Clear of 1, which is any failure, and 2, which is wrong usage.
EXIT_CODES = {
    Outcome.ACCEPTED: 0,
    Outcome.ENROLLED: 0,
    Outcome.REJECTED: 10,
    Outcome.REFERRED: 11,
    Outcome.RECAPTURE: 12,
    Outcome.INVALID: 13,
    Outcome.BUSY: 14,
}


def verify(
    subject: Annotated[str | None, typer.Argument(help="Your id for the person.")] = None,
    file: Annotated[str | None, typer.Argument(help="The scan, or - for standard input.")] = None,
    manifest: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.csv",
            help="Columns: file, subject, transaction, and maybe risk, page and field.",
        ),
    ] = None,
    encoding: Annotated[str, typer.Option(help="The manifest's.")] = "UTF-8",
    transaction: Annotated[str | None, typer.Option(help="The host's id for this.")] = None,
    risk: RiskLevel = Risk.LOW,
    field: Field = None,
    page: Annotated[int | None, typer.Option(min=1, help="Of a TIFF or PDF, from 1.")] = None,
    capture_id: Annotated[str | None, typer.Option(help="To resend an earlier capture.")] = None,
    station_file: StationPath = None,
    as_json: AsJson = False,
) -> None:
    """Verify a scan through the queues, or each row of a manifest.

    Exits 0 if accepted, 10 rejected, 11 referred, 12 recapture, 13 invalid, 14 busy.
    With a manifest it prints CSV, and exits 1 unless every row was decided. Run it again to go on.
    """
    from inkgate.protocol.fields import parse_field

    if manifest and not (subject or transaction or capture_id):
        from inkgate.cli.batches import verify_manifest

        defaults = risk, parse_field(field), page
        raise typer.Exit(not verify_manifest(manifest, encoding, *defaults, station_file, as_json))
    if manifest or subject is None or file is None:
        raise typer.BadParameter("Give a subject and a scan, or only --manifest and its defaults.")
    options: Options = {
        "page": page,
        "transaction": transaction,
        "risk": risk,
        "field": parse_field(field),
        "capture_id": capture_id,
    }
    with context.connected_station(station_file) as station:
        reply = _submit(station, Purpose.VERIFY, subject, file, **options)
    report_reply(file, reply, as_json)
    raise typer.Exit(EXIT_CODES[reply.outcome])


def enrol(
    subject: SubjectId,
    files: Files,
    replace: Annotated[bool, typer.Option("--replace", help="If enrolled already.")] = False,
    field: Field = None,
    station_file: StationPath = None,
    as_json: AsJson = False,
) -> None:
    """Enrol a person from 3 to 15 scans, through the queues."""
    from inkgate.operations.enrolling import enrolments
    from inkgate.protocol.fields import parse_field

    rectangle = parse_field(field)
    fields: dict[str, object]
    with context.connected_station(station_file) as station:
        store, actor = context.store(), context.actor()
        try:
            name = context.station_name(station_file)
            enrolments.open_enrolment(store, actor, subject, name, len(files), replace)
            for file in files:
                reply = _submit_sample(station, subject, file, rectangle)
                if reply.reason is Reason.SLANT:
                    # Nobody is here to try another pen, and the gate prompts only once.
                    reply = _submit_sample(station, subject, file, rectangle)
                report_reply(file, reply, as_json)
            if reply.outcome is not Outcome.ENROLLED:
                have = enrolments.finish_or_cancel(store, actor, subject)
                fields = {"file": None, "outcome": Outcome.ENROLLED, "reason": None, "have": have}
                text = f"enrolled from {have} of {len(files)} scans, as low-assurance"
                report({**fields, "need": len(files), "low_assurance": True}, text, as_json)
        except Refusal as refusal:
            if refusal.reason is None:
                raise
            fields = {"file": None, "outcome": Outcome.INVALID, "reason": refusal.reason}
            report({**fields, "detail": str(refusal)}, f"not enrolled: {refusal}", as_json)
            raise typer.Exit(EXIT_CODES[Outcome.INVALID]) from None


def report_reply(file: str, reply: "Reply", as_json: bool) -> None:
    words = f"{reply.outcome} ({reply.reason})" if reply.reason else str(reply.outcome)
    progress = f", {reply.have} of {reply.need}" if reply.need else ""
    advice = reply.detail or (reply.prompt if reply.reason else None)
    text = f"{typer.format_filename(file)}: {words}{progress}" + (f". {advice}" if advice else "")
    report({"file": file, **reply.model_dump()}, text, as_json)


def _submit_sample(station: "Station", subject: str, file: str, field: Rectangle | None) -> "Reply":
    """Submits a sample until it is taken. Leaving it out would weaken the enrolment."""
    from inkgate.station.client import until_taken

    return until_taken(
        lambda id_: _submit(station, Purpose.ENROL, subject, file, field=field, capture_id=id_),
        context.settings().timeout_seconds,
    )


def _submit(
    station: "Station", purpose: Purpose, subject: str, file: str, **options: Unpack["Options"]
) -> "Reply":
    from inkgate.station.client import unreadable

    try:
        scan = scan_in(sys.stdin.fileno() if file == "-" else Path(file))
    except OSError as error:
        return unreadable(error)
    return station.submit(purpose, subject, scan, **options)
