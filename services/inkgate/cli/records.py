"""Commands that read or change the record: alerts, subjects, decisions and the audit trail."""

import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from inkgate.cli import context
from inkgate.cli.capturing import SubjectId
from inkgate.cli.output import AsJson, report, report_rows

if TYPE_CHECKING:
    from inkgate.protocol.messages import AlertNotice

Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], help="A day's start, in UTC.")]

# A transaction may commit a change some time after the moment that it stamped on it.
_FOLLOW_OVERLAP = timedelta(minutes=1)


def alerts(
    follow: Annotated[bool, typer.Option("--follow", help="Keep printing changes.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="Resolved ones too.")] = False,
    as_json: AsJson = False,
) -> None:
    """List alerts, oldest first, with what to do about each."""
    from inkgate.operations.fleet.alerts import list_alerts

    store, actor = context.store(), context.actor()
    polled = datetime.now(UTC)
    found = list_alerts(store, actor, everything)
    shown = set(list_alerts(store, actor, True, polled - _FOLLOW_OVERLAP)) - set(found)
    if not found and not as_json:
        report({}, "No alerts.", as_json)
    while True:
        for alert in reversed(found):
            if alert not in shown:
                report(alert.model_dump(mode="json"), describe_alert(alert), as_json)
        if not follow:
            return
        shown = {
            alert for alert in shown | set(found) if alert.updated_at >= polled - _FOLLOW_OVERLAP
        }
        time.sleep(0.5)
        since, polled = polled - _FOLLOW_OVERLAP, datetime.now(UTC)
        found = list_alerts(store, actor, True, since)


def describe_alert(alert: "AlertNotice") -> str:
    place = f" at {alert.station}" if alert.station else ""
    times = f" x{alert.count}" if alert.count > 1 else ""
    subject = f", subject {alert.subject}" if alert.subject else ""
    heading = f"{alert.updated_at:%Y-%m-%d %H:%M:%S}  {alert.reason}{times}{place}{subject}"
    return f"{heading} ({alert.state})\n    {' '.join(filter(None, [alert.detail, alert.advice]))}"


def subjects(
    search: Annotated[str, typer.Argument(help="Only ids that contain this.")] = "",
    as_json: AsJson = False,
) -> None:
    """List subjects, with their Slant and Variability Measures."""
    from inkgate.operations.subjects.listing import list_subjects

    def rows() -> Iterator[dict[str, object]]:
        store, after = context.store(), ""
        while page := list_subjects(store, search, after, 1000):
            yield from (subject.model_dump() for subject in page)
            after = page[-1].subject

    columns = ["subject", "state", "references", "slant", "variability", "low_assurance"]
    report_rows(rows(), columns, "No subjects.", as_json)


def unlock(subject: SubjectId, as_json: AsJson = False) -> None:
    """Let a locked subject verify again."""
    from inkgate.operations.subjects import locks

    locks.unlock(context.store(), context.actor(), subject)
    report({"subject": subject, "locked": False}, f"Unlocked {subject}.", as_json)


def erase(subject: SubjectId, as_json: AsJson = False) -> None:
    """Destroy a subject's signatures, template and key. This cannot be undone."""
    from inkgate.operations.subjects import erasure

    pseudonym = erasure.erase(context.store(), context.actor(), subject)
    text = f"Erased {subject}. The history now calls them {pseudonym}."
    report({"subject": subject, "pseudonym": pseudonym}, text, as_json)


def outcomes(
    transaction: Annotated[str | None, typer.Option(help="Only this one's.")] = None,
    subject: Annotated[str | None, typer.Option(help="Only theirs.")] = None,
    since: Day = None,
    until: Day = None,
    limit: Annotated[int, typer.Option(min=1, help="How many, newest first.")] = 100,
    as_json: AsJson = False,
) -> None:
    """List outcomes, with the ids that `review correct` takes."""
    from inkgate.operations.records.outcomes import find_outcomes

    start, end = (day and day.replace(tzinfo=UTC) for day in (since, until))
    wanted = {"transaction": transaction, "subject": subject, "since": start, "until": end}
    found = find_outcomes(context.store(), context.actor(), limit, None, **wanted)
    columns = ["id", "at", "subject", "final_outcome", "attestation"]
    report_rows((each.model_dump() for each in found), columns, "No outcomes.", as_json)


def export(since: Day = None, until: Day = None) -> None:
    """Print the decision log as CSV that is safe to open in a spreadsheet."""
    from inkgate.operations.records.outcomes import export_csv

    start, end = (day and day.replace(tzinfo=UTC) for day in (since, until))
    for piece in export_csv(context.store(), context.actor(), since=start, until=end):
        sys.stdout.buffer.write(piece.encode())


def audit(
    subject: Annotated[str | None, typer.Argument(help="Only this subject's entries.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="How many, newest first.")] = 100,
    as_json: AsJson = False,
) -> None:
    """List who changed what. Verdicts are in `export`."""
    from inkgate.operations.records.audit import audit_trail

    found = audit_trail(context.store(), context.actor(), limit, subject=subject)
    rows = (entry.model_dump() for entry in found)
    report_rows(rows, ["at", "actor", "action", "subject", "detail"], "No entries.", as_json)
