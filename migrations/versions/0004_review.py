"""Proposals, reviews and conflicts."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0004"
down_revision = "0003"

TEXT = sa.Text(collation="C")
TIME = sa.DateTime(timezone=True)
CHOICE = sa.String(32)
NOW = sa.text("now()")
READABLE = "scope_id IN (SELECT unnest(nullif(current_setting('brain.scopes', true), '')::integer[]))"


def upgrade() -> None:
    op.add_column("scopes", sa.Column("holder", TEXT))
    op.drop_constraint("scopes_space_classification_unique", "scopes")
    op.create_unique_constraint(
        "scopes_space_classification_holder_unique",
        "scopes",
        ["space", "classification", "holder"],
        postgresql_nulls_not_distinct=True,
    )
    op.add_column("memories", sa.Column("until", TIME))
    _extend_assertions()
    _create_ties_and_events()
    _create_receipts_and_profiles()
    for table in ("ties", "memory_events", "profiles"):
        op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY")
        op.execute(f"CREATE POLICY readable ON {table} FOR SELECT USING ({READABLE})")
        op.execute(f"GRANT SELECT ON {table} TO brain_reader")
    # An array can have no foreign key, and a wording must not outlive any source that it came from.
    op.execute("""
        CREATE FUNCTION drop_citing_assertions() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            DELETE FROM assertions WHERE cited_parts @> ARRAY[OLD.id];
            RETURN NULL;
        END $$
    """)
    op.execute("""
        CREATE TRIGGER drop_citing_assertions AFTER DELETE ON parts
        FOR EACH ROW EXECUTE FUNCTION drop_citing_assertions()
    """)


def _extend_assertions() -> None:
    op.execute("DELETE FROM memories")
    op.drop_column("assertions", "context_id")
    op.drop_constraint("assertions_part_id_scope_id_fk", "assertions")
    columns: list[sa.Column] = [  # type: ignore[type-arg]
        sa.Column("follows_id", sa.Integer()),
        sa.Column("cites", ARRAY(sa.Uuid), nullable=False),
        sa.Column("cited_parts", ARRAY(sa.Integer), nullable=False),
        sa.Column("embedding", HALFVEC(), nullable=False),
        sa.Column("remark", TEXT),
        sa.Column("tags", ARRAY(sa.Text), nullable=False),
        sa.Column("author", TEXT),
        sa.Column("agent", TEXT),
        sa.Column("session", TEXT),
        sa.Column("holder", TEXT),
        sa.Column("learned_at", TIME, server_default=NOW, nullable=False),
        sa.Column("standing", CHOICE, nullable=False),
        sa.Column("reviewed_at", TIME),
        sa.Column("reviewed_in", sa.Integer()),
    ]
    for column in columns:
        op.add_column("assertions", column)
    op.create_foreign_key("assertions_part_id_fk", "assertions", "parts", ["part_id"], ["id"], ondelete="CASCADE")
    op.create_foreign_key(
        "assertions_follows_id_scope_id_fk",
        "assertions",
        "parts",
        ["follows_id", "scope_id"],
        ["id", "scope_id"],
        onupdate="CASCADE",
        ondelete="CASCADE",
    )
    op.create_unique_constraint("assertions_id_scope_id_unique", "assertions", ["id", "scope_id"])
    op.create_index("assertions_follows_id_index", "assertions", ["follows_id"])
    op.create_index("assertions_cited_parts_index", "assertions", ["cited_parts"], postgresql_using="gin")


def _follows_assertion(table: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(
        ["assertion_id", "scope_id"],
        ["assertions.id", "assertions.scope_id"],
        name=f"{table}_assertion_id_scope_id_fk",
        onupdate="CASCADE",
        ondelete="CASCADE",
    )


def _create_ties_and_events() -> None:
    op.create_table(
        "ties",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("assertion_id", sa.Uuid(), nullable=False),
        sa.Column("other_id", sa.Uuid(), nullable=False),
        sa.Column("kind", CHOICE, nullable=False),
        sa.Column("since", TIME),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        _follows_assertion("ties"),
        sa.ForeignKeyConstraint(["other_id"], ["assertions.id"], name="ties_other_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="ties_pk"),
        sa.UniqueConstraint("assertion_id", "other_id", "kind", name="ties_assertion_id_other_id_kind_unique"),
    )
    op.create_index("ties_other_id_index", "ties", ["other_id"])
    op.create_table(
        "memory_events",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("act", sa.Uuid(), nullable=False),
        sa.Column("assertion_id", sa.Uuid(), nullable=False),
        sa.Column("cause_id", sa.Uuid()),
        sa.Column("kind", CHOICE, nullable=False),
        sa.Column("lifecycle", CHOICE, nullable=False),
        sa.Column("user", TEXT),
        sa.Column("agent", TEXT),
        sa.Column("reason", TEXT),
        sa.Column("valid_at", TIME, nullable=False),
        sa.Column("learned_at", TIME, server_default=sa.text("clock_timestamp()"), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        _follows_assertion("memory_events"),
        sa.ForeignKeyConstraint(["cause_id"], ["assertions.id"], name="memory_events_cause_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="memory_events_pk"),
    )
    op.create_index("memory_events_assertion_id_index", "memory_events", ["assertion_id"])
    op.create_index("memory_events_cause_id_index", "memory_events", ["cause_id"])
    op.create_index("memory_events_scope_id_learned_at_index", "memory_events", ["scope_id", "learned_at"])


def _create_receipts_and_profiles() -> None:
    op.create_table(
        "receipts",
        sa.Column("user", TEXT, nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("request", sa.LargeBinary(), nullable=False),
        sa.Column("result", JSONB, nullable=False),
        sa.Column("created_at", TIME, server_default=NOW, nullable=False),
        sa.PrimaryKeyConstraint("user", "key", name="receipts_pk"),
    )
    op.create_table(
        "profiles",
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("measured", CHOICE, nullable=False),
        sa.Column("pinned", CHOICE),
        sa.Column("figures", JSONB, nullable=False),
        sa.Column("created_at", TIME, server_default=NOW, nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["scopes.id"], name="profiles_scope_id_fk"),
        sa.PrimaryKeyConstraint("scope_id", "version", name="profiles_pk"),
    )
    op.create_table(
        "pins",
        sa.Column("space", TEXT, nullable=False),
        sa.Column("label", CHOICE, nullable=False),
        sa.ForeignKeyConstraint(["space"], ["spaces.path"], name="pins_space_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("space", name="pins_pk"),
    )
