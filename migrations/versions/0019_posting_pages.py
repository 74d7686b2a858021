"""Keep a block's postings in pages of many terms. A row for each term took four times the room."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0019"
down_revision = "0018"

BITS = "decode(nullif(current_setting('brain.scopes', true), ''), 'hex')"
READABLE = f"coalesce(get_bit((SELECT {BITS}), least(scope_id, (SELECT 8 * length({BITS}) - 1))) = 1, false)"


def upgrade() -> None:
    op.rename_table("postings", "single_postings")
    op.drop_constraint("postings_pk", "single_postings")
    _create_pages()
    op.execute("""
        INSERT INTO postings (part_id, scope_id, block, page, terms, entries)
        SELECT part_id, scope_id, block, page, array_agg(term ORDER BY term), array_agg(entries ORDER BY term)
        FROM (
            SELECT *, sum(length(entries) + 8) OVER (PARTITION BY part_id, block ORDER BY term) / 640 AS page
            FROM single_postings
        ) AS paged
        GROUP BY part_id, scope_id, block, page
    """)
    op.drop_table("single_postings")
    op.execute(
        "CREATE INDEX postings_terms_index ON postings USING gin (terms, (ARRAY[scope_id])) WITH (fastupdate = off)"
    )
    op.execute("ANALYZE postings")
    _let_read()
    op.create_index("artifacts_name_index", "artifacts", ["name"])


def _create_pages() -> None:
    op.create_table(
        "postings",
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("part_id", "scope_id", "block", "page")),
        sa.Column("terms", ARRAY(sa.Integer), nullable=False),
        sa.Column("entries", ARRAY(sa.LargeBinary), nullable=False),
        sa.PrimaryKeyConstraint("part_id", "block", "page", name="postings_pk"),
        sa.ForeignKeyConstraint(
            ["part_id", "scope_id"],
            ["parts.id", "parts.scope_id"],
            name="postings_part_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
    )


def _let_read() -> None:
    """Under row-level security PostgreSQL uses no index of arrays. So searches read a view that hides the same rows."""
    op.execute("ALTER TABLE postings ENABLE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY readable ON postings FOR SELECT USING ({READABLE})")
    is_owner = "current_user <> 'brain_reader'"
    op.execute(f"CREATE VIEW searched_postings AS SELECT * FROM postings WHERE (SELECT {is_owner}) OR {READABLE}")
    op.execute("GRANT SELECT ON postings, searched_postings TO brain_reader")
