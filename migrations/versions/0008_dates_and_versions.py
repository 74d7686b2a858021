"""Record where each source's date came from, who wrote it, and what it says of its own status."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("artifacts", sa.Column("dated_by", sa.String(32)))
    op.add_column("artifacts", sa.Column("author", sa.Text(collation="C")))
    op.add_column("artifacts", sa.Column("record_status", sa.String(32)))
    for name in ("supersedes", "supersedes_in_part", "superseded_by"):
        op.add_column("artifacts", sa.Column(name, sa.ARRAY(sa.Text()), server_default="{}", nullable=False))
    op.add_column("artifacts", sa.Column("family", sa.BigInteger()))
    op.create_index("artifacts_family_index", "artifacts", ["family"])
