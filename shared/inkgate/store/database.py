"""The SQL engine. Everything that differs between SQLite and PostgreSQL goes through here."""

import sqlite3
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    SQLColumnExpression,
    String,
    create_engine,
    event,
    func,
    literal_column,
    select,
)
from sqlalchemy.orm import Session

from inkgate.errors import Refusal
from inkgate.runtime.settings import Settings


class Access(Enum):
    """What a transaction is for."""

    READ = auto()  # each statement sees whatever is committed by then
    LONG_READ = auto()  # the same, with no transaction that could time out between statements
    SNAPSHOT = auto()  # sees one moment throughout
    WRITE = auto()


# SQLite has no row locks, and a transaction that reads first cannot wait for the write lock.
_SQLITE_BEGINS = {Access.SNAPSHOT: "BEGIN", Access.WRITE: "BEGIN IMMEDIATE"}
_POSTGRES_ISOLATIONS = {Access.LONG_READ: "AUTOCOMMIT", Access.SNAPSHOT: "REPEATABLE READ"}


def connect(settings: Settings) -> Engine:
    given = settings.database_url.get_secret_value() if settings.database_url else ""
    scheme, _, rest = given.partition("://")
    kind = scheme.partition("+")[0]
    if kind in ("postgresql", "postgres"):
        # Imported here, so that a stack on SQLite does not carry the driver.
        from inkgate.store import postgres

        return postgres.connect(f"postgresql://{rest}", settings.ca_file)
    if given and not (kind == "sqlite" and rest.startswith("/") and rest[1:]):
        raise Refusal(
            "INKGATE_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
        )
    url = given or URL.create("sqlite", database=str(settings.data_dir / "record.sqlite3"))
    # Parameters are hidden because errors are logged, and parameters hold subjects' data.
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": 15})
    event.listen(engine, "connect", _configure_sqlite)
    return engine


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def without_timeouts(connection: Connection) -> AbstractContextManager[None]:
    """Lifts the limits on waiting, for a job that may rewrite whole tables."""
    if connection.dialect.name == "sqlite":
        return nullcontext()
    from inkgate.store import postgres

    return postgres.without_timeouts(connection)


def check_writable(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        # A standby refuses this lock, and on a primary it is in nobody's way.
        connection.exec_driver_sql("SELECT 1 FROM key_check WHERE false FOR UPDATE")


def is_lock_timeout(error: BaseException | None) -> bool:
    return getattr(error, "sqlstate", None) == "55P03"


def advisory_lock(connection: Connection, job: str) -> None:
    """Waits until no other transaction does this job. In SQLite, a writer is alone already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"inkgate {job}"))))


def begin(session: Session, access: Access) -> Connection:
    """Begins the session's transaction. An engine event could, but would slow every statement."""
    if session.get_bind().dialect.name == "postgresql":
        level = _POSTGRES_ISOLATIONS.get(access)
        return session.connection(execution_options={"isolation_level": level} if level else None)
    connection = session.connection()
    if access in _SQLITE_BEGINS:
        connection.exec_driver_sql(_SQLITE_BEGINS[access])
    return connection


def utc_day(connection: Connection, moment: SQLColumnExpression[datetime]) -> ColumnElement[str]:
    """A time's date in UTC, as YYYY-MM-DD, for grouping by."""
    if connection.dialect.name == "sqlite":
        return func.substr(moment, 1, 10, type_=String)
    return func.date(func.timezone(literal_column("'UTC'"), moment)).cast(String)


def renumber(connection: Connection, table: str, last: int) -> None:
    """Makes new ids follow on from rows that were loaded with theirs. SQLite does so itself."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.setval(func.pg_get_serial_sequence(table, "id"), last)))


def scrub(engine: Engine) -> None:
    """Empties SQLite's log, which still holds the pages that a deletion replaced."""
    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:
            connection.connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
