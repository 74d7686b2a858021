"""Remember the embedding model and the stemmer that the index was made with."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0005"
down_revision = "0004"

TEXT = sa.Text(collation="C")


def upgrade() -> None:
    op.create_table(
        "indexing",
        sa.Column("only", sa.Boolean(), server_default=sa.true(), nullable=False),
        sa.Column("embedder", TEXT, nullable=False),
        sa.Column("building", TEXT),
        sa.Column("stemmers", postgresql.ARRAY(sa.Text()), nullable=False),
        sa.PrimaryKeyConstraint("only", name="indexing_pk"),
    )
    # Readers select only from tables whose rows have a scope. This row is the same for all, so they get a view of it.
    op.execute("CREATE VIEW indexed_with AS SELECT embedder, building, stemmers FROM indexing")
    op.execute("GRANT SELECT ON indexed_with TO brain_reader")
