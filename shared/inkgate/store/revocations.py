"""Erasures, revocations, disputes and holds, kept so that no restore undoes them.

Each is a row, and also a line in a journal, which outlives the loss of the database.
"""

import os
from collections.abc import Callable, Iterable
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from secrets import token_hex

from sqlalchemy import select

from inkgate.errors import Refusal
from inkgate.runtime.files import private_folder
from inkgate.store.tables import Hold, KeyCheck, Revocation, Signature
from inkgate.store.work import Work


class Revoked(StrEnum):
    SUBJECT = "subject"
    TOKEN = "token"
    OPERATOR = "operator"
    STATION = "station"
    VISIT = "visit"  # it was disputed
    REFERENCE = "reference"
    HOLD = "hold"  # it was released
    # What a hold revokes is the deletion of evidence.
    HELD_SUBJECT = "held subject"
    HELD_TRANSACTION = "held transaction"


def digester(work: Work) -> Callable[[Revoked, str], str]:
    """Returns the function that hashes a kind and a name for the journal.

    It uses the store's own key, which stays the same through rotations, backups and restores.
    """
    digest = work.store.vault.digest(work.sql.get_one(KeyCheck, 1).wrapped_key)
    return lambda kind, name: digest(f"revoked {kind} {name}")


def note_revocation(work: Work, kind: Revoked, name: str, id_: str | None = None) -> None:
    noted = Revocation(id=id_ or token_hex(16), at=work.now, digest=digester(work)(kind, name))
    work.sql.add(noted)
    work.after_commit.append(partial(append_to_journal, journal_of(work), [noted]))


def note_hold(work: Work, hold: Hold) -> None:
    """Notes a hold under its own id, so that it keeps that id when a restore places it again."""
    kind = Revoked.HELD_SUBJECT if hold.subject else Revoked.HELD_TRANSACTION
    note_revocation(work, kind, hold.subject or hold.transaction or "", hold.id)


def note_removals(work: Work, references: Iterable[Signature]) -> None:
    for reference in references:
        note_revocation(work, Revoked.REFERENCE, name_of(reference))


def name_of(reference: Signature) -> str:
    """Returns a reference's name in the journal. After a restore its number may be another's."""
    return reference.decision_id or f"{reference.id} {reference.at.isoformat()}"


def was_erased(work: Work, subject: str) -> bool:
    query = select(Revocation.id).filter_by(digest=digester(work)(Revoked.SUBJECT, subject))
    return work.sql.scalar(query.limit(1)) is not None


def journal_of(work: Work) -> Path:
    return work.store.settings.data_dir / "revocations" / "journal"


def read_journal(journal: Path) -> list[Revocation]:
    """Returns the journal's entries, as rows that belong to no session."""
    entries = []
    for number, line in enumerate(journal.read_text().splitlines(), 1):
        try:
            name, at, digest = line.split()
            entries.append(Revocation(id=name, at=datetime.fromisoformat(at), digest=digest))
        except ValueError:
            raise Refusal(f"Line {number} of {journal} is damaged. Mend it or remove it.") from None
    return entries


def append_to_journal(journal: Path, entries: Iterable[Revocation]) -> None:
    """Appends and syncs entries. It makes the file if it is not there, even with no entry."""
    try:
        private_folder(journal.parent)
        with journal.open("a") as file:
            file.writelines(f"{each.id} {each.at.isoformat()} {each.digest}\n" for each in entries)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise Refusal(
            f"That is done, but {journal} cannot be written ({error.strerror}). Make a new backup: "
            "if the database were lost, an older one would undo it."
        ) from None
