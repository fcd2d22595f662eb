"""Decisions, and what is said and kept about them."""

from datetime import datetime

from sqlalchemy import Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from inkgate.rules import reviews
from inkgate.store.columns import Table
from inkgate.vocabulary import (
    Attestation,
    Concern,
    EventType,
    MatcherName,
    Origin,
    Outcome,
    Purpose,
    Reason,
    Review,
    Risk,
)


def _index_where_set(column: str, *then: str) -> Index:
    is_set = text(f"{column} IS NOT NULL")
    return Index(None, column, *then, sqlite_where=is_set, postgresql_where=is_set)


class Decision(Table):
    """A capture's one outcome. The unique key is what makes a redelivery count nothing."""

    __tablename__ = "decisions"
    __table_args__ = (
        UniqueConstraint("station", "capture_id"),
        Index(None, "subject", "at"),
        Index(None, "site", "at"),
        Index(None, "station", "at"),
        Index(None, "capture_id", "at"),
        _index_where_set("transaction_id", "at"),
        _index_where_set("review", "id"),
        _index_where_set("review", "site", "id"),
        _index_where_set("reviewed_by", "at"),
        _index_where_set("reviewed_at"),
        _index_where_set("untallied", "id"),
        _index_where_set("proposed_by", "id"),
        _index_where_set("candidate", "at"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(index=True)
    received_at: Mapped[datetime | None]
    station: Mapped[str]
    capture_id: Mapped[str]
    site: Mapped[str]
    digest: Mapped[bytes]
    file_sha256: Mapped[str | None]
    purpose: Mapped[Purpose | None]
    subject: Mapped[str | None]
    transaction: Mapped[str | None] = mapped_column("transaction_id")
    risk: Mapped[Risk]

    outcome: Mapped[Outcome]
    reason: Mapped[Reason | None]
    concern: Mapped[Concern | None]
    detail: Mapped[str | None]
    have: Mapped[int | None]
    need: Mapped[int | None]
    matcher: Mapped[MatcherName | None]
    score: Mapped[float | None]
    slant: Mapped[float | None]
    quality: Mapped[int | None]
    contrast: Mapped[float | None]
    softness: Mapped[float | None]

    # What it was judged by.
    engine_version: Mapped[int | None]
    template_id: Mapped[str | None]
    edition: Mapped[int | None]
    accept_from: Mapped[float | None]
    reject_below: Mapped[float | None]
    forged_share: Mapped[float | None]
    genuine_share: Mapped[float | None]
    doubtful: Mapped[bool | None]

    # Shared by the looks of a visit, and by the captures that joined its review.
    visit_id: Mapped[str | None]
    tries_total: Mapped[int | None]
    review: Mapped[Review | None]
    reviewed_by: Mapped[str | None]
    reviewed_at: Mapped[datetime | None]
    # Who has confirmed it, while that waits for a second person.
    proposed_by: Mapped[str | None]
    attestation: Mapped[Attestation | None]
    # Set while it waits to become a reference, with this origin. Its ink is kept until then.
    candidate: Mapped[Origin | None]
    # True until the monitor has counted it, and then null, which takes it out of the index.
    untallied: Mapped[bool | None] = mapped_column(default=True)

    @property
    def final_outcome(self) -> Outcome:
        return reviews.final_outcome(self.outcome, self.review)


class KeptInk(Table):
    """A capture's ink, followed by any picture of its cleaning, until the retention time is up."""

    __tablename__ = "kept_inks"

    decision_id: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(index=True)
    sealed_ink: Mapped[bytes]


class ReviewStep(Table):
    """One person's answer to a review. A correction adds a step, and changes none."""

    __tablename__ = "review_steps"

    id: Mapped[int] = mapped_column(primary_key=True)
    decision_id: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime]
    kind: Mapped[reviews.Step]
    answer: Mapped[Review]
    reviewer: Mapped[str]
    actor: Mapped[str]  # the reviewer, or the token or command that spoke for them
    note: Mapped[str | None]
    # The subject's failed tries before it, for a correction to bring back.
    failures: Mapped[int]


class Hold(Table):
    """Keeps one subject's or one transaction's evidence past the retention time."""

    __tablename__ = "holds"

    id: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    placed_by: Mapped[str]
    subject: Mapped[str | None] = mapped_column(unique=True)
    transaction: Mapped[str | None] = mapped_column("transaction_id", unique=True)
    note: Mapped[str | None]


class Event(Table):
    """Something that hosts are still owed, with the review as it stood at that moment."""

    __tablename__ = "events"

    id: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    type: Mapped[EventType]
    decision_id: Mapped[str]
    review: Mapped[Review | None]
    reviewed_by: Mapped[str | None]
    announce_at: Mapped[datetime | None] = mapped_column(index=True)
    webhook_due_at: Mapped[datetime | None] = mapped_column(index=True)
