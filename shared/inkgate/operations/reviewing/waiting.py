"""How much waits for an operator. Every open page asks each second, so counting stops early."""

from typing import Any

from sqlalchemy import ColumnElement, func, literal, select

from inkgate.operations.actor import Actor
from inkgate.operations.enrolling.replacements import not_lapsed
from inkgate.operations.fleet.alerts import UNRESOLVED
from inkgate.store.tables import Alert, Replacement, StoredVisit
from inkgate.store.tables.visits import PENDING, PROPOSED
from inkgate.store.work import Store
from inkgate.vocabulary import Review

MOST_COUNTED = 1000


def count_waiting(store: Store, actor: Actor) -> dict[str, int]:
    with store.read() as work:

        def count(table: Any, which: ColumnElement[bool]) -> int:
            rows = select(literal(1)).where(which, actor.may_see(table)).limit(MOST_COUNTED)
            return work.sql.scalar(select(func.count()).select_from(rows.subquery())) or 0

        corrections = PROPOSED & StoredVisit.review.is_distinct_from(Review.PENDING)
        replacements = not_lapsed(work) & Replacement.approved_by.is_(None)
        reviews = count(StoredVisit, PENDING) + count(StoredVisit, corrections)
        reviews += count(Replacement, replacements)
        return {"alerts": count(Alert, UNRESOLVED), "reviews": reviews}
