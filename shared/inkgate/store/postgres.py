"""Connections to PostgreSQL: only to the primary, and with a limit on every wait."""

import os
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext

from inkgate.errors import Refusal

# The server has none of these by default. A verification holds its subject's row for some
# milliseconds, and the second is what frees the rows of a frozen process.
LIMITS_SECONDS = {
    "lock_timeout": 2,
    "idle_in_transaction_session_timeout": 10,
    "statement_timeout": 10,
}
# A frozen server enforces none of them, and its system still acknowledges every packet.
SILENCE_SECONDS = 12
_LONG_JOB_SECONDS = 3600


class _Connection(psycopg.Connection[Any]):
    silence_seconds: float = SILENCE_SECONDS

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        started = time.monotonic()
        try:
            return super().wait(gen, interval, timeout or self.silence_seconds)
        except psycopg.OperationalError:
            if time.monotonic() - started < self.silence_seconds:
                raise
            self.pgconn.finish()
            raise psycopg.OperationalError("the server did not answer in time") from None


def connect(url: str, ca_file: Path | None) -> Engine:
    try:
        # libpq's own reading of the URL, since SQLAlchemy's takes only one host.
        given = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        raise Refusal(
            "INKGATE_DATABASE_URL is not a URL that PostgreSQL can read. "
            "Percent-encode its password, and check the names of its parameters."
        ) from None
    options = {
        "connect_timeout": 5,
        "tcp_user_timeout": 15_000,
        "target_session_attrs": "read-write",
        **_authorities(given.get("sslmode"), ca_file),
        **given,
    }
    # Parameters are hidden because errors are logged, and parameters hold subjects' data.
    engine = create_engine(
        "postgresql+psycopg://", hide_parameters=True, pool_pre_ping=True, connect_args=options
    )
    event.listen(engine, "do_connect", _open)
    event.listen(engine, "handle_error", _disconnect_from_standby)
    return engine


@contextmanager
def without_timeouts(connection: Connection) -> Iterator[None]:
    driver = connection.connection.driver_connection
    assert isinstance(driver, _Connection)
    for name in LIMITS_SECONDS:
        connection.exec_driver_sql(f"SET LOCAL {name} = '{_LONG_JOB_SECONDS}s'")
    driver.silence_seconds = _LONG_JOB_SECONDS
    try:
        yield
    finally:
        driver.silence_seconds = SILENCE_SECONDS


def _authorities(mode: object, ca_file: Path | None) -> dict[str, str]:
    if ca_file:
        return {"sslrootcert": str(ca_file)}
    own = Path(os.environ.get("HOME", "/"), ".postgresql/root.crt")
    if mode != "verify-full" or "PGSSLROOTCERT" in os.environ or own.exists():
        return {}
    # psycopg's wheels bring an OpenSSL whose idea of `system` need not be this system's.
    return {"sslrootcert": ssl.get_default_verify_paths().cafile or "system"}


def _open(_dialect: object, _record: object, _arguments: object, options: Any) -> _Connection:
    connection = _Connection.connect(**options)
    # Not among the start-up options, which poolers refuse.
    limits = (f"SET {name} = '{seconds}s'" for name, seconds in LIMITS_SECONDS.items())
    connection.execute(";".join(limits))
    connection.commit()
    return connection


def _disconnect_from_standby(context: ExceptionContext) -> None:
    """Drops a connection to a server that has become a standby, which the pool's ping passes."""
    if isinstance(context.original_exception, psycopg.errors.ReadOnlySqlTransaction):
        context.is_disconnect = True
