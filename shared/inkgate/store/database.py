"""The SQL engine. Everything that differs between SQLite and PostgreSQL is here."""

import sqlite3
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError

from inkgate.errors import Refusal
from inkgate.runtime.settings import Settings

# An execution option: how SQLite is to begin the transaction.
_BEGIN = "inkgate_begin"


def url_of(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir / "record.sqlite3"))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        url = URL.create("")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database:
        return url
    raise Refusal(
        "INKGATE_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."
    )


def sqlite_file(url: URL) -> Path | None:
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def connect(settings: Settings) -> Engine:
    url = url_of(settings)
    # Parameters are hidden because errors are logged, and parameters hold subjects' data.
    if sqlite_file(url) is None:
        # Without the timeouts, a server that vanishes would hang a worker for a quarter hour.
        options: dict[str, object] = {"connect_timeout": 5, "tcp_user_timeout": 15_000}
        if settings.ca_file and "sslrootcert" not in url.query:
            options["sslrootcert"] = str(settings.ca_file)
        return create_engine(url, hide_parameters=True, pool_pre_ping=True, connect_args=options)
    engine = create_engine(url, hide_parameters=True, connect_args={"timeout": 15})
    event.listen(engine, "connect", _configure_sqlite)
    event.listen(engine, "begin", _begin_sqlite)
    return engine


def take_turn(connection: Connection, job: str) -> None:
    """Waits until no other transaction does this job. In SQLite, a writer is alone already."""
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(f"inkgate {job}"))))


def for_writing(engine: Engine) -> Engine:
    # SQLite has no row locks, and a transaction that reads first cannot wait for the write lock.
    return engine.execution_options(**{_BEGIN: "BEGIN IMMEDIATE"})


def for_one_snapshot(engine: Engine) -> Engine:
    """Sees one moment throughout. Other reads see whatever is committed at each statement."""
    if engine.dialect.name == "postgresql":
        return engine.execution_options(isolation_level="REPEATABLE READ")
    return engine.execution_options(**{_BEGIN: "BEGIN"})


def renumber(connection: Connection, table: str, last: int) -> None:
    """After rows were loaded with their ids, new ones must follow on. SQLite's do."""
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


def _begin_sqlite(connection: Connection) -> None:
    if statement := connection.get_execution_options().get(_BEGIN):
        connection.exec_driver_sql(statement)
