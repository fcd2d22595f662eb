"""Alerts, and hourly counts."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from inkgate.store.columns import Table

# The station name on the whole fleet's tallies, and the site that marks an hour as tallied.
FLEET = ""


class AlertState(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"


class Alert(Table):
    __tablename__ = "alerts"
    __table_args__ = (Index(None, "state", "updated_at"),)

    id: Mapped[int] = mapped_column(primary_key=True)
    # Set while further events join this alert, so there is one alert for each episode.
    episode: Mapped[str | None] = mapped_column(unique=True)
    reason: Mapped[str]
    advice: Mapped[str]
    detail: Mapped[str | None]
    state: Mapped[AlertState]
    count: Mapped[int]
    site: Mapped[str | None]
    station: Mapped[str | None]
    subject: Mapped[str | None] = mapped_column(index=True)
    capture_id: Mapped[str | None]
    transaction: Mapped[str | None] = mapped_column("transaction_id")
    decision_id: Mapped[str | None]
    raised_at: Mapped[datetime]
    updated_at: Mapped[datetime] = mapped_column(index=True)
    handled_by: Mapped[str | None]
    # Set while the exchange, and the webhook, are owed a change of state.
    announce_at: Mapped[datetime | None] = mapped_column(index=True)
    webhook_due_at: Mapped[datetime | None] = mapped_column(index=True)

    def move(self, state: AlertState, by: str | None, now: datetime) -> None:
        self.state, self.handled_by = state, by
        self.updated_at = self.announce_at = self.webhook_due_at = now


class AlertCause(Table):
    """Which alerts a decision raised, so that a redelivery can publish them again."""

    __tablename__ = "alert_causes"

    decision_id: Mapped[str] = mapped_column(primary_key=True)
    alert_id: Mapped[int] = mapped_column(primary_key=True)


class Tally(Table):
    """One hour of one station's captures with one result."""

    __tablename__ = "tallies"

    station: Mapped[str] = mapped_column(primary_key=True)
    hour: Mapped[datetime] = mapped_column(primary_key=True, index=True)
    result: Mapped[str] = mapped_column(primary_key=True)
    captures: Mapped[int]
    measured: Mapped[int]
    slant_sum: Mapped[float]
    quality_sum: Mapped[int]


class SiteTally(Table):
    """One hour of one site's visits and reviews."""

    __tablename__ = "site_tallies"

    site: Mapped[str] = mapped_column(primary_key=True)
    hour: Mapped[datetime] = mapped_column(primary_key=True, index=True)
    accepted: Mapped[int]
    referred: Mapped[int]
    rejected: Mapped[int]
    unfinished: Mapped[int]
    answered: Mapped[int]
    lapsed: Mapped[int]
    waited_seconds: Mapped[float]
    longest_seconds: Mapped[float]
