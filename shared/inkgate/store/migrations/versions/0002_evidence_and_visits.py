"""Evidence with each decision, visits, retired references and lasting revocations."""

import unicodedata
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)
WORD = sa.String(32)
LONG_AGO = "1970-01-02 00:00:00"
NEW_TABLES = ("review_steps", "replacements", "holds", "events", "site_tallies", "revocations")


def upgrade() -> None:
    # Version 0.1.0 leaves them behind when it restores a backup over this revision.
    for table in NEW_TABLES:
        op.drop_table(table, if_exists=True)
    _add_columns()
    _number_editions()
    _carry_visits_over()
    _prepare_learning()
    _add_reviews_holds_and_events()
    _fold_ids()
    _place_audit_entries()
    _add_site_tallies()
    _add_indexes()
    _guide_sqlite()
    op.create_table(
        "revocations",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_revocations"),
    )
    op.create_index("ix_revocations_digest", "revocations", ["digest"])


def _add_columns() -> None:
    added: dict[str, list[sa.Column[Any]]] = {
        "subjects": [
            sa.Column("created_at", TIME, nullable=False, server_default=LONG_AGO),
            sa.Column("folded_id", sa.String(), nullable=False, server_default=""),
            sa.Column("edition", NUMBER, nullable=False, server_default="0"),
            sa.Column("unfit", sa.Boolean(), nullable=False, server_default=sa.false()),
            sa.Column("tries_total", NUMBER, nullable=False, server_default="0"),
        ],
        "signatures": [
            sa.Column("first_edition", NUMBER),
            sa.Column("last_edition", NUMBER),
            sa.Column("decision_id", sa.String()),
        ],
        "stations": [
            sa.Column("unlimited", sa.Boolean(), nullable=False, server_default=sa.false()),
            sa.Column("added_at", TIME, nullable=False, server_default=LONG_AGO),
        ],
        "audit": [sa.Column("station", sa.String()), sa.Column("site", sa.String())],
        "enrolments": [sa.Column("opened_at", TIME, nullable=False, server_default=LONG_AGO)],
        "fingerprints": [sa.Column("standing", WORD, nullable=False, server_default="unaccepted")],
        "decisions": [
            sa.Column("received_at", TIME),
            sa.Column("file_sha256", sa.String()),
            sa.Column("engine_version", NUMBER),
            sa.Column("template_id", sa.String()),
            sa.Column("edition", NUMBER),
            sa.Column("accept_from", sa.Double()),
            sa.Column("reject_below", sa.Double()),
            sa.Column("forged_share", sa.Double()),
            sa.Column("genuine_share", sa.Double()),
            sa.Column("doubtful", sa.Boolean()),
            sa.Column("visit_id", sa.String()),
            sa.Column("tries_total", NUMBER),
            sa.Column("proposed_by", sa.String()),
            sa.Column("attestation", WORD),
            sa.Column("candidate", WORD),
        ],
        "logins": [sa.Column("role", WORD), sa.Column("sites", sa.JSON())],
        "tokens": [sa.Column("sites", sa.JSON())],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)
    # A station that has sent nothing yet counts as silent from now, and not from long ago.
    stations = sa.table("stations", sa.column("added_at", TIME))
    op.execute(stations.update().values(added_at=datetime.now(UTC)))


def _add_reviews_holds_and_events() -> None:
    op.create_table(
        "review_steps",
        sa.Column("id", NUMBER, nullable=False),
        sa.Column("decision_id", sa.String(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("kind", WORD, nullable=False),
        sa.Column("answer", WORD, nullable=False),
        sa.Column("reviewer", sa.String(), nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("note", sa.String()),
        sa.Column("failures", NUMBER, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_review_steps"),
    )
    op.create_index("ix_review_steps_decision_id", "review_steps", ["decision_id"])
    op.execute("""INSERT INTO review_steps
        (decision_id, at, kind, answer, reviewer, actor, failures)
        SELECT id, reviewed_at, 'settled', review, reviewed_by, reviewed_by, 0 FROM decisions
        WHERE review IS NOT NULL AND reviewed_by IS NOT NULL AND reviewed_at IS NOT NULL""")
    proposed = sa.text("proposed_by IS NOT NULL")
    op.create_index(
        "ix_decisions_proposed_by_id",
        "decisions",
        ["proposed_by", "id"],
        sqlite_where=proposed,
        postgresql_where=proposed,
    )
    op.create_table(
        "replacements",
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("asked_by", sa.String(), nullable=False),
        sa.Column("station", sa.String()),
        sa.Column("site", sa.String()),
        sa.Column("digest", sa.String()),
        sa.Column("samples", NUMBER, nullable=False),
        sa.Column("approved_by", sa.String()),
        sa.PrimaryKeyConstraint("subject", name="pk_replacements"),
    )
    op.create_table(
        "holds",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("placed_by", sa.String(), nullable=False),
        sa.Column("subject", sa.String()),
        sa.Column("transaction_id", sa.String()),
        sa.Column("note", sa.String()),
        sa.PrimaryKeyConstraint("id", name="pk_holds"),
        sa.UniqueConstraint("subject", name="uq_holds_subject"),
        sa.UniqueConstraint("transaction_id", name="uq_holds_transaction_id"),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("type", WORD, nullable=False),
        sa.Column("decision_id", sa.String(), nullable=False),
        sa.Column("review", WORD),
        sa.Column("reviewed_by", sa.String()),
        sa.Column("announce_at", TIME),
        sa.Column("webhook_due_at", TIME),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
    )
    for column in ("announce_at", "webhook_due_at"):
        op.create_index(f"ix_events_{column}", "events", [column])


def _fold_ids() -> None:
    def plain(text: str) -> str:
        return unicodedata.normalize("NFKC", text).strip()

    connection = op.get_bind()
    ids = connection.scalars(sa.text("SELECT id FROM subjects"))
    if rows := [{"id": each, "folded": plain(plain(each).casefold())} for each in ids]:
        connection.execute(sa.text("UPDATE subjects SET folded_id = :folded WHERE id = :id"), rows)


def _place_audit_entries() -> None:
    """Those about a capture have its id as their detail. Of the others, no site was recorded."""
    op.execute("""UPDATE audit SET (station, site) =
        (SELECT station, site FROM decisions WHERE decisions.id = audit.detail)
        WHERE subject IS NOT NULL AND detail IS NOT NULL""")


def _add_site_tallies() -> None:
    counts = ("accepted", "referred", "rejected", "unfinished", "answered", "lapsed")
    op.create_table(
        "site_tallies",
        sa.Column("site", sa.String(), nullable=False),
        sa.Column("hour", TIME, nullable=False),
        *(sa.Column(name, NUMBER, nullable=False) for name in counts),
        sa.Column("waited_seconds", sa.Double(), nullable=False),
        sa.Column("longest_seconds", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("site", "hour", name="pk_site_tallies"),
    )


def _add_indexes() -> None:
    for table, *columns in (
        ("subjects", "folded_id"),
        ("audit", "actor"),
        ("audit", "station"),
        ("site_tallies", "hour"),
        ("decisions", "site", "at"),
        ("decisions", "station", "at"),
        ("decisions", "capture_id", "at"),
    ):
        op.create_index("_".join(["ix", table, *columns]), table, columns)
    for columns in (["review", "site", "id"], ["reviewed_by", "at"], ["reviewed_at"]):
        name, is_set = "_".join(["ix_decisions", *columns]), sa.text(f"{columns[0]} IS NOT NULL")
        op.create_index(name, "decisions", columns, sqlite_where=is_set, postgresql_where=is_set)


def _prepare_learning() -> None:
    waiting = sa.text("candidate IS NOT NULL")
    op.create_index(
        "ix_decisions_candidate_at",
        "decisions",
        ["candidate", "at"],
        sqlite_where=waiting,
        postgresql_where=waiting,
    )
    # So that a dispute finds a reference that was confirmed before. It bears its review's time.
    op.execute("""UPDATE signatures SET decision_id = (SELECT min(id) FROM decisions
        WHERE decisions.subject = signatures.subject AND decisions.reviewed_at = signatures.at)
        WHERE origin = 'confirmed'""")


def _guide_sqlite() -> None:
    """Nothing runs ANALYZE there, and with no statistics SQLite thinks a site as rare as a subject.

    These are a large record's: the rows in each index, and the rows that share each prefix of it.
    """
    if op.get_bind().dialect.name != "sqlite":
        return
    statistics = {
        "sqlite_autoindex_decisions_1": "2000000 1",
        "sqlite_autoindex_decisions_2": "2000000 10000 1",
        "ix_decisions_at": "2000000 1",
        "ix_decisions_subject_at": "2000000 10 1",
        "ix_decisions_site_at": "2000000 20000 1",
        "ix_decisions_station_at": "2000000 5000 1",
        "ix_decisions_capture_id_at": "2000000 1 1",
        "ix_decisions_transaction_id_at": "2000000 2 1",
        "ix_decisions_review_id": "200000 40000 1",
        "ix_decisions_review_site_id": "200000 40000 400 1",
        "ix_decisions_reviewed_by_at": "200000 1000 1",
        "ix_decisions_reviewed_at": "200000 1",
        "ix_decisions_proposed_by_id": "10 1 1",
    }
    # The first makes the table, and the second has it read.
    op.execute("ANALYZE sqlite_master")
    op.execute("DELETE FROM sqlite_stat1 WHERE tbl = 'decisions'")
    for index, rows in statistics.items():
        op.execute(f"INSERT INTO sqlite_stat1 VALUES ('decisions', '{index}', '{rows}')")
    op.execute("ANALYZE sqlite_master")


def _number_editions() -> None:
    """Edition 1 is the enrolment's, and each confirmed reference that is still there adds one.

    A decision from before the present enrolment gets none: its references were not kept.
    """
    edition = """1 + (SELECT count(*) FROM signatures added WHERE added.origin = 'confirmed'
        AND added.subject = {0}.subject AND added.at <= {0}.at)"""
    op.execute(f"""UPDATE signatures SET first_edition = {edition.format("signatures")}
        WHERE origin <> 'sample'""")
    op.execute("""UPDATE subjects SET edition =
        (SELECT coalesce(max(first_edition), 0) FROM signatures WHERE subject = subjects.id)""")
    op.execute(f"""UPDATE decisions SET edition = {edition.format("decisions")}
        WHERE purpose = 'verify'
        AND at >= (SELECT enrolled_at FROM subjects WHERE subjects.id = decisions.subject)""")


def _carry_visits_over() -> None:
    op.execute("""UPDATE decisions SET visit_id = id
        WHERE review = 'pending' OR id IN (SELECT first_look FROM subjects)""")
    # A waiting review can still lift its lock, unless someone has tried since.
    op.execute("""UPDATE decisions SET tries_total = 0 WHERE review = 'pending' AND NOT EXISTS (
        SELECT 1 FROM decisions later WHERE later.subject = decisions.subject
        AND later.at > decisions.at AND later.score IS NOT NULL
        AND (later.concern IS NULL OR later.concern = 'borderline'))""")
    # Which first looks ended in an acceptance was not recorded, so all count as if they had.
    op.execute("""UPDATE fingerprints SET standing = 'accepted' WHERE EXISTS (
        SELECT 1 FROM decisions WHERE decisions.id = fingerprints.decision_id
        AND (outcome = 'accepted' OR review = 'confirmed' OR reason = 'sign_again'))""")
