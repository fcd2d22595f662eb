"""What hosts must be told, kept in the same transaction as its cause: a transactional outbox."""

import uuid
from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import select

from inkgate.store.tables import Decision, Event
from inkgate.store.work import Work
from inkgate.vocabulary import Concern, EventType, Outcome, Review

_ASKING_FOR_MORE = (Outcome.RECAPTURE, Outcome.SAMPLE_TAKEN, Outcome.BUSY)


def tell_of_decisions(work: Work, decision_ids: Iterable[str]) -> None:
    """Adds the events of new decisions. The monitor calls it, so that a verdict need not wait."""
    query = select(Decision.id, Decision.at, Decision.outcome, Decision.visit_id).where(
        Decision.id.in_(decision_ids), Decision.outcome.not_in(_ASKING_FOR_MORE)
    )
    query = query.where(Decision.concern.is_distinct_from(Concern.SHADOW))
    for decision_id, at, outcome, visit_id in work.connection.execute(query).all():
        if outcome is Outcome.REFERRED and visit_id:
            _add(work, EventType.REVIEW_OPENED, decision_id, at, Review.PENDING)
        else:
            _add(work, EventType.OUTCOME_FINAL, decision_id, at)


def tell_of_abandonment(work: Work, decision_id: str, at: datetime) -> None:
    _add(work, EventType.OUTCOME_FINAL, decision_id, at)


def tell_of_review(
    work: Work, decision_id: str, review: Review, by: str | None = None, corrected: bool = False
) -> None:
    change = EventType.REVIEW_CORRECTED if corrected else EventType.REVIEW_SETTLED
    for kind in (change, EventType.OUTCOME_FINAL):
        _add(work, kind, decision_id, work.now, review, by)


def _add(
    work: Work,
    kind: EventType,
    decision_id: str,
    at: datetime,
    review: Review | None = None,
    by: str | None = None,
) -> None:
    work.sql.add(
        Event(
            id=f"evt_{uuid.uuid4().hex}",
            at=at,
            type=kind,
            decision_id=decision_id,
            review=review,
            reviewed_by=by,
            announce_at=at,
            webhook_due_at=at,
        )
    )
