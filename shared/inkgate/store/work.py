"""A unit of work: one SQL transaction, with the cache and the vault at hand."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Protocol

import redis
import sqlalchemy.exc
from sqlalchemy import Connection, Select, bindparam, select
from sqlalchemy.orm import Session

from inkgate.errors import Conflict, Contended, Outage, Refusal
from inkgate.runtime.settings import Settings
from inkgate.runtime.wording import Wording
from inkgate.store import cache, database
from inkgate.store.cache import Cache
from inkgate.store.columns import AnyRow
from inkgate.store.database import Access
from inkgate.store.tables import AuditEntry, KeyCheck, Subject
from inkgate.store.vault import SubjectKey, Vault, WrongKey
from inkgate.vocabulary import Concern

# A full disk is an OperationalError; PostgreSQL's read-only mode is an InternalError.
_DATABASE_AWAY = (
    sqlalchemy.exc.OperationalError,
    sqlalchemy.exc.InterfaceError,
    sqlalchemy.exc.InternalError,
    sqlalchemy.exc.TimeoutError,
)
_SUBJECT = select(Subject).where(Subject.id == bindparam("id"))
_LOCK_SUBJECT = _SUBJECT.with_for_update()


@contextmanager
def outages() -> Iterator[None]:
    """Raises a store's troubles as Outage or Conflict, apart from faults in code or messages."""
    try:
        yield
    except _DATABASE_AWAY as error:
        if database.is_lock_timeout(getattr(error, "orig", None)):
            raise Contended("Another process is holding this record. Try again.") from error
        cause = getattr(error, "orig", error)
        raise Outage(f"The database cannot be used: {cause}", Concern.DATABASE_AWAY) from error
    except sqlalchemy.exc.IntegrityError as error:
        raise Conflict("Another change to the same record came first. Try again.") from error
    except redis.RedisError as error:
        raise Outage(f"Redis cannot be used: {error}") from error


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.wording = Wording.load(settings.wording_file)
        self.vault = Vault.of(settings)
        self.engine = database.connect(settings)

    @cached_property
    def cache(self) -> Cache:
        return Cache(cache.connect(self.settings))

    def read(self) -> AbstractContextManager["Work"]:
        return self.begin(Access.READ)

    def write(self) -> AbstractContextManager["Work"]:
        """Begins a transaction, which commits when the block ends unless that raises."""
        return self.begin(Access.WRITE)

    @contextmanager
    def begin(self, access: Access) -> Iterator["Work"]:
        now = datetime.now(UTC)
        with outages(), Session(self.engine, expire_on_commit=False) as sql, sql.begin():
            work = Work(self, sql, database.begin(sql, access), now)
            yield work
        for step in work.after_commit:
            step()

    def row(self, query: Select[*tuple[Any, ...]], **values: object) -> AnyRow | None:
        """Returns a query's first row, without the cost of a unit of work."""
        with outages(), self.engine.connect() as connection:
            return connection.execute(query, values).first()

    def check(self) -> bool:
        """Raises Outage unless the database and the master key work. Says whether Redis does."""
        with self.read() as work:
            work.check_key()
            database.check_writable(work.connection)
        return self.cache.answers()


class Place(Protocol):
    """Where something happened: a decision, an alert, a ticket or a station."""

    @property
    def station(self) -> str | None: ...

    @property
    def site(self) -> str | None: ...


@dataclass(frozen=True)
class Work:
    store: Store
    sql: Session
    connection: Connection  # the same transaction, for statements that need no ORM
    now: datetime
    # For Redis and files, which must neither hold up a lock nor run ahead of the record.
    after_commit: list[Callable[[], object]] = field(default_factory=list)
    _keys: dict[bytes, SubjectKey] = field(default_factory=dict)

    @property
    def cache(self) -> Cache:
        return self.store.cache

    def key(self, subject: Subject) -> SubjectKey:
        if not self.can_open(subject):
            advice = self.store.wording.advice[Concern.DAMAGED_KEY]
            raise Refusal(f"This subject's key is damaged. {advice}", Concern.DAMAGED_KEY)
        return self._keys[subject.wrapped_key]

    def can_open(self, subject: Subject) -> bool:
        """Whether a subject's key is whole. Raises WrongKey if the master key is at fault."""
        if subject.wrapped_key not in self._keys:
            try:
                self._keys[subject.wrapped_key] = self.store.vault.unwrap(subject.wrapped_key)
            except WrongKey:
                self.check_key()
                return False
        return True

    def check_key(self) -> None:
        for wrapped in self.sql.scalars(select(KeyCheck.wrapped_key)):
            self.store.vault.unwrap(wrapped)

    def advisory_lock(self, job: str) -> None:
        database.advisory_lock(self.connection, job)

    def find_subject(self, subject_id: str) -> Subject | None:
        return self.sql.scalar(_SUBJECT, {"id": subject_id})

    def lock_subject(self, subject_id: str) -> Subject | None:
        return self.sql.scalar(_LOCK_SUBJECT, {"id": subject_id})

    def audit(
        self,
        actor: str,
        action: str,
        subject: str | None = None,
        detail: str | None = None,
        place: Place | None = None,
    ) -> None:
        """Adds an entry to the audit trail. Without a `place`, it belongs to no site."""
        entry = AuditEntry(at=self.now, actor=actor, action=action, subject=subject, detail=detail)
        if place:
            entry.station, entry.site = place.station, place.site
        self.sql.add(entry)
