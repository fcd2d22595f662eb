"""Reading the audit trail."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, select

from inkgate.operations.actor import Actor
from inkgate.store.tables import AuditEntry
from inkgate.store.work import Store

VIEWED = "viewed signatures"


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
    """`until` is the first moment left out, and `before` the last id of the page before."""

    subject: str | None = None
    station: str | None = None
    person: str | None = None
    action: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    before: int | None = None
    viewings: bool = True

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        for column, value in (
            (AuditEntry.subject, self.subject),
            (AuditEntry.station, self.station),
            (AuditEntry.action, self.action),
        ):
            if value:
                yield column == value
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


def audit_trail(
    store: Store, actor: Actor, limit: int | None = 50, **wanted: Any
) -> list[AuditView]:
    """The newest first, by the fields of WantedEntries."""
    query = select(AuditEntry).where(
        actor.may_see(AuditEntry), *WantedEntries(**wanted).conditions()
    )
    with store.read() as work:
        found = work.sql.scalars(query.order_by(AuditEntry.id.desc()).limit(limit))
        return [AuditView.model_validate(entry) for entry in found]
