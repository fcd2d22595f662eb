"""Subjects, and what is kept of their signatures."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from inkgate.rules.replays import FingerprintKind
from inkgate.store.columns import Table
from inkgate.store.spelling import folded
from inkgate.vocabulary import MatcherName, Origin


class KeyCheck(Table):
    """One value under the master key, so that a wrong key is found at start-up."""

    __tablename__ = "key_check"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    wrapped_key: Mapped[bytes]


class Subject(Table):
    """A person. Locking this row puts everything that happens to them in order."""

    __tablename__ = "subjects"

    id: Mapped[str] = mapped_column(primary_key=True)
    folded_id: Mapped[str] = mapped_column(
        index=True, default=lambda row: folded(row.get_current_parameters()["id"])
    )
    wrapped_key: Mapped[bytes]
    created_at: Mapped[datetime]

    template_id: Mapped[str | None]
    # Goes up with each change to the references.
    reference_version: Mapped[int] = mapped_column("edition", default=0)
    engine_version: Mapped[int | None]  # the one that built the template, or none until one has
    enrolled_at: Mapped[datetime | None]
    references: Mapped[int] = mapped_column("reference_count", default=0)
    slant: Mapped[float | None]
    variability: Mapped[float | None]
    low_assurance: Mapped[bool] = mapped_column(default=False)
    unfit: Mapped[bool] = mapped_column(default=False)  # not signatures, as far as a build knows
    # Goes up with each change to the fingerprints or to an enrolment's samples.
    changes: Mapped[int] = mapped_column(default=0)

    failures: Mapped[int] = mapped_column(default=0)
    locked: Mapped[bool] = mapped_column(default=False)
    tries_total: Mapped[int] = mapped_column(default=0)

    @property
    def version(self) -> tuple[datetime, str | None, int]:
        """A value that changes with their signatures, to check what was read without the lock."""
        return self.created_at, self.template_id, self.changes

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
    # The versions of the subject's references that it is part of. A last one means it is retired.
    first_version: Mapped[int | None] = mapped_column("first_edition")
    last_version: Mapped[int | None] = mapped_column("last_edition")
    decision_id: Mapped[str | None]  # the probe that it was, if it came from a visit
    sealed_ink: Mapped[bytes]


class Fingerprint(Table):
    """Enough of a signature to know a copy of it."""

    __tablename__ = "fingerprints"

    subject: Mapped[str] = mapped_column(primary_key=True)
    # A retired reference has a random one.
    decision_id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[FingerprintKind] = mapped_column("standing")
    sealed_fingerprint: Mapped[bytes]


class StoredEnrolment(Table):
    __tablename__ = "enrolments"

    subject: Mapped[str] = mapped_column(primary_key=True)
    station: Mapped[str]
    need: Mapped[int]
    opened_at: Mapped[datetime]
    expires_at: Mapped[datetime]
    slant_prompted: Mapped[bool] = mapped_column(default=False)


class Replacement(Table):
    """A request to replace a subject's references, which waits for a second person."""

    __tablename__ = "replacements"

    subject: Mapped[str] = mapped_column(primary_key=True)
    at: Mapped[datetime]
    asked_by: Mapped[str]
    asker_id: Mapped[str | None]
    asked_via: Mapped[str | None]
    # An enrolment has a station and a site. An import has a digest of its signatures.
    station: Mapped[str | None]
    site: Mapped[str | None]
    digest: Mapped[str | None]
    samples: Mapped[int]
    approved_by: Mapped[str | None]
