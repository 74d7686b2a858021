"""Record which reader indexed each source, and which masking the stored text has been through."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("artifacts", sa.Column("reader", sa.Text(collation="C"), server_default="", nullable=False))
    op.create_table(
        "maskings",
        sa.Column("version", sa.Integer(), autoincrement=False, nullable=False),
        sa.PrimaryKeyConstraint("version", name="maskings_pk"),
    )
    op.create_index(
        "packs_contents_index",
        "packs",
        ["contents"],
        postgresql_using="gin",
        postgresql_ops={"contents": "jsonb_path_ops"},
    )
