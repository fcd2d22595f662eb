"""Erasures and revocations, kept so that nothing brings their objects back.

Each is a row, and also a line in a journal, which outlives the loss of the database.
"""

import os
from collections.abc import Callable
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from secrets import token_hex

from sqlalchemy import inspect, select

from inkgate.errors import Refusal
from inkgate.runtime.files import private_folder
from inkgate.store.tables import KeyCheck, Revocation
from inkgate.store.work import Work


class Revoked(StrEnum):
    SUBJECT = "subject"
    TOKEN = "token"
    OPERATOR = "operator"
    STATION = "station"


def digester(work: Work) -> Callable[[Revoked, str], str]:
    """The store's own key stays the same through rotations, backups and restores."""
    digest = work.store.vault.digest(work.sql.get_one(KeyCheck, 1).wrapped_key)
    return lambda kind, name: digest(f"revoked {kind} {name}")


def note_revocation(work: Work, kind: Revoked, name: str) -> None:
    noted = Revocation(id=token_hex(16), at=work.now, digest=digester(work)(kind, name))
    work.sql.add(noted)
    work.after_commit.append(partial(_append, _journal(work), noted))


def was_erased(work: Work, subject: str) -> bool:
    query = select(Revocation.id).filter_by(digest=digester(work)(Revoked.SUBJECT, subject))
    return work.sql.scalar(query.limit(1)) is not None


def known_revocations(work: Work) -> list[Revocation]:
    """From the journal, and from whatever store is there. They belong to no session."""
    journal, known = _journal(work), {}
    lines = journal.read_text().splitlines() if journal.exists() else []
    for number, line in enumerate(lines, 1):
        try:
            name, at, digest = line.split()
            known[name] = datetime.fromisoformat(at), digest
        except ValueError:
            raise Refusal(f"Line {number} of {journal} is damaged. Mend it or remove it.") from None
    if inspect(work.connection).has_table(Revocation.__tablename__):
        rows = work.connection.execute(select(Revocation))
        known |= {row.id: (row.at, row.digest) for row in rows}
    return [Revocation(id=name, at=at, digest=digest) for name, (at, digest) in known.items()]


def _journal(work: Work) -> Path:
    return work.store.settings.data_dir / "revocations" / "journal"


def _append(journal: Path, noted: Revocation) -> None:
    try:
        private_folder(journal.parent)
        with journal.open("a") as file:
            print(noted.id, noted.at.isoformat(), noted.digest, file=file, flush=True)
            os.fsync(file.fileno())
    except OSError as error:
        raise Refusal(
            f"That is done, but {journal} cannot be written ({error.strerror}). Make a new backup: "
            "if the database were lost, an older one would undo it."
        ) from None
