"""Finds a corpus's files: whose they are, which are genuine, and their order."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inkgate.errors import Refusal
from inkgate.evaluation.halves import Half
from inkgate.runtime.folders import entries_in, numeric_order

# CEDAR is published as full_org/original_12_3.png and full_forg/forgeries_12_3.png.
_CEDAR_NAME = re.compile(r"(original|forgeries)_(\d+)_\d+\.\w+", re.IGNORECASE)


@dataclass(frozen=True)
class WriterFiles:
    name: str
    genuine: tuple[Path, ...]
    forged: tuple[Path, ...]


@dataclass(frozen=True)
class Corpus:
    name: str
    writers: tuple[WriterFiles, ...]
    strays: tuple[Path, ...]  # files that the layout gives to no writer


def read_corpus(folder: Path, half: Half = Half.ALL) -> Corpus:
    """Reads WRITER/{genuine,forged}/* or CEDAR's published names. Opens no file."""
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder. Name the folder that holds the corpus.")
    found: defaultdict[str, dict[bool, list[Path]]] = defaultdict(lambda: {True: [], False: []})
    strays = []
    for file in _files_under(folder):
        if label := _label(file.relative_to(folder)):
            writer, genuine = label
            found[writer][genuine].append(file)
        else:
            strays.append(file)
    if not found:
        raise Refusal(
            f"{folder} holds no corpus. Lay it out as WRITER/genuine/01.png and "
            "WRITER/forged/01.png, or keep CEDAR's names (original_1_1.png, forgeries_1_1.png)."
        )
    writers = [
        WriterFiles(name, tuple(found[name][True]), tuple(found[name][False]))
        for name in sorted(found, key=numeric_order)
    ]
    return Corpus(folder.resolve().name, tuple(half.of(writers)), tuple(strays))


def _files_under(folder: Path, depth: int = 3) -> Iterable[Path]:
    """Yields the files down to the depth of either layout, which also ends any loop of links."""
    for entry in entries_in(folder):
        if entry.is_dir() and depth > 1:
            yield from _files_under(entry, depth - 1)
        else:
            yield entry


def _label(file: Path) -> tuple[str, bool] | None:
    """Returns the file's writer, and whether it is genuine."""
    match file.parts:
        case (writer, kind, _) if kind.lower() in ("genuine", "forged"):
            return writer, kind.lower() == "genuine"
        case (*_, name) if cedar := _CEDAR_NAME.fullmatch(name):
            return cedar[2], cedar[1].lower() == "original"
    return None
