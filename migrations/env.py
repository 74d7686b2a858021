"""Runs in the transaction that `brain.store.upgrade` has opened, so an upgrade happens whole or not at all."""

from alembic import context

from brain.store.tables import Base

context.configure(connection=context.config.attributes["connection"], target_metadata=Base.metadata)
context.run_migrations()
