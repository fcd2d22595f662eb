"""Scans on disk, brought to the engine."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inkgate.runtime.files import scan_in
from inkgate.signature.judging import Inspection, inspect_file
from inkgate.vocabulary import InvalidCapture, Reason, Rectangle


@dataclass(frozen=True)
class BadFile:
    file: str
    reason: Reason
    detail: str


def inspect_path(path: Path, field: Rectangle | None = None) -> Inspection:
    """A file that cannot be opened is as invalid as one that cannot be decoded."""
    try:
        return inspect_file(scan_in(path), field)
    except OSError as error:
        detail = f"The file cannot be opened: {error.strerror}."
        return Inspection(fault=InvalidCapture(Reason.UNREADABLE, detail))


def bad_files(inspected: Iterable[tuple[Path, Inspection]]) -> list[BadFile]:
    return [
        BadFile(printable(path), inspection.fault.reason, inspection.fault.detail)
        for path, inspection in inspected
        if inspection.fault
    ]


def printable(name: str | Path) -> str:
    """A name from an old archive need not be UTF-8, and would crash whatever prints it."""
    return os.fsencode(name).decode(errors="replace")
