"""The decision log and the audit trail."""

import csv
import io
from collections.abc import Iterable, Iterator
from datetime import datetime

from pydantic import BaseModel
from sqlalchemy import select

from inkgate.operations.actor import Actor
from inkgate.store.tables import AuditEntry, Decision
from inkgate.store.work import Store
from inkgate.vocabulary import Concern, MatcherName, Outcome, Purpose, Reason, Review, Risk

_BATCH = 1000
_FORMULA_STARTS = tuple("=+-@")


class OutcomeView(BaseModel, from_attributes=True):
    id: str
    at: datetime
    site: str
    station: str
    capture_id: str
    transaction: str | None
    subject: str | None
    purpose: Purpose | None
    risk: Risk
    outcome: Outcome
    reason: Reason | None
    concern: Concern | None
    final_outcome: Outcome
    review: Review | None
    reviewed_by: str | None
    reviewed_at: datetime | None
    matcher: MatcherName | None
    score: float | None
    slant: float | None
    quality: int | None
    received_at: datetime | None
    visit_id: str | None
    file_sha256: str | None
    template_id: str | None
    engine_version: int | None
    accept_from: float | None
    reject_below: float | None
    forged_share: float | None
    genuine_share: float | None


class AuditView(BaseModel, from_attributes=True):
    id: int
    at: datetime
    actor: str
    action: str
    subject: str | None
    detail: str | None


def find_outcomes(
    store: Store, actor: Actor, limit: int = 50, **wanted: str | None
) -> list[OutcomeView]:
    """The newest decisions with the given transaction, subject, station or capture_id."""
    given = {name: value for name, value in wanted.items() if value is not None}
    query = select(Decision).filter_by(**given).where(actor.within(Decision.site))
    with store.read() as work:
        found = work.sql.scalars(query.order_by(Decision.at.desc()).limit(limit))
        return [OutcomeView.model_validate(decision) for decision in found]


def export_csv(
    store: Store, actor: Actor, since: datetime | None = None, until: datetime | None = None
) -> Iterator[str]:
    """The decision log, oldest first, in pieces. The byte order mark tells Excel it is UTF-8."""
    query = select(Decision).where(actor.within(Decision.site)).order_by(Decision.id).limit(_BATCH)
    if since:
        query = query.where(Decision.at >= since)
    if until:
        query = query.where(Decision.at < until)
    with store.write() as work:
        work.audit(actor.name, "exported the decision log")
    yield "\N{BYTE ORDER MARK}" + _csv([OutcomeView.model_fields])
    last = ""
    while True:
        # A transaction for each batch, so that a slow reader holds nothing open.
        with store.read() as work:
            batch = work.sql.scalars(query.where(Decision.id > last)).all()
        if not batch:
            return
        yield _csv(
            OutcomeView.model_validate(row).model_dump(mode="json").values() for row in batch
        )
        last = batch[-1].id


def audit_trail(
    store: Store, subject: str | None = None, before: int | None = None, limit: int | None = 50
) -> list[AuditView]:
    """The newest first."""
    query = select(AuditEntry).order_by(AuditEntry.id.desc()).limit(limit)
    if subject:
        query = query.where(AuditEntry.subject == subject)
    if before:
        query = query.where(AuditEntry.id < before)
    with store.read() as work:
        return [AuditView.model_validate(entry) for entry in work.sql.scalars(query)]


def _csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    # Quoting all text stops a spreadsheet that splits on semicolons from starting a cell inside it.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_never_a_formula(cell) for cell in row] for row in rows)
    return text.getvalue()


def _never_a_formula(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell
