"""One file holding the whole record, which either kind of database can load.

It is gzip around a msgpack stream: a header, then (table, rows) batches. Sealed columns stay
sealed, and the master key is not in it.
"""

import gzip
import zlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import msgpack
from sqlalchemy import Connection, MetaData, func, select

from inkgate.errors import Refusal
from inkgate.operations.actor import Actor
from inkgate.operations.upkeep.repeating import known_before_restoring, repeat_since_backup
from inkgate.rules import enrolments
from inkgate.runtime.files import replacing
from inkgate.runtime.settings import Settings
from inkgate.store import database, schema
from inkgate.store.columns import Table
from inkgate.store.database import Access
from inkgate.store.revocations import append_to_journal, journal_of
from inkgate.store.subjects import load_enrolment
from inkgate.store.tables import AuditEntry, Login, StoredEnrolment
from inkgate.store.work import Store, Work

_FORMAT = "inkgate backup"
_BATCH = 100


class Restored(NamedTuple):
    rows: int
    repeated: Counter[str]  # what was done again, by its action in the audit trail


def back_up(store: Store, actor: Actor, path: Path) -> int:
    """Writes one moment of a running system, and returns the number of rows."""
    if path.exists():
        raise Refusal(f"{path} exists already. Name a new file.")
    count = 0
    with (
        store.begin(Access.SNAPSHOT) as work,
        replacing(path) as file,
        gzip.open(file, "wb", compresslevel=1) as stream,
    ):
        connection = work.connection
        stream.write(msgpack.packb({"format": _FORMAT, "revision": schema.revision(connection)}))
        for table in Table.metadata.sorted_tables:
            if table is not Login.__table__:
                rows = connection.execute(select(table).execution_options(yield_per=_BATCH))
                for batch in rows.mappings().partitions():
                    stream.write(msgpack.packb([table.name, list(map(dict, batch))], datetime=True))
                    count += len(batch)
    with store.write() as work:
        work.audit(actor.name, "made a backup", detail=f"{count} rows")
    # An empty journal tells a restore that nothing was revoked, where a missing one tells nothing.
    append_to_journal(journal_of(work), [])
    return count


def restore(
    settings: Settings,
    actor: Actor,
    path: Path,
    replace: bool = False,
    without_journal: bool = False,
) -> Restored:
    """Loads a backup, all or nothing. An older one is migrated on the way."""
    store = schema.empty_or_existing(settings)
    items = _read(path)
    header = next(items, None)
    if not isinstance(header, dict) or header.get("format") != _FORMAT:
        raise Refusal(f"{path} is not an inkgate backup.")
    count = 0
    with store.write() as work:
        connection = work.connection
        _refuse_to_lose(connection, replace)
        known = known_before_restoring(work)
        _reflected(connection).drop_all(connection)
        schema.migrate(connection, header["revision"])
        tables = _reflected(connection).tables
        for name, rows in items:
            connection.execute(tables[name].insert(), rows)
            count += len(rows)
        for table in tables.values():
            number = table.autoincrement_column
            if number is not None and (last := connection.scalar(select(func.max(number)))):
                database.renumber(connection, table.name, last)
        schema.migrate(connection)
        work.check_key()
        last = work.sql.scalar(select(func.max(AuditEntry.id))) or 0
        repeat_since_backup(work, actor, known, without_journal)
        repeated = Counter(work.sql.scalars(select(AuditEntry.action).where(AuditEntry.id > last)))
        _reopen_enrolments(work)
        work.audit(actor.name, "restored a backup", detail=f"{count} rows")
    database.scrub(store.engine)
    return Restored(count, repeated)


def _reopen_enrolments(work: Work) -> None:
    now = datetime.now(UTC)  # later than `work.now`, since loading may have taken minutes
    for row in work.sql.scalars(select(StoredEnrolment)).all():
        if enrolment := load_enrolment(work, row.subject):
            row.opened_at = enrolments.restored(enrolment, now).opened_at


def _read(path: Path) -> Iterator[Any]:
    try:
        with gzip.open(path) as stream:
            yield from msgpack.Unpacker(stream, timestamp=3)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise Refusal(f"{path} is not a whole inkgate backup: {error}") from None


def _reflected(connection: Connection) -> MetaData:
    """Reads inkgate's tables as they stand, which may be as an older version made them."""
    found = MetaData()
    ours = {*Table.metadata.tables, "alembic_version"}
    found.reflect(connection, only=lambda name, _: name in ours)
    return found


def _refuse_to_lose(connection: Connection, replace: bool) -> None:
    present = _reflected(connection)
    for name in ("subjects", "decisions"):
        table = present.tables.get(name)
        if not replace and table is not None and connection.scalar(select(table.c.id).limit(1)):
            raise Refusal(f"This store holds {name}. To lose them and restore, add --replace.")
