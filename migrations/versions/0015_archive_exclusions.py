"""Record the ignore patterns of an archive's folder that reach the files inside it."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("artifacts", sa.Column("exclude", sa.ARRAY(sa.Text()), server_default="{}", nullable=False))
