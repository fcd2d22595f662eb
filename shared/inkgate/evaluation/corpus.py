"""Look a corpus's files: whose they are, which are genuine, and their order."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from inkgate.errors import Refusal
from inkgate.evaluation.halves import Half

# CEDAR is published as full_org/original_12_3.png and full_forg/forgeries_12_3.png.
_CEDAR_NAME = re.compile(r"(original|forgeries)_(\d+)_\d+\.\w+", re.IGNORECASE)
_FOLDER_LITTER = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r"}


@dataclass(frozen=True)
class WriterFiles:
    name: str
    genuine: tuple[Path, ...]
    forged: tuple[Path, ...]


@dataclass(frozen=True)
class Corpus:
    name: str
    writers: tuple[WriterFiles, ...]
    strays: tuple[Path, ...]
    """Files that the layout gives to no writer."""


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
        for name in sorted(found, key=_numeric_order)
    ]
    return Corpus(folder.resolve().name, tuple(half.of(writers)), tuple(strays))


def files_in(folder: Path) -> list[Path]:
    """The files that a person put in a folder, with 2.png before 10.png."""
    return [entry for entry in entries_in(folder) if not entry.is_dir()]


def entries_in(folder: Path) -> list[Path]:
    try:
        names = [entry.name for entry in folder.iterdir()]
    except OSError as error:
        raise Refusal(f"Cannot list the folder {folder}: {error.strerror}.") from error
    kept = (name for name in names if name[0] != "." and name.lower() not in _FOLDER_LITTER)
    return [folder / name for name in sorted(kept, key=_numeric_order)]


def _files_under(folder: Path, depth: int = 3) -> Iterable[Path]:
    """Neither layout is deeper than three, and the bound ends any loop of links."""
    for entry in entries_in(folder):
        if entry.is_dir() and depth > 1:
            yield from _files_under(entry, depth - 1)
        else:
            yield entry


def _label(file: Path) -> tuple[str, bool] | None:
    """The file's writer, and whether it is genuine."""
    match file.parts:
        case (writer, kind, _) if kind.lower() in ("genuine", "forged"):
            return writer, kind.lower() == "genuine"
        case (*_, name) if cedar := _CEDAR_NAME.fullmatch(name):
            return cedar[2], cedar[1].lower() == "original"
    return None


def _numeric_order(name: str) -> tuple[list[int | str], str]:
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], name
