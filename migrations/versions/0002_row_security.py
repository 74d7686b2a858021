"""Add the triggers, and put row-level security behind the permission filter."""

from alembic import op

revision = "0002"
down_revision = "0001"

POLICY_TABLES = ["users", "groups", "memberships", "spaces", "rules", "roots", "scopes"]
SCOPED_TABLES = [
    "folders",
    "parts",
    "passages",
    "postings",
    "vectors",
    "sessions",
    "episodes",
    "memories",
    "assertions",
    "ties",
    "memory_events",
    "profiles",
    "links",
]

# A subquery, so that the setting is parsed once for a statement and not once for a row. Unset, it matches nothing.
READABLE = "scope_id IN (SELECT unnest(nullif(current_setting('brain.scopes', true), '')::integer[]))"


def upgrade() -> None:
    _version_the_policy()
    _follow_cited_parts()
    _create_reader()
    for table in SCOPED_TABLES:
        _let_read(table, READABLE)
    _let_read("artifacts", "EXISTS (SELECT FROM parts WHERE parts.artifact_id = artifacts.id)")
    _let_read("revisions", "EXISTS (SELECT FROM parts WHERE parts.artifact_id = revisions.artifact_id)")
    _let_read("jobs", "EXISTS (SELECT FROM parts WHERE parts.artifact_id = jobs.id)")
    _let_read("packs", "\"user\" = current_setting('brain.reader', true)")
    op.execute("CREATE POLICY own ON packs FOR INSERT WITH CHECK (\"user\" = current_setting('brain.reader', true))")
    op.execute("GRANT INSERT ON packs, ledger TO brain_reader")
    # A snapshot's bytes hold secrets and every sheet, so readers get only those of text born in the brain.
    _let_read("chunks", "EXISTS (SELECT FROM artifacts WHERE artifacts.id = chunks.artifact_id AND root = 'brain://')")
    # Readers select only from tables whose rows have a scope. This row is the same for all, so they get a view of it.
    op.execute("CREATE VIEW indexed_with AS SELECT embedder, building, stemmers FROM indexing")
    op.execute("GRANT SELECT ON indexed_with TO brain_reader")


def _version_the_policy() -> None:
    op.execute("""
        CREATE FUNCTION advance_policy_version() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            UPDATE policy_version SET number = number + 1, stamp = gen_random_uuid();
            RETURN NULL;
        END $$
    """)
    for table in POLICY_TABLES:
        op.execute(f"""
            CREATE TRIGGER advance_policy_version AFTER INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table}
            EXECUTE FUNCTION advance_policy_version()
        """)


def _follow_cited_parts() -> None:
    """An array can have no foreign key, and a wording must not outlive any source that it came from."""
    op.execute("""
        CREATE FUNCTION drop_citing_assertions() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            DELETE FROM assertions WHERE cited_parts @> ARRAY[OLD.id];
            RETURN NULL;
        END $$
    """)
    op.execute("""
        CREATE TRIGGER drop_citing_assertions AFTER DELETE ON parts
        FOR EACH ROW EXECUTE FUNCTION drop_citing_assertions()
    """)


def _create_reader() -> None:
    """Roles belong to the whole server, so another database, or its admin, may have made this one already."""
    op.execute("""
        DO $$ BEGIN
            IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'brain_reader') THEN
                CREATE ROLE brain_reader NOLOGIN NOBYPASSRLS;
            END IF;
            IF NOT pg_has_role('brain_reader', 'SET') THEN
                GRANT brain_reader TO CURRENT_USER;
            END IF;
        END $$
    """)


def _let_read(table: str, condition: str) -> None:
    op.execute(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY")
    op.execute(f"CREATE POLICY readable ON {table} FOR SELECT USING ({condition})")
    op.execute(f"GRANT SELECT ON {table} TO brain_reader")
