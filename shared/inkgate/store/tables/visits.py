"""Visits, and the answers that people gave to their reviews."""

from datetime import datetime

from sqlalchemy import Index, false
from sqlalchemy.orm import Mapped, mapped_column

from inkgate.rules import reviews
from inkgate.store.columns import Table, index_where_set
from inkgate.vocabulary import Concern, Origin, Review, Risk, VisitResult


class StoredVisit(Table):
    """The fields of `rules.visits.Visit`. Its signatures are the decisions that name it."""

    __tablename__ = "visits"
    __table_args__ = (
        Index(None, "subject", "at"),
        Index(None, "site", "began_at"),
        Index(None, "result", "began_at"),
        index_where_set("review", "unattended", "decision_id"),
        index_where_set("review", "site", "unattended", "decision_id"),
        index_where_set("reviewed_by"),
        index_where_set("reviewed_at"),
        index_where_set("proposed_at"),
        index_where_set("to_learn", "at"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str | None]
    station: Mapped[str]
    site: Mapped[str]
    transaction: Mapped[str | None] = mapped_column("transaction_id")
    began_at: Mapped[datetime]
    references: Mapped[int] = mapped_column("reference_count")
    unattended: Mapped[bool] = mapped_column(server_default=false())
    shadow: Mapped[bool] = mapped_column(server_default=false())

    decision_id: Mapped[str]
    at: Mapped[datetime]
    risk: Mapped[Risk]
    result: Mapped[VisitResult]
    concern: Mapped[Concern | None]
    mean: Mapped[float | None]
    accept_from: Mapped[float | None]
    reject_below: Mapped[float | None]
    try_number: Mapped[int | None]

    review: Mapped[Review | None]
    reviewed_by: Mapped[str | None]
    reviewer_id: Mapped[str | None]
    reviewed_at: Mapped[datetime | None]
    proposed_by: Mapped[str | None]
    proposer_id: Mapped[str | None]
    proposed_at: Mapped[datetime | None]

    disputed: Mapped[bool]
    vouched: Mapped[list[str]]
    added: Mapped[str | None]
    removed: Mapped[list[str]]
    # Set while a signature waits to become a reference. The visit's ink is kept until then.
    to_learn: Mapped[Origin | None]


OPEN = StoredVisit.result == VisitResult.OPEN
PENDING = StoredVisit.review == Review.PENDING
PROPOSED = StoredVisit.proposed_at.is_not(None)


class ReviewStep(Table):
    """One person's answer to a review. A correction adds a step, and changes none."""

    __tablename__ = "review_steps"

    id: Mapped[int] = mapped_column(primary_key=True)
    decision_id: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime]
    kind: Mapped[reviews.Effect]
    answer: Mapped[Review]
    reviewer: Mapped[str]
    actor: Mapped[str]  # the reviewer, or the token or command that spoke for them
    note: Mapped[str | None]
    # The subject's failed tries before it, for a correction to bring back.
    failures: Mapped[int]
