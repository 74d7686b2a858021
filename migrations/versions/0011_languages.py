"""Record the language of each part, and whether it waits for a model to give it vectors."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("parts", sa.Column("language", sa.Text(collation="C"), server_default="en", nullable=False))
    op.add_column("parts", sa.Column("languages", JSONB(), server_default="{}", nullable=False))
    op.add_column("parts", sa.Column("awaits_vectors", sa.Boolean(), server_default=sa.false(), nullable=False))
