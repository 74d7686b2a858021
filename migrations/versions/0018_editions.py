"""Give each part an edition, by which a process knows what it keeps of the index to be current.

Also index the few records that supersede others, which every search looks for.
"""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    drawn = sa.text("(random() * 2 ^ 52)::bigint")
    op.add_column("parts", sa.Column("edition", sa.BigInteger(), server_default=drawn, nullable=False))
    replaces = sa.text("supersedes <> '{}' OR supersedes_in_part <> '{}'")
    op.create_index("artifacts_replacing_index", "artifacts", ["uri"], postgresql_where=replaces)
