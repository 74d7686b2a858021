"""Record when an item of a connection was last seen to have changed."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("artifacts", sa.Column("edit_seen_at", sa.DateTime(timezone=True)))
