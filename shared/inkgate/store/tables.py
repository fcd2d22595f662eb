"""The record. Columns named `sealed_*` are encrypted with their subject's key."""

from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import (
    Index,
    UniqueConstraint,
    false,
    text,
)
from sqlalchemy.orm import Mapped, mapped_column

from inkgate.rules import reviews
from inkgate.rules.replays import Standing
from inkgate.store.columns import Table
from inkgate.store.spelling import folded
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

# The station name on the whole fleet's tallies, and the site that marks an hour as tallied.
FLEET = ""


class AlertState(StrEnum):
    OPEN = "open"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"


class Role(StrEnum):
    OPERATOR = "operator"
    ADMINISTRATOR = "administrator"


def _index_where_set(column: str, *then: str) -> Index:
    is_set = text(f"{column} IS NOT NULL")
    return Index(None, column, *then, sqlite_where=is_set, postgresql_where=is_set)


class KeyCheck(Table):
    """One value under the master key, so that a wrong key is found at start-up."""

    __tablename__ = "key_check"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    wrapped_key: Mapped[bytes]


class Subject(Table):
    """Locking this row orders everything that happens to one person."""

    __tablename__ = "subjects"

    id: Mapped[str] = mapped_column(primary_key=True)
    folded_id: Mapped[str] = mapped_column(
        index=True, default=lambda row: folded(row.get_current_parameters()["id"])
    )
    wrapped_key: Mapped[bytes]
    created_at: Mapped[datetime]

    template_id: Mapped[str | None]
    # Goes up with each change to the references.
    edition: Mapped[int] = mapped_column(default=0)
    engine_version: Mapped[int | None]
    enrolled_at: Mapped[datetime | None]
    references: Mapped[int] = mapped_column("reference_count", default=0)
    slant: Mapped[float | None]
    variability: Mapped[float | None]
    low_assurance: Mapped[bool] = mapped_column(default=False)
    unfit: Mapped[bool] = mapped_column(default=False)  # the references are not signatures
    sealed_weights: Mapped[bytes | None]
    # Tells a verifier whether the fingerprints that it read without the lock are still all.
    fingerprint_changes: Mapped[int] = mapped_column(default=0)

    failures: Mapped[int] = mapped_column(default=0)
    locked: Mapped[bool] = mapped_column(default=False)
    tries_total: Mapped[int] = mapped_column(default=0)
    # The visit whose `sign_again` is still unanswered. It has the id of its first look.
    waiting_visit: Mapped[str | None] = mapped_column("first_look")

    @property
    def state(self) -> str:
        return "locked" if self.locked else "enrolled" if self.template_id else "enrolling"


class TemplateModel(Table):
    """One matcher's part of a template. It never changes: a new template has a new id."""

    __tablename__ = "template_models"

    template_id: Mapped[str] = mapped_column(primary_key=True)
    matcher: Mapped[MatcherName] = mapped_column(primary_key=True)
    sealed_model: Mapped[bytes]


class Signature(Table):
    """The ink of a reference, from which any later engine can rebuild the template."""

    __tablename__ = "signatures"

    id: Mapped[int] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(index=True)
    origin: Mapped[Origin]
    at: Mapped[datetime]
    high_slant: Mapped[bool] = mapped_column(default=False)
    # The editions of the subject's references that it is part of. A last one means it is retired.
    first_edition: Mapped[int | None]
    last_edition: Mapped[int | None]
    decision_id: Mapped[str | None]  # the probe that it was, if it came from a visit
    sealed_ink: Mapped[bytes]


class StoredEnrolment(Table):
    __tablename__ = "enrolments"

    subject: Mapped[str] = mapped_column(primary_key=True)
    station: Mapped[str]
    need: Mapped[int]
    opened_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    slant_prompted: Mapped[bool] = mapped_column(default=False)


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


class Replacement(Table):
    """A wish to replace a subject's references, which waits for a second person."""

    __tablename__ = "replacements"

    subject: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    asked_by: Mapped[str]
    # An enrolment has a station and a site. An import has a digest of its signatures.
    station: Mapped[str | None]
    site: Mapped[str | None]
    digest: Mapped[str | None]
    samples: Mapped[int]
    approved_by: Mapped[str | None]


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


class KeptInk(Table):
    """A capture's ink, followed by any picture of its cleaning, until the retention time is up."""

    __tablename__ = "kept_inks"

    decision_id: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime] = mapped_column(index=True)
    sealed_ink: Mapped[bytes]


class Fingerprint(Table):
    """Enough of a signature to know a copy of it."""

    __tablename__ = "fingerprints"

    subject: Mapped[str] = mapped_column(primary_key=True)
    # A retired reference has a random one.
    decision_id: Mapped[str] = mapped_column(primary_key=True)
    standing: Mapped[Standing]
    sealed_fingerprint: Mapped[bytes]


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


class RegisteredStation(Table):
    __tablename__ = "stations"

    name: Mapped[str] = mapped_column(primary_key=True)
    site: Mapped[str]
    risk_floor: Mapped[Risk] = mapped_column(default=Risk.LOW)
    field: Mapped[str | None]
    revoked: Mapped[bool] = mapped_column(default=False)
    # Neither limited to so many captures a minute, nor slowed on suspicion.
    unlimited: Mapped[bool] = mapped_column(default=False, server_default=false())
    added_at: Mapped[datetime] = mapped_column(default=lambda: datetime.now(UTC))
    last_seen_at: Mapped[datetime | None]

    @property
    def station(self) -> str:
        return self.name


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


class Operator(Table):
    __tablename__ = "operators"

    name: Mapped[str] = mapped_column(primary_key=True)
    role: Mapped[Role]
    sites: Mapped[list[str]]
    password_hash: Mapped[str]
    failed_logins: Mapped[int] = mapped_column(default=0)
    last_failed_at: Mapped[datetime | None]


class Login(Table):
    __tablename__ = "logins"

    secret_hash: Mapped[str] = mapped_column(primary_key=True)
    operator: Mapped[str]
    expires_at: Mapped[datetime]
    # From the provider's claims, for someone who signed on and so has no account here.
    role: Mapped[Role | None]
    sites: Mapped[list[str] | None]


class Token(Table):
    __tablename__ = "tokens"

    name: Mapped[str] = mapped_column(primary_key=True)
    secret_hash: Mapped[str] = mapped_column(unique=True)
    scopes: Mapped[list[str]]
    station: Mapped[str | None]
    created_at: Mapped[datetime]
    sites: Mapped[list[str] | None]  # with none, it sees them all


class Revocation(Table):
    """Something was erased or revoked, and a restore must not bring it back."""

    __tablename__ = "revocations"

    id: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    # Of its kind and its name, under a key that the master key wraps.
    digest: Mapped[str] = mapped_column(index=True)


class AuditEntry(Table):
    """What people, hosts and enrolments changed. Verdicts are in `decisions`."""

    __tablename__ = "audit"

    id: Mapped[int] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    actor: Mapped[str] = mapped_column(index=True)
    action: Mapped[str]
    subject: Mapped[str | None] = mapped_column(index=True)
    detail: Mapped[str | None]
    station: Mapped[str | None] = mapped_column(index=True)
    site: Mapped[str | None]
