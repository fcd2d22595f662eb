"""The lab's tables and progress on a terminal."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rich import box, table
from rich.progress import track
from rich.text import Text

from inkgate.cli.output import stderr, stdout

if TYPE_CHECKING:
    from inkgate.evaluation.tables import Table


def show_progress(results: Iterable[Any], title: str, total: int) -> Iterable[Any]:
    return track(results, title, total, console=stderr, transient=stderr.is_terminal)


def show_tables(*tables: "Table") -> None:
    for figures in tables:
        drawn = table.Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), show_edge=False)
        for column in figures.columns:
            drawn.add_column(column, overflow="fold")
        for row in figures.rows:
            drawn.add_row(*(Text(str(cell)) for cell in row))
        stdout.print(f"\n{figures.title}", style="bold")
        stdout.print(drawn, soft_wrap=False)
        if figures.note:
            stdout.print(figures.note, style="dim", soft_wrap=False)
    stdout.print()
