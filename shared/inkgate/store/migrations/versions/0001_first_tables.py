"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
TIME = sa.DateTime(timezone=True)
WORD = sa.String(32)


def upgrade() -> None:
    op.create_table(
        "alert_causes",
        sa.Column("decision_id", sa.String(), nullable=False),
        sa.Column("alert_id", NUMBER, nullable=False),
        sa.PrimaryKeyConstraint("decision_id", "alert_id", name="pk_alert_causes"),
    )
    op.create_table(
        "alerts",
        sa.Column("id", NUMBER, nullable=False),
        sa.Column("episode", sa.String()),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("advice", sa.String(), nullable=False),
        sa.Column("detail", sa.String()),
        sa.Column("state", WORD, nullable=False),
        sa.Column("count", NUMBER, nullable=False),
        sa.Column("site", sa.String()),
        sa.Column("station", sa.String()),
        sa.Column("subject", sa.String()),
        sa.Column("capture_id", sa.String()),
        sa.Column("transaction_id", sa.String()),
        sa.Column("decision_id", sa.String()),
        sa.Column("raised_at", TIME, nullable=False),
        sa.Column("updated_at", TIME, nullable=False),
        sa.Column("handled_by", sa.String()),
        sa.Column("announce_at", TIME),
        sa.Column("webhook_due_at", TIME),
        sa.PrimaryKeyConstraint("id", name="pk_alerts"),
        sa.UniqueConstraint("episode", name="uq_alerts_episode"),
    )
    op.create_index("ix_alerts_announce_at", "alerts", ["announce_at"])
    op.create_index("ix_alerts_state_updated_at", "alerts", ["state", "updated_at"])
    op.create_index("ix_alerts_subject", "alerts", ["subject"])
    op.create_index("ix_alerts_updated_at", "alerts", ["updated_at"])
    op.create_index("ix_alerts_webhook_due_at", "alerts", ["webhook_due_at"])
    op.create_table(
        "audit",
        sa.Column("id", NUMBER, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("subject", sa.String()),
        sa.Column("detail", sa.String()),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_index("ix_audit_subject", "audit", ["subject"])
    op.create_table(
        "decisions",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("station", sa.String(), nullable=False),
        sa.Column("capture_id", sa.String(), nullable=False),
        sa.Column("site", sa.String(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("purpose", WORD),
        sa.Column("subject", sa.String()),
        sa.Column("transaction_id", sa.String()),
        sa.Column("risk", WORD, nullable=False),
        sa.Column("outcome", WORD, nullable=False),
        sa.Column("reason", WORD),
        sa.Column("concern", WORD),
        sa.Column("detail", sa.String()),
        sa.Column("have", NUMBER),
        sa.Column("need", NUMBER),
        sa.Column("matcher", WORD),
        sa.Column("score", sa.Double()),
        sa.Column("slant", sa.Double()),
        sa.Column("quality", NUMBER),
        sa.Column("contrast", sa.Double()),
        sa.Column("softness", sa.Double()),
        sa.Column("review", WORD),
        sa.Column("reviewed_by", sa.String()),
        sa.Column("reviewed_at", TIME),
        sa.Column("untallied", sa.Boolean()),
        sa.PrimaryKeyConstraint("id", name="pk_decisions"),
        sa.UniqueConstraint("station", "capture_id", name="uq_decisions_station_capture_id"),
    )
    op.create_index("ix_decisions_at", "decisions", ["at"])
    op.create_index(
        "ix_decisions_review_id",
        "decisions",
        ["review", "id"],
        sqlite_where=sa.text("review IS NOT NULL"),
        postgresql_where=sa.text("review IS NOT NULL"),
    )
    op.create_index("ix_decisions_subject_at", "decisions", ["subject", "at"])
    op.create_index(
        "ix_decisions_transaction_id_at",
        "decisions",
        ["transaction_id", "at"],
        sqlite_where=sa.text("transaction_id IS NOT NULL"),
        postgresql_where=sa.text("transaction_id IS NOT NULL"),
    )
    op.create_index(
        "ix_decisions_untallied_id",
        "decisions",
        ["untallied", "id"],
        sqlite_where=sa.text("untallied IS NOT NULL"),
        postgresql_where=sa.text("untallied IS NOT NULL"),
    )
    op.create_table(
        "enrolments",
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("station", sa.String(), nullable=False),
        sa.Column("need", NUMBER, nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.Column("slant_prompted", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("subject", name="pk_enrolments"),
    )
    op.create_table(
        "fingerprints",
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("decision_id", sa.String(), nullable=False),
        sa.Column("sealed_fingerprint", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("subject", "decision_id", name="pk_fingerprints"),
    )
    op.create_table(
        "kept_inks",
        sa.Column("decision_id", sa.String(), nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("sealed_ink", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("decision_id", name="pk_kept_inks"),
    )
    op.create_index("ix_kept_inks_at", "kept_inks", ["at"])
    op.create_table(
        "key_check",
        sa.Column("id", NUMBER, autoincrement=False, nullable=False),
        sa.Column("wrapped_key", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_key_check"),
    )
    op.create_table(
        "logins",
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("operator", sa.String(), nullable=False),
        sa.Column("expires_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("secret_hash", name="pk_logins"),
    )
    op.create_table(
        "operators",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("role", WORD, nullable=False),
        sa.Column("sites", sa.JSON(), nullable=False),
        sa.Column("password_hash", sa.String(), nullable=False),
        sa.Column("failed_logins", NUMBER, nullable=False),
        sa.Column("last_failed_at", TIME),
        sa.PrimaryKeyConstraint("name", name="pk_operators"),
    )
    op.create_table(
        "signatures",
        sa.Column("id", NUMBER, nullable=False),
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("origin", WORD, nullable=False),
        sa.Column("at", TIME, nullable=False),
        sa.Column("high_slant", sa.Boolean(), nullable=False),
        sa.Column("sealed_ink", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_signatures"),
    )
    op.create_index("ix_signatures_subject", "signatures", ["subject"])
    op.create_table(
        "stations",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("site", sa.String(), nullable=False),
        sa.Column("risk_floor", WORD, nullable=False),
        sa.Column("field", sa.String()),
        sa.Column("revoked", sa.Boolean(), nullable=False),
        sa.Column("last_seen_at", TIME),
        sa.PrimaryKeyConstraint("name", name="pk_stations"),
    )
    op.create_table(
        "subjects",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("wrapped_key", sa.LargeBinary(), nullable=False),
        sa.Column("template_id", sa.String()),
        sa.Column("engine_version", NUMBER),
        sa.Column("enrolled_at", TIME),
        sa.Column("reference_count", NUMBER, nullable=False),
        sa.Column("slant", sa.Double()),
        sa.Column("variability", sa.Double()),
        sa.Column("low_assurance", sa.Boolean(), nullable=False),
        sa.Column("sealed_weights", sa.LargeBinary()),
        sa.Column("failures", NUMBER, nullable=False),
        sa.Column("locked", sa.Boolean(), nullable=False),
        sa.Column("first_look", sa.String()),
        sa.PrimaryKeyConstraint("id", name="pk_subjects"),
    )
    op.create_table(
        "tallies",
        sa.Column("station", sa.String(), nullable=False),
        sa.Column("hour", TIME, nullable=False),
        sa.Column("result", sa.String(), nullable=False),
        sa.Column("captures", NUMBER, nullable=False),
        sa.Column("measured", NUMBER, nullable=False),
        sa.Column("slant_sum", sa.Double(), nullable=False),
        sa.Column("quality_sum", NUMBER, nullable=False),
        sa.PrimaryKeyConstraint("station", "hour", "result", name="pk_tallies"),
    )
    op.create_index("ix_tallies_hour", "tallies", ["hour"])
    op.create_table(
        "template_models",
        sa.Column("template_id", sa.String(), nullable=False),
        sa.Column("matcher", WORD, nullable=False),
        sa.Column("sealed_model", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("template_id", "matcher", name="pk_template_models"),
    )
    op.create_table(
        "tokens",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("secret_hash", sa.String(), nullable=False),
        sa.Column("scopes", sa.JSON(), nullable=False),
        sa.Column("station", sa.String()),
        sa.Column("created_at", TIME, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_tokens"),
        sa.UniqueConstraint("secret_hash", name="uq_tokens_secret_hash"),
    )
