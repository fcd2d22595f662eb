"""How commands report: plain lines for people, one JSON object a line for programs."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

Item = TypeVar("Item")

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]

# Markup is off, because subject ids and file names are other people's text.
stdout = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
stderr = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def report(fields: Mapping[str, object], text: str, as_json: bool) -> None:
    if as_json:
        print(json.dumps(fields, default=_as_json), flush=True)
    else:
        stdout.print(text)


def report_rows(
    rows: Iterable[Mapping[str, object]], columns: Sequence[str], empty: str, as_json: bool
) -> None:
    """Prints every field of each row as JSON, or else the named columns as a table."""
    # An id is there to be copied, so the other columns give way to it.
    heads = (
        Column(name.replace("_", " "), no_wrap=name == "id", overflow="fold") for name in columns
    )
    table = Table(*heads, box=None, pad_edge=False)
    for row in rows:
        if as_json:
            report(row, "", as_json)
        else:
            table.add_row(*(Text(_as_cell(row[name])) for name in columns))
    if not as_json:
        # In a pipe or a file, each row stays whole on one line, so that it can be searched.
        console = stdout if stdout.is_terminal else Console(width=sys.maxsize)
        console.print(table if table.rows else empty, soft_wrap=False)


def with_a_bar(items: Iterable[Item], title: str, total: int) -> Iterator[Item]:
    """Shows progress on a terminal's standard error while the items are taken."""
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=stderr,
        disable=not stderr.is_terminal,
        # A report that is being saved to a file must not be drawn above the bar instead.
        redirect_stdout=stdout.is_terminal,
    ) as bar:
        yield from bar.track(items, total, description=title)


def _as_json(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)


def _as_cell(value: object) -> str:
    match value:
        case None | False:
            return ""
        case True:
            return "yes"
        case float():
            return f"{round(value, 4):.3g}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
        case list():
            return ", ".join(value)
    return str(value)
