"""Keep each space's glossary, and the abbreviations that documents define."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY

revision = "0007"
down_revision = "0006"

AMONG = "scope_id IN (SELECT unnest(nullif(current_setting('brain.{}', true), '')::integer[]))"


def upgrade() -> None:
    _create_glossary()
    _let_read("glossary", f"{AMONG.format('scopes')} OR {AMONG.format('scopes_above')}")
    _create_abbreviations()
    _let_read("abbreviations", AMONG.format("scopes"))


def _create_glossary() -> None:
    op.create_table(
        "glossary",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(collation="C"), nullable=False),
        sa.Column("phrases", ARRAY(sa.Text()), nullable=False),
        sa.Column("keys", ARRAY(sa.Text()), nullable=False),
        sa.Column("related", ARRAY(sa.Text()), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["scopes.id"], name="glossary_scope_id_fk"),
        sa.PrimaryKeyConstraint("id", name="glossary_pk"),
        sa.UniqueConstraint("scope_id", "name", name="glossary_scope_id_name_unique"),
    )
    op.create_index("glossary_scope_id_index", "glossary", ["scope_id"])
    op.create_index("glossary_keys_index", "glossary", ["keys"], postgresql_using="gin")


def _create_abbreviations() -> None:
    op.create_table(
        "abbreviations",
        sa.Column("short", sa.Integer(), nullable=False),
        sa.Column("long", ARRAY(sa.Integer()), nullable=False),
        sa.Column("part_id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["part_id", "scope_id"],
            ["parts.id", "parts.scope_id"],
            name="abbreviations_part_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("short", "part_id", name="abbreviations_pk"),
    )
    op.create_index("abbreviations_part_id_index", "abbreviations", ["part_id"])
    op.create_index("abbreviations_long_index", "abbreviations", ["long"], postgresql_using="gin")


def _let_read(table: str, condition: str) -> None:
    op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY readable ON {table} FOR SELECT USING ({condition})")
    op.execute(f"GRANT SELECT ON {table} TO brain_reader")
