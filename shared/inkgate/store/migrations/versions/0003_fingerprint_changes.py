"""A count by which a verifier knows that what it matched ahead of the lock still holds."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    number = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
    op.add_column(
        "subjects", sa.Column("fingerprint_changes", number, nullable=False, server_default="0")
    )
