"""Create the tables."""

import sqlalchemy as sa
from alembic import op
from pgvector.sqlalchemy import HALFVEC
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

revision = "0001"
down_revision = None

TEXT = sa.Text(collation="C")
TIME = sa.DateTime(timezone=True)
CHOICE = sa.String(32)


def upgrade() -> None:
    op.execute("CREATE EXTENSION IF NOT EXISTS vector")
    op.create_table(
        "artifacts",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("title", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("status", CHOICE, nullable=False),
        sa.Column("availability", CHOICE, nullable=False),
        sa.Column("reason", TEXT),
        sa.Column("notes", ARRAY(sa.Text), nullable=False),
        sa.Column("signature", TEXT),
        sa.Column("revision", sa.LargeBinary()),
        sa.Column("time", TIME),
        sa.Column("snapshot", sa.LargeBinary()),
        sa.Column("copied_at", TEXT),
        sa.Column("bookmark", JSONB),
        sa.Column("appended_from", sa.Integer()),
        sa.Column("root", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("uri", TEXT, sa.Computed("root || path", persisted=True), nullable=False),
        sa.Column("bound", sa.Boolean(), nullable=False),
        sa.Column("read_as", TEXT),
        sa.Column("include_hidden", sa.Boolean(), nullable=False),
        sa.Column("registered_by", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="artifacts_pk"),
        sa.UniqueConstraint("uri", name="artifacts_uri_unique"),
    )
    op.create_table(
        "groups", sa.Column("name", TEXT, nullable=False), sa.PrimaryKeyConstraint("name", name="groups_pk")
    )
    op.create_table(
        "indexing",
        sa.Column("only", sa.Boolean(), server_default=sa.true(), nullable=False),
        sa.Column("embedder", TEXT, nullable=False),
        sa.Column("building", TEXT),
        sa.Column("stemmers", ARRAY(sa.Text), nullable=False),
        sa.PrimaryKeyConstraint("only", name="indexing_pk"),
    )
    op.create_table(
        "ledger",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("position", sa.BigInteger()),
        sa.Column("link", sa.LargeBinary()),
        sa.Column("time", TIME, nullable=False),
        sa.Column("user", TEXT, nullable=False),
        sa.Column("token_id", sa.Uuid()),
        sa.Column("agent", TEXT),
        sa.Column("event", TEXT, nullable=False),
        sa.Column("policy_version", sa.BigInteger(), nullable=False),
        sa.Column("artifacts", ARRAY(sa.Uuid), nullable=False),
        sa.Column("detail", JSONB, nullable=False),
        sa.PrimaryKeyConstraint("id", name="ledger_pk"),
        sa.UniqueConstraint("position", name="ledger_position_unique"),
    )
    op.create_index("ledger_artifacts_index", "ledger", ["artifacts"], postgresql_using="gin")
    op.create_table(
        "memberships",
        sa.Column("member", TEXT, nullable=False),
        sa.Column("group", TEXT, nullable=False),
        sa.Column("provided", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("member", "group", "provided", name="memberships_pk"),
    )
    op.create_table(
        "packs",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("user", TEXT, nullable=False),
        sa.Column("token_id", sa.Uuid()),
        sa.Column("agent", TEXT),
        sa.Column("request", JSONB, nullable=False),
        sa.Column("contents", JSONB, nullable=False),
        sa.Column("created_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.PrimaryKeyConstraint("id", name="packs_pk"),
    )
    op.create_table(
        "policy_version",
        sa.Column("number", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("stamp", sa.Uuid(), nullable=False),
        sa.PrimaryKeyConstraint("number", name="policy_version_pk"),
    )
    op.create_table(
        "receipts",
        sa.Column("user", TEXT, nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("request", sa.LargeBinary(), nullable=False),
        sa.Column("result", JSONB, nullable=False),
        sa.Column("created_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.PrimaryKeyConstraint("user", "key", name="receipts_pk"),
    )
    op.create_table(
        "spaces",
        sa.Column("path", TEXT, nullable=False),
        sa.Column("sealed", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("path", name="spaces_pk"),
    )
    op.create_table(
        "tombstones",
        sa.Column("uri", TEXT, nullable=False),
        sa.Column("digest", sa.LargeBinary()),
        sa.Column("size", sa.BigInteger()),
        sa.PrimaryKeyConstraint("uri", name="tombstones_pk"),
    )
    op.create_table(
        "users",
        sa.Column("name", TEXT, nullable=False),
        sa.Column("clearance", CHOICE, nullable=False),
        sa.Column("disabled", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="users_pk"),
    )
    op.create_table(
        "chunks",
        sa.Column("artifact_id", sa.Uuid(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["artifact_id"], ["artifacts.id"], name="chunks_artifact_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("artifact_id", "digest", name="chunks_pk"),
    )
    op.create_table(
        "identities",
        sa.Column("issuer", TEXT, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("user", TEXT, nullable=False),
        sa.Column("claimed_at", TIME, nullable=False),
        sa.ForeignKeyConstraint(["user"], ["users.name"], name="identities_user_fk"),
        sa.PrimaryKeyConstraint("issuer", "subject", name="identities_pk"),
        sa.UniqueConstraint("user", name="identities_user_unique"),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("stage", CHOICE, nullable=False),
        sa.Column("state", CHOICE, nullable=False),
        sa.Column("again", sa.Boolean(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("lease", sa.Uuid()),
        sa.Column("updated_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.Column("error", TEXT),
        sa.ForeignKeyConstraint(["id"], ["artifacts.id"], name="jobs_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="jobs_pk"),
    )
    op.create_index("jobs_state_index", "jobs", ["state"])
    op.create_table(
        "pins",
        sa.Column("space", TEXT, nullable=False),
        sa.Column("label", CHOICE, nullable=False),
        sa.ForeignKeyConstraint(["space"], ["spaces.path"], name="pins_space_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("space", name="pins_pk"),
    )
    op.create_table(
        "revisions",
        sa.Column("artifact_id", sa.Uuid(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("seen_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.ForeignKeyConstraint(["artifact_id"], ["artifacts.id"], name="revisions_artifact_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("artifact_id", "digest", name="revisions_pk"),
    )
    op.create_index("revisions_size_index", "revisions", ["size"])
    op.create_table(
        "roots",
        sa.Column("uri", TEXT, nullable=False),
        sa.Column("space", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["space"], ["spaces.path"], name="roots_space_fk"),
        sa.PrimaryKeyConstraint("uri", name="roots_pk"),
    )
    op.create_table(
        "rules",
        sa.Column("effect", CHOICE, nullable=False),
        sa.Column("subject", TEXT, nullable=False),
        sa.Column("action", CHOICE, nullable=False),
        sa.Column("space", TEXT, nullable=False),
        sa.ForeignKeyConstraint(["space"], ["spaces.path"], name="rules_space_fk"),
        sa.PrimaryKeyConstraint("effect", "subject", "action", "space", name="rules_pk"),
    )
    op.create_table(
        "scopes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("space", TEXT, nullable=False),
        sa.Column("classification", CHOICE, nullable=False),
        sa.Column("holder", TEXT),
        sa.ForeignKeyConstraint(["space"], ["spaces.path"], name="scopes_space_fk"),
        sa.PrimaryKeyConstraint("id", name="scopes_pk"),
        sa.UniqueConstraint(
            "space",
            "classification",
            "holder",
            name="scopes_space_classification_holder_unique",
            postgresql_nulls_not_distinct=True,
        ),
    )
    op.create_table(
        "snapshots",
        sa.Column("artifact_id", sa.Uuid(), nullable=False),
        sa.Column("chunks", ARRAY(sa.LargeBinary), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("modified", TIME, nullable=False),
        sa.ForeignKeyConstraint(["artifact_id"], ["artifacts.id"], name="snapshots_artifact_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("artifact_id", name="snapshots_pk"),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("user", TEXT, nullable=False),
        sa.Column("issued_by", TEXT, nullable=False),
        sa.Column("label", TEXT, nullable=False),
        sa.Column("agent", sa.Boolean(), nullable=False),
        sa.Column("actions", ARRAY(sa.Text), nullable=False),
        sa.Column("spaces", ARRAY(sa.Text), nullable=False),
        sa.Column("ceiling", CHOICE, nullable=False),
        sa.Column("created_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.Column("expires_at", TIME),
        sa.Column("revoked_at", TIME),
        sa.ForeignKeyConstraint(["user"], ["users.name"], name="tokens_user_fk"),
        sa.PrimaryKeyConstraint("id", name="tokens_pk"),
        sa.UniqueConstraint("digest", name="tokens_digest_unique"),
    )
    op.create_table(
        "folders",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("exclude", ARRAY(sa.Text), nullable=False),
        sa.Column("snapshot", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("watched", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("identity", TEXT),
        sa.Column("trouble", TEXT),
        sa.Column("root", TEXT, nullable=False),
        sa.Column("path", TEXT, nullable=False),
        sa.Column("uri", TEXT, sa.Computed("root || path", persisted=True), nullable=False),
        sa.Column("bound", sa.Boolean(), nullable=False),
        sa.Column("read_as", TEXT),
        sa.Column("include_hidden", sa.Boolean(), nullable=False),
        sa.Column("registered_by", TEXT, nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["scopes.id"], name="folders_scope_id_fk"),
        sa.PrimaryKeyConstraint("id", name="folders_pk"),
        sa.UniqueConstraint("uri", name="folders_uri_unique"),
    )
    op.create_index("folders_scope_id_index", "folders", ["scope_id"])
    op.create_table(
        "memories",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("lifecycle", CHOICE, nullable=False),
        sa.Column("until", TIME),
        sa.Column("created_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["scopes.id"], name="memories_scope_id_fk"),
        sa.PrimaryKeyConstraint("id", name="memories_pk"),
    )
    op.create_index("memories_scope_id_index", "memories", ["scope_id"])
    op.create_table(
        "parts",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("artifact_id", sa.Uuid(), nullable=False),
        sa.Column("name", TEXT, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("length", sa.BigInteger(), nullable=False),
        sa.Column("notes", ARRAY(sa.Text), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["artifact_id"], ["artifacts.id"], name="parts_artifact_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scope_id"], ["scopes.id"], name="parts_scope_id_fk"),
        sa.PrimaryKeyConstraint("id", name="parts_pk"),
        sa.UniqueConstraint("artifact_id", "name", name="parts_artifact_id_name_unique"),
        sa.UniqueConstraint("id", "scope_id", name="parts_id_scope_id_unique"),
    )
    op.create_index("parts_scope_id_index", "parts", ["scope_id"])
    op.create_table(
        "profiles",
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("measured", CHOICE, nullable=False),
        sa.Column("pinned", CHOICE),
        sa.Column("figures", JSONB, nullable=False),
        sa.Column("created_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.ForeignKeyConstraint(["scope_id"], ["scopes.id"], name="profiles_scope_id_fk"),
        sa.PrimaryKeyConstraint("scope_id", "version", name="profiles_pk"),
    )
    op.create_table(
        "passages",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("ordinal", sa.Integer(), nullable=False),
        sa.Column("locator", JSONB, nullable=False),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.Column("offset", sa.BigInteger()),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("wording", sa.BigInteger(), nullable=False),
        sa.Column("length", sa.Integer(), nullable=False),
        sa.Column("role", CHOICE),
        sa.Column("speaker", TEXT),
        sa.Column("time", TIME),
        sa.Column("answers", sa.Integer()),
        sa.Column("part_id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["part_id", "scope_id"],
            ["parts.id", "parts.scope_id"],
            name="passages_part_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="passages_pk"),
    )
    op.create_index("passages_part_id_ordinal_index", "passages", ["part_id", "ordinal"])
    op.create_table(
        "postings",
        sa.Column("term", sa.Integer(), nullable=False),
        sa.Column("block", sa.Integer(), nullable=False),
        sa.Column("entries", sa.LargeBinary(), nullable=False),
        sa.Column("part_id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["part_id", "scope_id"],
            ["parts.id", "parts.scope_id"],
            name="postings_part_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("term", "scope_id", "part_id", "block", name="postings_pk"),
    )
    op.create_index("postings_part_id_index", "postings", ["part_id"])
    op.create_table(
        "sessions",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("tool", TEXT, nullable=False),
        sa.Column("own_id", TEXT),
        sa.Column("parent_id", TEXT),
        sa.Column("is_subagent", sa.Boolean(), nullable=False),
        sa.Column("project", TEXT),
        sa.Column("branch", TEXT),
        sa.Column("participants", ARRAY(sa.Text), nullable=False),
        sa.Column("started_at", TIME),
        sa.Column("ended_at", TIME),
        sa.Column("part_id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["part_id", "scope_id"],
            ["parts.id", "parts.scope_id"],
            name="sessions_part_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name="sessions_pk"),
        sa.UniqueConstraint("part_id", name="sessions_part_id_unique"),
    )
    op.create_table(
        "assertions",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("memory_id", sa.Uuid(), nullable=False),
        sa.Column("part_id", sa.Integer(), nullable=False),
        sa.Column("follows_id", sa.Integer()),
        sa.Column("passage_id", sa.Uuid()),
        sa.Column("cites", ARRAY(sa.Uuid), nullable=False),
        sa.Column("cited_parts", ARRAY(sa.Integer), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("type", TEXT, nullable=False),
        sa.Column("statement", TEXT, nullable=False),
        sa.Column("embedding", HALFVEC(), nullable=False),
        sa.Column("because", TEXT),
        sa.Column("remark", TEXT),
        sa.Column("domain", TEXT, nullable=False),
        sa.Column("tags", ARRAY(sa.Text), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("authority", CHOICE, nullable=False),
        sa.Column("speaker", TEXT),
        sa.Column("author", TEXT),
        sa.Column("agent", TEXT),
        sa.Column("session", TEXT),
        sa.Column("holder", TEXT),
        sa.Column("time", TIME, nullable=False),
        sa.Column("learned_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.Column("closed_by", sa.Uuid()),
        sa.Column("standing", CHOICE, nullable=False),
        sa.Column("reviewed_at", TIME),
        sa.Column("reviewed_in", sa.Integer()),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["follows_id", "scope_id"],
            ["parts.id", "parts.scope_id"],
            name="assertions_follows_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["memory_id"], ["memories.id"], name="assertions_memory_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["part_id"], ["parts.id"], name="assertions_part_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["passage_id"], ["passages.id"], name="assertions_passage_id_fk", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name="assertions_pk"),
        sa.UniqueConstraint("id", "scope_id", name="assertions_id_scope_id_unique"),
    )
    op.create_index("assertions_cited_parts_index", "assertions", ["cited_parts"], postgresql_using="gin")
    op.create_index("assertions_follows_id_index", "assertions", ["follows_id"])
    op.create_index("assertions_memory_id_index", "assertions", ["memory_id"])
    op.create_index("assertions_part_id_index", "assertions", ["part_id"])
    op.create_index("assertions_passage_id_index", "assertions", ["passage_id"])
    op.create_index("assertions_scope_id_key_index", "assertions", ["scope_id", "key"])
    op.create_table(
        "episodes",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("session_id", sa.Uuid(), nullable=False),
        sa.Column("opening_id", sa.Uuid(), nullable=False),
        sa.Column("opening", sa.LargeBinary()),
        sa.Column("proof_id", sa.Uuid()),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("last", sa.Integer(), nullable=False),
        sa.Column("locator", JSONB, nullable=False),
        sa.Column("boundary", TEXT, nullable=False),
        sa.Column("title", TEXT, nullable=False),
        sa.Column("goal", TEXT, nullable=False),
        sa.Column("outcome", TEXT, nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("phases", ARRAY(sa.Text), nullable=False),
        sa.Column("files", ARRAY(sa.Text), nullable=False),
        sa.Column("commands", ARRAY(sa.Text), nullable=False),
        sa.Column("commits", ARRAY(sa.Text), nullable=False),
        sa.Column("tickets", ARRAY(sa.Text), nullable=False),
        sa.Column("entities", ARRAY(sa.Text), nullable=False),
        sa.Column("started_at", TIME),
        sa.Column("ended_at", TIME),
        sa.Column("part_id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["opening_id"], ["passages.id"], name="episodes_opening_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["part_id", "scope_id"],
            ["parts.id", "parts.scope_id"],
            name="episodes_part_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["proof_id"], ["passages.id"], name="episodes_proof_id_fk", ondelete="SET NULL"),
        sa.ForeignKeyConstraint(["session_id"], ["sessions.id"], name="episodes_session_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="episodes_pk"),
    )
    op.create_index("episodes_entities_index", "episodes", ["entities"], postgresql_using="gin")
    op.create_index("episodes_opening_id_index", "episodes", ["opening_id"])
    op.create_index("episodes_opening_index", "episodes", ["opening"])
    op.create_index("episodes_part_id_first_index", "episodes", ["part_id", "first"])
    op.create_index("episodes_proof_id_index", "episodes", ["proof_id"])
    op.create_index("episodes_session_id_index", "episodes", ["session_id"])
    op.create_table(
        "links",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("source", TEXT, nullable=False),
        sa.Column("kind", TEXT, nullable=False),
        sa.Column("target", TEXT, nullable=False),
        sa.Column("reason", TEXT),
        sa.Column("evidence_id", sa.Uuid()),
        sa.Column("author", TEXT, nullable=False),
        sa.Column("agent", TEXT),
        sa.Column("created_at", TIME, server_default=sa.text("now()"), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["evidence_id"], ["passages.id"], name="links_evidence_id_fk", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scope_id"], ["scopes.id"], name="links_scope_id_fk"),
        sa.PrimaryKeyConstraint("id", name="links_pk"),
    )
    op.create_index("links_evidence_id_index", "links", ["evidence_id"])
    op.create_index("links_scope_id_index", "links", ["scope_id"])
    op.create_index("links_source_index", "links", ["source"])
    op.create_index("links_target_index", "links", ["target"])
    op.create_table(
        "vectors",
        sa.Column("passage_id", sa.Uuid(), nullable=False),
        sa.Column("model", TEXT, nullable=False),
        sa.Column("embedding", HALFVEC(), nullable=False),
        sa.Column("part_id", sa.Integer(), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["part_id", "scope_id"],
            ["parts.id", "parts.scope_id"],
            name="vectors_part_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["passage_id"], ["passages.id"], name="vectors_passage_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("passage_id", "model", name="vectors_pk"),
    )
    op.create_index("vectors_part_id_index", "vectors", ["part_id"])
    op.create_index("vectors_scope_id_model_index", "vectors", ["scope_id", "model"])
    op.create_table(
        "memory_events",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("act", sa.Uuid(), nullable=False),
        sa.Column("assertion_id", sa.Uuid(), nullable=False),
        sa.Column("cause_id", sa.Uuid()),
        sa.Column("kind", CHOICE, nullable=False),
        sa.Column("lifecycle", CHOICE, nullable=False),
        sa.Column("user", TEXT),
        sa.Column("agent", TEXT),
        sa.Column("reason", TEXT),
        sa.Column("valid_at", TIME, nullable=False),
        sa.Column("learned_at", TIME, server_default=sa.text("clock_timestamp()"), nullable=False),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["assertion_id", "scope_id"],
            ["assertions.id", "assertions.scope_id"],
            name="memory_events_assertion_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["cause_id"], ["assertions.id"], name="memory_events_cause_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="memory_events_pk"),
    )
    op.create_index("memory_events_assertion_id_index", "memory_events", ["assertion_id"])
    op.create_index("memory_events_cause_id_index", "memory_events", ["cause_id"])
    op.create_index("memory_events_scope_id_learned_at_index", "memory_events", ["scope_id", "learned_at"])
    op.create_table(
        "ties",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("assertion_id", sa.Uuid(), nullable=False),
        sa.Column("other_id", sa.Uuid(), nullable=False),
        sa.Column("kind", CHOICE, nullable=False),
        sa.Column("since", TIME),
        sa.Column("scope_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["assertion_id", "scope_id"],
            ["assertions.id", "assertions.scope_id"],
            name="ties_assertion_id_scope_id_fk",
            onupdate="CASCADE",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["other_id"], ["assertions.id"], name="ties_other_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="ties_pk"),
        sa.UniqueConstraint("assertion_id", "other_id", "kind", name="ties_assertion_id_other_id_kind_unique"),
    )
    op.create_index("ties_other_id_index", "ties", ["other_id"])
    op.execute("INSERT INTO policy_version VALUES (0, gen_random_uuid())")
