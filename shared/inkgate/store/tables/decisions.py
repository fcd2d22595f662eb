"""Decisions, and what is said and kept about them."""

from datetime import datetime

from sqlalchemy import JSON, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from inkgate.store.columns import Table, index_where_set
from inkgate.store.tables.visits import StoredVisit
from inkgate.vocabulary import (
    Concern,
    EventType,
    MatcherName,
    Outcome,
    Purpose,
    Reason,
    Review,
    Risk,
)


class Decision(Table):
    """A capture's one outcome. The unique key is what makes a redelivery count nothing."""

    __tablename__ = "decisions"
    __table_args__ = (
        UniqueConstraint("station", "capture_id"),
        Index(None, "subject", "at"),
        Index(None, "site", "at"),
        Index(None, "station", "at"),
        Index(None, "capture_id", "at"),
        index_where_set("transaction_id", "at"),
        index_where_set("visit_id"),
        index_where_set("untallied", "id"),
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
    # Of the signature on the page, as a field is given.
    place: Mapped[list[float] | None] = mapped_column(JSON(none_as_null=True))

    # What it was judged by.
    engine_version: Mapped[int | None]
    profile: Mapped[str | None]  # its name
    template_id: Mapped[str | None]
    reference_version: Mapped[int | None] = mapped_column("edition")
    accept_from: Mapped[float | None]
    reject_below: Mapped[float | None]
    forged_share: Mapped[float | None]
    genuine_share: Mapped[float | None]
    allowance: Mapped[float | None]  # the part of the score that is owed to erratic references
    doubtful: Mapped[bool | None]
    qualifies: Mapped[bool | None]  # to be learned on nobody's word

    visit_id: Mapped[str | None]
    # If its score counted: which of its visit's looks it was, from 1, and their mean so far.
    look: Mapped[int | None]
    mean_score: Mapped[float | None]
    joined_at: Mapped[datetime | None]  # when a later capture took its review over
    # True until the monitor has counted it, and then null, which takes it out of the index.
    untallied: Mapped[bool | None] = mapped_column(default=True)

    visit: Mapped[StoredVisit | None] = relationship(
        primaryjoin="foreign(Decision.visit_id) == StoredVisit.id", lazy="joined", viewonly=True
    )


class KeptInk(Table):
    """A capture's ink, followed by any picture of its cleaning, until the retention time is up."""

    __tablename__ = "kept_inks"

    decision_id: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(index=True)
    sealed_ink: Mapped[bytes]


class Hold(Table):
    """Keeps one subject's or one transaction's evidence past the retention time."""

    __tablename__ = "holds"

    id: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    placed_by: Mapped[str]
    subject: Mapped[str | None] = mapped_column(index=True)
    transaction: Mapped[str | None] = mapped_column("transaction_id", index=True)
    note: Mapped[str | None]
    site: Mapped[str | None]  # whose operators may read the note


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
