"""A unit of work: one SQL transaction, with the cache and the vault at hand."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

import redis
import sqlalchemy.exc
from sqlalchemy import Engine, select
from sqlalchemy.orm import Session

from inkgate.errors import Outage
from inkgate.runtime.settings import Settings
from inkgate.runtime.wording import Wording
from inkgate.store import cache, database
from inkgate.store.cache import Cache
from inkgate.store.tables import AuditEntry, KeyCheck, Subject
from inkgate.store.vault import SubjectKey, Vault

# A full disk is an OperationalError; PostgreSQL's read-only mode is an InternalError.
_DATABASE_AWAY = (
    sqlalchemy.exc.OperationalError,
    sqlalchemy.exc.InterfaceError,
    sqlalchemy.exc.InternalError,
    sqlalchemy.exc.TimeoutError,
)


@contextmanager
def outages() -> Iterator[None]:
    """Tells a store's trouble from a fault in the code or in a message."""
    try:
        yield
    except _DATABASE_AWAY as error:
        raise Outage(f"The database cannot be used: {getattr(error, 'orig', error)}") from error
    except sqlalchemy.exc.IntegrityError as error:
        raise Outage("Another change to the same record came first. Try again.") from error
    except redis.RedisError as error:
        raise Outage(f"Redis cannot be used: {error}") from error


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.wording = Wording.load(settings.wording_file)
        self.vault = Vault(settings.key_file or settings.data_dir / "secrets" / "master.key")
        self.engine = database.connect(settings)
        self._writer = self.engine.execution_options(**{database.WRITES: True})

    @cached_property
    def cache(self) -> Cache:
        return Cache(cache.connect(self.settings))

    def read(self) -> AbstractContextManager["Work"]:
        return self.begin(self.engine)

    def write(self) -> AbstractContextManager["Work"]:
        """Commits when the block ends, unless it raises."""
        return self.begin(self._writer)

    @contextmanager
    def begin(self, engine: Engine) -> Iterator["Work"]:
        with outages(), Session(engine, expire_on_commit=False) as sql, sql.begin():
            yield Work(self, sql, datetime.now(UTC))

    def check(self) -> None:
        """Raises Outage unless the database, the master key and Redis all work."""
        with self.read() as work:
            work.check_key()
            self.cache.check()


@dataclass(frozen=True)
class Work:
    store: Store
    sql: Session
    now: datetime

    @property
    def cache(self) -> Cache:
        return self.store.cache

    def key(self, subject: Subject) -> SubjectKey:
        return self.store.vault.unwrap(subject.wrapped_key)

    def check_key(self) -> None:
        for wrapped in self.sql.scalars(select(KeyCheck.wrapped_key)):
            self.store.vault.unwrap(wrapped)

    def take_turn(self, job: str) -> None:
        database.take_turn(self.sql.connection(), job)

    def lock_subject(self, subject_id: str) -> Subject | None:
        return self.sql.get(Subject, subject_id, with_for_update=True)

    def audit(
        self, actor: str, action: str, subject: str | None = None, detail: str | None = None
    ) -> None:
        self.sql.add(
            AuditEntry(at=self.now, actor=actor, action=action, subject=subject, detail=detail)
        )
