"""Opening, joining and lapsing reviews."""

from datetime import timedelta

from sqlalchemy import ColumnElement, select, update

from inkgate.rules import reviews
from inkgate.store.events import tell_of_review
from inkgate.store.tables import Decision
from inkgate.store.work import Work
from inkgate.vocabulary import Concern, Review

PENDING = Decision.review == Review.PENDING


def review_life(work: Work) -> timedelta:
    return timedelta(hours=work.store.settings.review_hours)


def overdue(work: Work) -> ColumnElement[bool]:
    return Decision.at < work.now - review_life(work)


def join_review(
    work: Work, subject: str | None, station: str, concern: Concern | None
) -> str | None:
    """Hands a waiting review on to the capture that is being recorded, and returns its visit."""
    query = select(Decision).filter_by(subject=subject, station=station)
    for waiting in work.sql.scalars(query.where(PENDING, ~overdue(work)).with_for_update()).all():
        if reviews.joins(concern, waiting.concern):
            waiting.review, waiting.reviewed_at, waiting.proposed_by = Review.JOINED, work.now, None
            tell_of_review(work, waiting.id, Review.JOINED)
            return waiting.visit_id
    return None


def lapse_reviews(work: Work, which: ColumnElement[bool]) -> None:
    lapse = update(Decision).where(PENDING, which).returning(Decision.id)
    lapse = lapse.values(review=Review.LAPSED, reviewed_at=work.now, proposed_by=None)
    for decision_id in work.connection.scalars(lapse).all():
        tell_of_review(work, decision_id, Review.LAPSED)
