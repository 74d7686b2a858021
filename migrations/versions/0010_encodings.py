"""Record the encoding that a registration names for its text files."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for table in ("artifacts", "folders"):
        op.add_column(table, sa.Column("encoding", sa.Text(collation="C"), nullable=True))
