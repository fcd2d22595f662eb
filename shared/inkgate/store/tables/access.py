"""Who may use the system, and what they did."""

from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import false
from sqlalchemy.orm import Mapped, mapped_column

from inkgate.store.columns import Table
from inkgate.vocabulary import Risk


class Role(StrEnum):
    OPERATOR = "operator"
    ADMINISTRATOR = "administrator"


class RegisteredStation(Table):
    __tablename__ = "stations"

    name: Mapped[str] = mapped_column(primary_key=True)
    site: Mapped[str]
    risk_floor: Mapped[Risk] = mapped_column(default=Risk.LOW)
    field: Mapped[str | None]
    revoked: Mapped[bool] = mapped_column(default=False)
    # Neither limited to so many captures a minute, nor slowed on suspicion.
    unlimited: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Nobody can sign again there, so each capture is a whole visit.
    unattended: Mapped[bool] = mapped_column(default=False, server_default=false())
    # Its captures are judged as an unattended station's are, and nothing follows from them.
    shadow: Mapped[bool] = mapped_column(default=False, server_default=false())
    added_at: Mapped[datetime] = mapped_column(default=lambda: datetime.now(UTC))
    last_seen_at: Mapped[datetime | None]

    @property
    def station(self) -> str:
        return self.name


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
    person_id: Mapped[str | None]  # the issuer and `sub`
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
    """An erasure, a revocation, a dispute or a hold, which a restore must not undo."""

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
