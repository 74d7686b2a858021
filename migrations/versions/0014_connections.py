"""Keep connections to services, the accounts and audiences that those report, and where each of their items is."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0014"
down_revision = "0013"

TEXT, TEXTS, CHOICE, TIME = sa.Text(collation="C"), ARRAY(sa.Text()), sa.String(32), sa.DateTime(timezone=True)


def upgrade() -> None:
    _create_connections()
    _create_mirror()
    _give_scopes_audiences()
    _locate_items()


def _belongs_to_connection(table: str) -> tuple[sa.Column[object], sa.ForeignKeyConstraint]:
    name = f"{table}_connection_id_fk"
    key = sa.ForeignKeyConstraint(["connection_id"], ["connections.id"], name=name, ondelete="CASCADE")
    return sa.Column[object]("connection_id", sa.Uuid(), nullable=False), key


def _create_connections() -> None:
    op.create_table(
        "connections",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("url", TEXT, nullable=False),
        sa.Column("login", TEXT),
        sa.Column("only", TEXTS, nullable=False),
        sa.Column("credential", sa.LargeBinary()),
        sa.Column("space", TEXT, nullable=False),
        sa.Column("classification", CHOICE, nullable=False),
        sa.Column("mirrored", sa.Boolean(), nullable=False),
        sa.Column("created_by", TEXT, nullable=False),
        sa.Column("created_at", TIME, server_default=sa.func.now(), nullable=False),
        sa.Column("cursor", TEXT),
        sa.Column("thorough_at", TIME),
        sa.ForeignKeyConstraint(["space"], ["spaces.path"], name="connections_space_fk"),
        sa.PrimaryKeyConstraint("id", name="connections_pk"),
    )
    op.create_table(
        "sync_states",
        *_belongs_to_connection("sync_states"),
        sa.Column("kind", CHOICE, nullable=False),
        sa.Column("tried_at", TIME),
        sa.Column("succeeded_at", TIME),
        sa.Column("trouble", TEXT),
        sa.Column("remedy", TEXT),
        sa.Column("problems", TEXTS, nullable=False),
        sa.PrimaryKeyConstraint("connection_id", "kind", name="sync_states_pk"),
    )


def _create_mirror() -> None:
    op.create_table(
        "accounts",
        *_belongs_to_connection("accounts"),
        sa.Column("id", TEXT, nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("email", TEXT),
        sa.Column("groups", TEXTS, nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("user", TEXT),
        sa.ForeignKeyConstraint(["user"], ["users.name"], name="accounts_user_fk", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("connection_id", "id", name="accounts_pk"),
    )
    op.create_table(
        "audiences",
        sa.Column("id", sa.Integer(), nullable=False),
        *_belongs_to_connection("audiences"),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("unions", JSONB(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="audiences_pk"),
        sa.UniqueConstraint("connection_id", "digest", name="audiences_connection_id_digest_unique"),
    )
    for table in ("accounts", "audiences"):
        op.execute(f"""
            CREATE TRIGGER advance_policy_version AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table}
            EXECUTE FUNCTION advance_policy_version()
        """)


def _give_scopes_audiences() -> None:
    op.add_column("scopes", sa.Column("audience_id", sa.Integer()))
    op.create_foreign_key("scopes_audience_id_fk", "scopes", "audiences", ["audience_id"], ["id"])
    op.create_index("scopes_audience_id_index", "scopes", ["audience_id"])
    op.drop_constraint("scopes_space_classification_holder_unique", "scopes")
    op.create_unique_constraint(
        "scopes_space_classification_holder_audience_id_unique",
        "scopes",
        ["space", "classification", "holder", "audience_id"],
        postgresql_nulls_not_distinct=True,
    )


def _locate_items() -> None:
    op.add_column("artifacts", sa.Column("connection_id", sa.Uuid()))
    for name in ("item_id", "address", "stamp", "link"):
        op.add_column("artifacts", sa.Column(name, TEXT))
    op.add_column("artifacts", sa.Column("anchors", TEXTS, server_default="{}", nullable=False))
    op.add_column("artifacts", sa.Column("listed", JSONB()))
    op.create_foreign_key("artifacts_connection_id_fk", "artifacts", "connections", ["connection_id"], ["id"])
    op.create_index("artifacts_connection_id_index", "artifacts", ["connection_id"])
