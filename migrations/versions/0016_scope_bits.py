"""Give row-level security the readable scopes as bits. A list of thousands took a millisecond for each table read."""

from alembic import op

revision = "0016"
down_revision = "0015"

SCOPED_TABLES = [
    *("folders", "parts", "passages", "postings", "vectors", "sketches", "abbreviations", "sessions", "episodes"),
    *("memories", "assertions", "ties", "memory_events", "profiles", "links"),
]


def upgrade() -> None:
    for table in SCOPED_TABLES:
        op.execute(f"ALTER POLICY readable ON {table} USING ({_is_among('scopes')})")
    op.execute(f"ALTER POLICY readable ON glossary USING ({_is_among('scopes')} OR {_is_among('scopes_above')})")


def _is_among(setting: str) -> str:
    """The last bit is clear, and stands for every id beyond it. Unset, the setting matches nothing.

    Subqueries are worked out once for a statement. Without `coalesce`, the planner would expect hardly any row to pass.
    """
    bits = f"decode(nullif(current_setting('brain.{setting}', true), ''), 'hex')"
    return f"coalesce(get_bit((SELECT {bits}), least(scope_id, (SELECT 8 * length({bits}) - 1))) = 1, false)"
