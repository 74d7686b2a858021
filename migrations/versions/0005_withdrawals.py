"""Withdraw files that a folder now leaves out, and recognise a file by its inode."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("folders", sa.Column("private", sa.Boolean(), server_default=sa.true(), nullable=False))
    op.add_column("artifacts", sa.Column("named", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("artifacts", sa.Column("inode", sa.Text(collation="C")))
    op.add_column("tombstones", sa.Column("inode", sa.Text(collation="C")))
    op.add_column("tombstones", sa.Column("seen_at", sa.DateTime(timezone=True)))
    op.add_column("tombstones", sa.Column("wordings", sa.ARRAY(sa.BigInteger()), server_default="{}", nullable=False))
    op.add_column("tombstones", sa.Column("scope_ids", sa.ARRAY(sa.Integer()), server_default="{}", nullable=False))
    op.execute("""
        UPDATE artifacts SET inode = substring(coalesce(copied_at, signature) FROM '^[0-9]+:')
        WHERE starts_with(root, 'file://')
    """)
    # A file that a folder brought in has that folder's root, and no hidden step in its path.
    op.execute("""
        UPDATE artifacts SET named = true
        WHERE root ~ '^(file|s3)://' AND (path ~ '(^|/)[.]' OR NOT EXISTS (
            SELECT FROM folders WHERE folders.root = artifacts.root AND starts_with(artifacts.uri, folders.uri)
        ))
    """)
