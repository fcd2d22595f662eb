"""Reading the audit trail."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, select

from inkgate.operations.actor import Actor
from inkgate.store.tables import AuditEntry, Decision
from inkgate.store.work import Store

VIEWED = "viewed signatures"
# These may name a transaction in their detail, and no subject.
_ON_A_TRANSACTION = ("placed a hold", "released a hold", "exported evidence")


class AuditView(BaseModel, from_attributes=True):
    id: int
    at: datetime
    actor: str
    action: str
    subject: str | None
    detail: str | None
    station: str | None


@dataclass(frozen=True)
class WantedEntries:
    """Which entries. `until` is left out, and `before` is the previous page's last id."""

    subject: str | None = None
    station: str | None = None
    person: str | None = None
    action: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    before: int | None = None
    viewings: bool = True
    # Whether a subject's entries include those on their transactions, which take longer to find.
    transactions: bool = True

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        if self.subject:
            about = AuditEntry.subject == self.subject
            yield about | _on_a_transaction_of(self.subject) if self.transactions else about
        if self.station:
            yield AuditEntry.station == self.station
        if self.action:
            yield AuditEntry.action == self.action.lower()
        if self.person:
            through_a_host = AuditEntry.actor.startswith(f"{self.person} via ", autoescape=True)
            yield (AuditEntry.actor == self.person) | through_a_host
        if self.since:
            yield AuditEntry.at >= self.since
        if self.until:
            yield AuditEntry.at < self.until
        if self.before:
            yield AuditEntry.id < self.before
        if not self.viewings:
            yield AuditEntry.action != VIEWED


def _on_a_transaction_of(subject: str) -> ColumnElement[bool]:
    theirs = select(Decision.transaction).where(Decision.subject == subject)
    on_one = AuditEntry.action.in_(_ON_A_TRANSACTION) & AuditEntry.detail.in_(theirs)
    return AuditEntry.subject.is_(None) & on_one


def audit_trail(
    store: Store, actor: Actor, limit: int | None = 50, **wanted: Any
) -> list[AuditView]:
    """Returns entries, the newest first. It takes the fields of WantedEntries."""
    query = select(AuditEntry).where(
        actor.may_see(AuditEntry), *WantedEntries(**wanted).conditions()
    )
    with store.read() as work:
        found = work.sql.scalars(query.order_by(AuditEntry.id.desc()).limit(limit))
        return [AuditView.model_validate(entry) for entry in found]
