"""The CSV file that says which scan, page and field is whose signature."""

import csv
import dataclasses
import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from inkgate.errors import BadInput, Refusal
from inkgate.protocol.fields import IDENTIFIER, checked, parse_field
from inkgate.vocabulary import Rectangle, Risk


class _Columns(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...]


_FOR_IMPORTING = _Columns(("file", "subject"), ("page", "field"))
_FOR_VERIFYING = _Columns(("file", "subject", "transaction"), ("page", "field", "risk"))
# A spreadsheet saves with whichever its language uses.
_DELIMITERS = ",;\t|"
_LINES_ABOVE_THE_HEADER = 20
_FAULTS_SHOWN = 10
# The two ways of making a spreadsheet keep leading zeros: ="007" and '007.
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(\d+)""")
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_PAGE = re.compile(r"([0-9]{1,6})([.,]0+)?")


@dataclasses.dataclass(frozen=True)
class Row:
    file: str
    subject: str
    page: int | None
    field: Rectangle | None
    transaction: str | None = None
    risk: Risk | None = None
    line: int = dataclasses.field(default=0, compare=False)


def read_manifest(content: bytes, encoding: str = "UTF-8") -> list[Row]:
    """Returns the specimens to import, each once. One box cannot be two people's."""
    firsts: dict[tuple[object, ...], Row] = {}

    def check(row: Row) -> None:
        first = firsts.setdefault((row.file, row.page or 1, row.field), row)
        if first.subject != row.subject:
            raise Refusal(f"this is {first.subject}'s too. Give each holder a page or a field")

    _read(content, encoding, _FOR_IMPORTING, check)
    return list(firsts.values())


def read_batch(content: bytes, encoding: str = "UTF-8") -> list[Row]:
    """Returns the signatures to verify, a row for each line."""
    return _read(content, encoding, _FOR_VERIFYING, lambda _: None)


def _read(
    content: bytes, encoding: str, columns: _Columns, check: Callable[[Row], None]
) -> list[Row]:
    """Reads all the rows or refuses, so that nobody takes a part of a list for the whole."""
    try:
        text = content.decode(encoding).removeprefix("\N{BYTE ORDER MARK}")
    except (UnicodeError, LookupError):
        advice = "Save it as CSV UTF-8, or give the command its --encoding, such as cp1252"
        raise _refusal(f"is not {encoding} text. {advice}") from None
    header, lines = _table(text, columns)
    rows, faults = [], []
    for number, cells in lines:
        if not any(cells) or _names(cells) == header:
            continue
        try:
            rows.append(_row(number, _cells_by_name(header, cells, columns)))
            check(rows[-1])
        except Refusal as fault:
            faults.append(f"\n  line {number}: {fault}")
    if faults:
        count = f"{len(faults)} faulty line{'s' * (len(faults) > 1)}"
        raise _refusal(f"has {count}, so none of it was used:{''.join(faults[:_FAULTS_SHOWN])}")
    if not rows:
        raise _refusal("lists no files")
    return rows


def _table(text: str, columns: _Columns) -> tuple[list[str], Iterator[tuple[int, list[str]]]]:
    """Finds the header, and returns its names and the lines below it."""
    for delimiter in _DELIMITERS:
        lines = _lines(text, delimiter)
        for _, cells in islice(lines, _LINES_ABOVE_THE_HEADER):
            header = _names(cells)
            if twice := [name for name in chain(*columns) if header.count(name) > 1]:
                raise _refusal(f"has two columns named {twice[0]}")
            if set(columns.required) <= set(header):
                return header, lines
    *most, last = columns.required
    raise _refusal(f"needs a header that names the columns {', '.join(most)} and {last}")


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise _refusal(f"cannot be read at line {reader.line_num}: {error}") from None


def _names(cells: list[str]) -> list[str]:
    return [cell.lower() for cell in cells]


def _cells_by_name(header: list[str], cells: list[str], columns: _Columns) -> dict[str, str]:
    """Returns a line's filled cells, of the columns that are read."""
    named = max(place for place, name in enumerate(header, 1) if name)
    if any(cells[named:]):
        raise Refusal("there are more cells than columns. Put a field's numbers in quotes")
    given = dict(zip(header, cells, strict=False))
    if missing := [name for name in columns.required if not given.get(name)]:
        raise Refusal(f"there is no {missing[0]}")
    return {name: given[name] for name in chain(*columns) if given.get(name)}


def _row(line: int, cells: dict[str, str]) -> Row:
    if re.search(r"[\x00-\x1f]", cells["file"]):
        raise Refusal("the file's name has a line break or a control character in it")
    return Row(
        cells["file"].replace("\\", "/"),
        _id("subject", cells["subject"]),
        _page(cells.get("page", "")),
        parse_field(cells.get("field")),
        _id("transaction", cells["transaction"]) if "transaction" in cells else None,
        _risk(cells["risk"]) if "risk" in cells else None,
        line,
    )


def _id(column: str, cell: str) -> str:
    if _ROUNDED.fullmatch(cell):
        raise Refusal(f"a spreadsheet has rounded the id to {cell}. Format that column as text")
    cell = cell.replace("\N{NO-BREAK SPACE}", " ")  # which no id can hold
    kept = _KEPT_AS_TEXT.fullmatch(cell)
    return checked(column, IDENTIFIER, kept[1] or kept[2] or "" if kept else cell)


def _risk(cell: str) -> Risk:
    if cell.lower() not in set(Risk):
        raise Refusal(f"risk: {cell[:20]} is not one of {', '.join(Risk)}")
    return Risk(cell.lower())


def _page(cell: str) -> int | None:
    if (whole := _PAGE.fullmatch(cell)) and int(whole[1]):
        return int(whole[1])
    if cell:
        raise Refusal(f"page: {cell[:20]} is not a whole number from 1")
    return None


def _refusal(fault: str) -> BadInput:
    return BadInput(f"The manifest {fault}.", "bad_manifest")
