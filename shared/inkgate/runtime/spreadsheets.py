"""CSV that is safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable

_FORMULA = re.compile(r"\s*[=+@-]")


def csv_header(names: Iterable[str]) -> str:
    """Returns the first line. Its byte order mark tells Excel that the file is UTF-8."""
    return "\N{BYTE ORDER MARK}" + csv_lines([names])


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # Quoting all text stops a spreadsheet that splits on semicolons from starting a cell inside it.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_without_formulas, rows))
    return text.getvalue()


def _without_formulas(row: Iterable[object]) -> list[object]:
    return [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
