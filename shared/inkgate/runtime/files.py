"""Reading scans, and writing files that only their owner may read."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import IO

from inkgate.vocabulary import MAX_FILE_BYTES


def scan_in(source: Traversable | int) -> bytes:
    """Reads a file or a descriptor. It stops a byte past the limit, which is enough to refuse."""
    with open(source, "rb") if isinstance(source, int) else source.open("rb") as file:  # noqa: PTH123
        return file.read(MAX_FILE_BYTES + 1)


def private_folder(path: Path) -> Path:
    path.mkdir(parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    return path


def is_writable(folder: Path) -> bool:
    """Whether files can be made in a folder, which need not exist yet."""
    nearest = next(each for each in (folder, *folder.parents) if os.path.exists(each))  # noqa: PTH110
    return os.access(nearest, os.W_OK)


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[IO[bytes]]:
    """Opens a file that appears in one step, so that no reader or crash sees half of it."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=".")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).chmod(mode)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
