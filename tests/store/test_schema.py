import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import column, select, table, text
from sqlalchemy.exc import ProgrammingError

from brain.access.caller import Caller
from brain.access.transactions import reading
from brain.demo.company import QUESTION, write_company
from brain.errors import Conflict
from brain.store import tables as t
from brain.store.postgres import transaction
from brain.store.upgrade import upgrade


def test_the_migrated_schema_is_the_declared_one(brain):
    with transaction() as db:
        assert compare_metadata(MigrationContext.configure(db.connection()), t.Base.metadata) == []


def test_a_newer_format_is_refused_untouched(brain):
    with transaction() as db:
        stamp = db.scalar(text("SELECT version_num FROM alembic_version"))
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    try:
        with pytest.raises(Conflict, match="format 9999"):
            upgrade()
    finally:
        with transaction() as db:
            db.execute(text("UPDATE alembic_version SET version_num = :stamp"), {"stamp": stamp})


def rows_seen(user, table):
    try:
        with reading(Caller(user)) as view:
            return len(view.db.execute(select(table)).all())
    except ProgrammingError as error:
        if "permission denied" not in str(error):
            raise
        return 0


def test_a_query_that_forgets_the_filter_returns_nothing_from_any_table(brain):
    write_company(brain.folder)
    brain.load(brain.folder)
    brain.pack(QUESTION)
    brain.user("ana", read="/elsewhere")
    tables = t.Base.metadata.tables
    assert [name for name, table in tables.items() if rows_seen("ana", table)] == []
    assert all(
        rows_seen("owner", tables[name])
        for name in ("artifacts", "postings", "vectors", "sketches", "assertions", "packs")
    )


def test_the_view_of_postings_hides_what_the_table_does(brain):
    brain.load(brain.write("open.md", "The kiln is fired on Mondays."))
    brain.load(brain.write("pay.md", "Salaries rise in May."), "/hr")
    brain.user("ana", read="/acme")
    view = table("searched_postings", column("part_id"))
    assert 0 < rows_seen("ana", view) == rows_seen("ana", t.Posting) < rows_seen("owner", view)


def test_every_table_that_a_reader_may_select_has_row_level_security(brain):
    selectable = """
        SELECT relname, relrowsecurity FROM pg_class WHERE relkind IN ('r', 'p')
        AND relnamespace = 'public'::regnamespace AND has_table_privilege('brain_reader', oid, 'SELECT')
    """
    with transaction() as db:
        is_guarded = dict(db.execute(text(selectable)).all())
        assert {"artifacts", "passages", "memories"} <= is_guarded.keys()
        assert [table for table, guarded in is_guarded.items() if not guarded] == []
        assert not db.scalar(text("SELECT rolbypassrls OR rolsuper FROM pg_roles WHERE rolname = 'brain_reader'"))
