"""Index the words of statements, and the proposals, so that saving a memory need not read all of its space's."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_index("assertions_proposed_index", "assertions", ["scope_id"], postgresql_where="author IS NOT NULL")
    op.create_index(
        "assertions_words_index",
        "assertions",
        [sa.text("to_tsvector('english'::regconfig, statement)")],
        postgresql_using="gin",
        postgresql_with={"fastupdate": "off"},
    )
