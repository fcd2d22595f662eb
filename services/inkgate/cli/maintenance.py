"""Commands that set a deployment up and keep it safe."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from inkgate.cli import context
from inkgate.cli.output import AsJson, report, report_rows

dead_letters = typer.Typer(
    name="dead-letters", help="Messages that kept crashing a worker.", no_args_is_help=True
)

CaptureId = Annotated[str | None, typer.Argument(help="Only this capture.", show_default="all")]


def setup(as_json: AsJson = False) -> None:
    """Make or migrate the database, the master key and the queues. Safe to repeat."""
    from inkgate.local.running import has_stopped
    from inkgate.operations.fleet.broker_accounts import limit_reply_queues
    from inkgate.operations.upkeep.setup import set_up
    from inkgate.store.schema import prepare_store

    settings = context.settings()
    if settings.amqp_url is None or has_stopped(settings.data_dir):
        # A private broker runs only under `up`, which sets it up as it starts.
        key_file = prepare_store(settings).vault.key_file
        done = "The record is set up, and `inkgate up` will see to the queues."
    else:
        key_file, done = set_up(settings).vault.key_file, "Set up."
        if settings.management_url:
            limit_reply_queues(settings)
    text = f"{done} Keep a copy of {key_file}: no signature can be read without it."
    report({"key_file": key_file}, text, as_json)


def secrets(
    folder: Path,
    broker_name: Annotated[str, typer.Option(help="As stations reach it.")] = "localhost",
) -> None:
    """Generate the passwords and certificates that docker-compose.yml uses."""
    from inkgate.local.provision import provision

    provision(folder, broker_name)


def backup(file: Path, as_json: AsJson = False) -> None:
    """Write the whole record to one file, while services run. The master key is not in it."""
    from inkgate.operations.upkeep.backup import back_up

    store = context.store()
    rows = back_up(store, context.actor(), file)
    text = f"Wrote {rows} rows to {file}. Restoring it needs {store.vault.key_file}."
    report({"file": file, "rows": rows}, text, as_json)


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False)],
    replace: Annotated[bool, typer.Option("--replace", help="Lose what is there.")] = False,
    without_journal: Annotated[
        bool, typer.Option("--without-journal", help="Undo erasures, disputes and holds since.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Load a backup, from either kind of database. All of it is loaded, or none."""
    from inkgate.operations.upkeep import backup

    rows, repeated = backup.restore(
        context.settings(), context.actor(), file, replace, without_journal
    )
    again = ", ".join(f"{action} ({count})" for action, count in repeated.items()) or "nothing"
    text = (
        f"Restored {rows} rows from {file}. Done again since the backup: {again}.\n"
        "Later captures, enrolments and reviewers' answers are not in it."
    )
    report({"file": file, "rows": rows, "repeated": repeated}, text, as_json)


def rotate_key(
    new: Annotated[bool, typer.Option(help="Add a key, or use the file's first as it is.")] = True,
    as_json: AsJson = False,
) -> None:
    """Put every subject's key under a new master key, while services run."""
    from inkgate.operations.upkeep.keys import rewrap_all

    store = context.store()
    if new:
        store.vault.add_master_key()
    count = rewrap_all(store, context.actor())
    text = (
        f"{count} subjects are now under the first key in {store.vault.key_file}. Back that file "
        "up. Its other lines are needed only for older backups."
    )
    report({"subjects": count, "key_file": store.vault.key_file}, text, as_json)


@dead_letters.command("list")
def list_letters(as_json: AsJson = False) -> None:
    """List them. Each expires after a day."""
    from inkgate.operations.upkeep.dead_letters import list_dead_letters

    rows = map(asdict, list_dead_letters(context.store()))
    report_rows(rows, ["capture_id", "queue", "cause", "at", "size"], "No dead letters.", as_json)


@dead_letters.command()
def retry(capture_id: CaptureId = None, as_json: AsJson = False) -> None:
    """Send them back to the queues that they came from."""
    _remove(capture_id, True, as_json)


@dead_letters.command()
def drop(capture_id: CaptureId = None, as_json: AsJson = False) -> None:
    """Delete them."""
    _remove(capture_id, False, as_json)


def _remove(capture_id: str | None, retry: bool, as_json: bool) -> None:
    from inkgate.operations.upkeep.dead_letters import remove_dead_letters

    count = len(remove_dead_letters(context.store(), context.actor(), capture_id, retry))
    done = "retried" if retry else "dropped"
    report({done: count}, f"Dead letters {done}: {count}.", as_json)
