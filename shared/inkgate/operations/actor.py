"""Who is acting, and how far they may see. Sites are enforced here, and nowhere else."""

from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from sqlalchemy import ColumnElement, exists, inspect, select, true

from inkgate.errors import Forbidden
from inkgate.protocol.fields import IDENTIFIER, checked
from inkgate.rules.four_eyes import Person
from inkgate.store.columns import Table
from inkgate.store.tables import Alert, AuditEntry, RegisteredStation, StoredEnrolment
from inkgate.store.work import Work

Row = TypeVar("Row", bound=Table)

# About the servers, and so about every site.
OF_THE_SYSTEM = Alert.site.is_(None) & Alert.subject.is_(None)
# These say nothing of where or how the subject signed.
_ABOUT_THE_SUBJECT = ("unlocked", "imported", "added specimens", "removed a reference", "erased")


@dataclass(frozen=True)
class Actor:
    name: str
    sites: tuple[str, ...] | None = ()
    id: str | None = None  # from the sign-on provider

    @classmethod
    def administrator(cls, name: str) -> Self:
        """Returns an actor who sees every site, as the command line does."""
        return cls(name, None)

    @property
    def is_administrator(self) -> bool:
        return self.sites is None

    def person(self, named: str | None = None) -> Person:
        """Returns who is deciding: the one whom a host or a command names, or else the actor."""
        if named is None:
            return Person(self.name, self.id)
        return Person(checked("reviewer", IDENTIFIER, named).strip(), via=self.name)

    def narrowed_to(self, site: str) -> Self:
        return replace(self, sites=(site,) if self.sites is None or site in self.sites else ())

    def site_by_site(self) -> list[Self]:
        return [self] if self.sites is None else list(map(self.narrowed_to, set(self.sites)))

    def may_see(self, table: Any) -> ColumnElement[bool]:
        """Returns the condition for the rows that they may see. Subjects are everyone's."""
        if self.sites is None:
            return true()
        if table is StoredEnrolment:
            its_station = RegisteredStation.name == StoredEnrolment.station
            return exists().where(its_station, self.may_see(RegisteredStation))
        at_their_site: ColumnElement[bool] = table.site.in_(self.sites)
        if table is Alert:
            return at_their_site | OF_THE_SYSTEM
        if table is AuditEntry:
            shared = AuditEntry.action.in_(_ABOUT_THE_SUBJECT) | (AuditEntry.actor == self.name)
            return at_their_site | (AuditEntry.site.is_(None) & shared)
        return at_their_site

    def get(self, work: Work, table: type[Row], key: object, lock: bool = False) -> Row | None:
        """Returns a row by its key, or None if it is missing or another site's."""
        query = select(table).where(inspect(table).primary_key[0] == key, self.may_see(table))
        return work.sql.scalar(query.with_for_update() if lock else query)

    def require_administrator(self, action: str) -> None:
        if not self.is_administrator:
            raise Forbidden(f"Only an administrator may {action}.")
