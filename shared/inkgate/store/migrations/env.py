"""Alembic runs this file. The caller owns the transaction, so a migration is all or nothing."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
