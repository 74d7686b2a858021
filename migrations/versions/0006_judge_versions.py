"""Note which judge of sameness made each tie, so that the worker can repair the merges of an earlier one."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("ties", sa.Column("judge_version", sa.Integer(), server_default="1", nullable=False))
    op.create_index("ties_kind_judge_version_index", "ties", ["kind", "judge_version"])
