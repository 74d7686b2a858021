"""Keep the records that an identity provider sends by SCIM."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import JSONB

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "provisioned",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("kind", sa.Text(collation="C"), nullable=False),
        sa.Column("name", sa.Text(collation="C")),
        sa.Column("external_id", sa.Text(collation="C")),
        sa.Column("email", sa.Text(collation="C")),
        sa.Column("attributes", JSONB(), nullable=False),
        sa.Column("user", sa.Text(collation="C")),
        sa.Column("group", sa.Text(collation="C")),
        sa.Column("has_disabled", sa.Boolean(), nullable=False),
        sa.Column("left_at", sa.DateTime(timezone=True)),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False),
        sa.Column("modified_at", sa.DateTime(timezone=True), server_default=sa.func.now(), nullable=False),
        sa.ForeignKeyConstraint(["user"], ["users.name"], name="provisioned_user_fk"),
        sa.ForeignKeyConstraint(["group"], ["groups.name"], name="provisioned_group_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="provisioned_pk"),
        sa.UniqueConstraint("kind", "name", name="provisioned_kind_name_unique"),
        sa.UniqueConstraint("user", name="provisioned_user_unique"),
        sa.UniqueConstraint("group", name="provisioned_group_unique"),
    )
    op.create_index("provisioned_external_id_index", "provisioned", ["external_id"])
    op.create_index("provisioned_email_index", "provisioned", ["email"])
