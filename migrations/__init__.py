"""Alembic migrations. `brain serve` applies them."""
