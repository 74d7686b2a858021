"""Snapshots, watched folders and forgotten sources."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0003"
down_revision = "0002"

TEXT = sa.Text(collation="C")


def upgrade() -> None:
    op.add_column("artifacts", sa.Column("snapshot", sa.LargeBinary()))
    op.add_column("artifacts", sa.Column("copied_at", TEXT))
    op.add_column("artifacts", sa.Column("bookmark", postgresql.JSONB()))
    op.add_column("artifacts", sa.Column("appended_from", sa.Integer()))
    op.add_column("folders", sa.Column("snapshot", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("folders", sa.Column("watched", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("folders", sa.Column("identity", TEXT))
    op.add_column("folders", sa.Column("trouble", TEXT))
    op.create_index("revisions_size_index", "revisions", ["size"])
    op.create_table(
        "snapshots",
        _artifact_key(),
        sa.Column("chunks", postgresql.ARRAY(sa.LargeBinary()), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("modified", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "chunks",
        _artifact_key(),
        sa.Column("digest", sa.LargeBinary(), primary_key=True),
        sa.Column("data", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "tombstones",
        sa.Column("uri", TEXT, primary_key=True),
        sa.Column("digest", sa.LargeBinary()),
        sa.Column("size", sa.BigInteger()),
    )
    # A snapshot's bytes hold secrets and every sheet, so readers get only those of text born in the brain.
    managed = "EXISTS (SELECT FROM artifacts WHERE artifacts.id = chunks.artifact_id AND root = 'brain://')"
    op.execute("ALTER TABLE chunks ENABLE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY readable ON chunks FOR SELECT USING ({managed})")
    op.execute("GRANT SELECT ON chunks TO brain_reader")


def _artifact_key() -> sa.Column:  # type: ignore[type-arg]
    return sa.Column("artifact_id", sa.Uuid(), sa.ForeignKey("artifacts.id", ondelete="CASCADE"), primary_key=True)
