"""Whose specimens are where: in a folder, by a manifest, or in a ZIP file."""

import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources.abc import Traversable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from pydantic import BaseModel

from inkgate.errors import BadInput
from inkgate.operations.enrolling.manifest import Row, read_manifest
from inkgate.runtime.folders import entries_in, is_system_file, printable
from inkgate.vocabulary import MAX_FILE_BYTES, Rectangle

MANIFEST = "manifest.csv"
# One request's. It is answered only when all are done.
MAX_ZIPPED_FILES = 1000
MAX_UNZIPPED_BYTES = 8 * MAX_FILE_BYTES
_MAX_ZIPPED_MANIFEST_BYTES = 2**21

# What lies beside the scans in an export. Anything else is tried, whatever its name.
_PAPERWORK = {
    *(".csv", ".tsv", ".xls", ".xlsx", ".ods", ".txt", ".md", ".rtf", ".doc", ".docx", ".odt"),
    *(".json", ".xml", ".htm", ".html", ".log", ".ini", ".idx", ".db", ".md5", ".sha256", ".zip"),
}
_UNLISTED = "the manifest does not list it"
_NESTED = "it is in a folder within a subject's. Move it up, or list it in a manifest"


class LeftOut(BaseModel):
    file: str
    reason: str


@dataclass(frozen=True)
class Source:
    file: Traversable
    page: int | None = None
    field: Rectangle | None = None

    @property
    def name(self) -> str:
        path = self.file.at if isinstance(self.file, zipfile.Path) else str(self.file)
        return printable(path) + (f" (page {self.page})" if self.page else "")


@dataclass(frozen=True)
class Archive:
    subjects: dict[str, list[Source]]
    left_out: list[LeftOut]  # files that are taken for nobody's


def in_folder(folder: Path) -> Archive:
    """Lists a folder's specimens by subject. Names are percent-decoded, as when watched."""
    subjects: defaultdict[str, list[Source]] = defaultdict(list)
    left_out = []
    for entry in entries_in(folder):
        subject = unquote(entry.name if entry.is_dir() else entry.stem)
        if entry.is_dir():
            subjects.setdefault(subject, [])
        for file in _all_files(entry):
            if file.suffix.lower() in _PAPERWORK:
                left_out.append(LeftOut(file=printable(file), reason="it is not a scan"))
            elif entry in (file, file.parent):
                subjects[subject].append(Source(file))
            else:
                left_out.append(LeftOut(file=printable(file), reason=_NESTED))
    if not subjects:
        raise BadInput(f"{folder} holds no scans. Lay it out as SUBJECT/ANY.png or SUBJECT.png.")
    return Archive(dict(subjects), left_out)


def by_manifest(manifest: Path, folder: Path | None, encoding: str) -> Archive:
    """Lists a manifest's specimens. They lie in `folder`, or else beside the manifest."""
    rows = read_manifest(manifest.read_bytes(), encoding)
    root = folder or manifest.parent
    listed = {(root / row.file).resolve() for row in rows} | {manifest.resolve()}
    present = _all_files(folder) if folder else ()
    others = [printable(file) for file in present if file.resolve() not in listed]
    return _listed(rows, root, others)


def in_zip(content: bytes) -> Archive:
    """Lists the specimens of a ZIP file with a manifest at its top. Nothing is put on disk."""
    try:
        zipped = zipfile.ZipFile(io.BytesIO(content))
        members = [each for each in zipped.infolist() if not each.is_dir()]
        _check_members(members)
        if damaged := zipped.testzip():
            raise zipfile.BadZipFile(f"{damaged} is damaged")
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise BadInput(
            f"The body is not a ZIP file that can be read: {error}.", "bad_zip"
        ) from None
    rows = read_manifest(zipped.read(MANIFEST))
    if len(rows) > MAX_ZIPPED_FILES:
        raise BadInput(f"Send at most {MAX_ZIPPED_FILES} rows in one request.", "too_large")
    listed = {PurePosixPath(row.file) for row in rows} | {PurePosixPath(MANIFEST)}
    others = sorted({PurePosixPath(each.filename) for each in members} - listed)
    ours = [str(path) for path in others if not any(map(is_system_file, path.parts))]
    return _listed(rows, zipfile.Path(zipped), ours)


def _check_members(members: list[zipfile.ZipInfo]) -> None:
    sizes = {each.filename: each.file_size for each in members}
    if MANIFEST not in sizes:
        raise BadInput(f"The ZIP file needs a {MANIFEST} at its top.", "bad_zip")
    # Other methods inflate with no limit, whatever size the file declares.
    if {each.compress_type for each in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise BadInput("Make the ZIP file with deflate, or with no compression.", "bad_zip")
    if (
        len(members) > 4 * MAX_ZIPPED_FILES
        or sum(each.file_size for each in members) > MAX_UNZIPPED_BYTES
        or sizes[MANIFEST] > _MAX_ZIPPED_MANIFEST_BYTES
    ):
        limits = f"{MAX_ZIPPED_FILES} scans and {MAX_UNZIPPED_BYTES >> 20} MiB unpacked"
        raise BadInput(f"Send at most {limits} in one request.", "too_large")


def _listed(rows: Iterable[Row], root: Traversable, others: Iterable[str]) -> Archive:
    subjects: defaultdict[str, list[Source]] = defaultdict(list)
    for row in rows:
        file = root.joinpath(str(PurePosixPath(row.file)))
        subjects[row.subject].append(Source(file, row.page, row.field))
    return Archive(dict(subjects), [LeftOut(file=each, reason=_UNLISTED) for each in others])


def _all_files(entry: Path) -> Iterator[Path]:
    """Yields every file below an entry. Links to folders are not followed: they may loop."""
    if not entry.is_dir():
        yield entry
        return
    for inner in entries_in(entry):
        yield from [inner] if inner.is_symlink() else _all_files(inner)
