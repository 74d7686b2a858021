"""Note which parts hold a table, so that listing the tables need not open every file."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("parts", sa.Column("has_tables", sa.Boolean(), server_default=sa.false(), nullable=False))
    # Until it is read again, anything but a conversation may hold one.
    op.execute("""
        UPDATE parts SET has_tables = true FROM artifacts
        WHERE artifacts.id = parts.artifact_id AND artifacts.kind <> 'conversation' AND parts.size > 0
    """)
