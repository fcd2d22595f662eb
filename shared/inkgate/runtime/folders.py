"""Scans on disk: finding them, naming them and bringing them to the engine."""

import os
import re
from importlib.resources.abc import Traversable
from pathlib import Path

from inkgate.errors import Refusal
from inkgate.runtime.files import scan_in
from inkgate.runtime.reader import readers
from inkgate.signature import Inspection, Scan, inspect_file
from inkgate.vocabulary import InvalidCapture, Reason, Rectangle

_SYSTEM_FILES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"}


def files_in(folder: Path) -> list[Path]:
    """Returns the files that a person put in a folder, with 2.png before 10.png."""
    return [entry for entry in entries_in(folder) if not entry.is_dir()]


def entries_in(folder: Path) -> list[Path]:
    try:
        names = [entry.name for entry in folder.iterdir()]
    except OSError as error:
        raise Refusal(f"Cannot list the folder {folder}: {error.strerror}.") from error
    kept = (name for name in names if not is_system_file(name))
    return [folder / name for name in sorted(kept, key=numeric_order)]


def is_system_file(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def numeric_order(name: str) -> tuple[list[int | str], str]:
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name


def inspect_path(
    path: Traversable, field: Rectangle | None = None, sample: bool = False, page: int | None = None
) -> Inspection:
    """Reads a file within limits and inspects it. One that cannot be opened is invalid."""

    def read_within_limits(file: bytes, field: Rectangle | None) -> Scan:
        return Scan.from_bytes(readers().read(file, field, page))

    try:
        return inspect_file(scan_in(path), field, read_within_limits, sample)
    except OSError as error:
        detail = f"The file cannot be opened: {error.strerror or 'it is not there'}."
        return Inspection(fault=InvalidCapture(Reason.UNREADABLE, detail))


def printable(name: str | Path) -> str:
    """Returns a file's name as valid text. One from an old archive need not be UTF-8."""
    return os.fsencode(name).decode(errors="replace")
