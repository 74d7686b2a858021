"""Search a large brain quickly: sketch its vectors, and index its sources by status."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

READABLE = "scope_id IN (SELECT unnest(nullif(current_setting('brain.scopes', true), '')::integer[]))"


def upgrade() -> None:
    op.create_index("artifacts_status_index", "artifacts", ["status"])
    _create_sketches()
    _create_drawing()
    op.execute("""
        SELECT draw_sketches(id, ARRAY(SELECT generate_series(0, (size - 1) / 256))) FROM parts WHERE size > 0
    """)


def _create_sketches() -> None:
    op.create_table(
        "sketches",
        sa.Column("model", sa.Text(collation="C"), nullable=False),
        sa.Column("block", sa.Integer(), nullable=False),
        sa.Column("centre", sa.LargeBinary(), nullable=False),
        sa.Column("entries", sa.LargeBinary(), nullable=False),
        sa.Column("part_id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["part_id", "scope_id"],
            ["parts.id", "parts.scope_id"],
            name="sketches_part_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("part_id", "block", "model", name="sketches_pk"),
    )
    op.execute("ALTER TABLE sketches SET (toast_tuple_target = 8160)")  # a scan reads every byte, so keep them in line
    op.create_index("sketches_scope_id_index", "sketches", ["scope_id"])
    op.execute("ALTER TABLE sketches ENABLE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY readable ON sketches FOR SELECT USING ({READABLE})")
    op.execute("GRANT SELECT ON sketches TO brain_reader")


def _create_drawing() -> None:
    """`brain.retrieval.sketches` explains the format. Drawing in the database spares sending the vectors back."""
    op.execute("""
        CREATE FUNCTION draw_sketches(part integer, blocks integer[]) RETURNS void LANGUAGE sql AS $$
            DELETE FROM sketches WHERE part_id = part AND block = ANY (blocks);

            INSERT INTO sketches (part_id, scope_id, block, model, centre, entries)
            SELECT part, drawn.scope_id, block, drawn.model, drawn.centre, drawn.entries
            FROM unnest(blocks) AS block, LATERAL (
                WITH members AS MATERIALIZED (
                    SELECT ordinal - block * 256 AS slot, vectors.scope_id, model, embedding
                    FROM passages, LATERAL (SELECT * FROM vectors WHERE passage_id = passages.id OFFSET 0) AS vectors
                    WHERE passages.part_id = part AND ordinal BETWEEN block * 256 AND block * 256 + 255
                ), centres AS MATERIALIZED (
                    SELECT model, avg(embedding) AS centre FROM members GROUP BY model
                )
                SELECT scope_id, model, substring(halfvec_send(centre) FROM 5) AS centre, string_agg(
                    int2send(slot::smallint)
                    || float4send(l2_distance(embedding, centre)::real)
                    || substring(varbit_send(binary_quantize(embedding - centre)) FROM 5),
                    '' ORDER BY slot
                ) AS entries
                FROM members JOIN centres USING (model) GROUP BY scope_id, model, centres.centre
            ) AS drawn;
        $$
    """)
