"""Load a bundle's tables into the emptied database, within the caller's transaction.

A bundle of an older revision goes the way that its database would have gone: the migrations up to that revision build
its tables in a scratch schema, the rows are loaded there, the remaining migrations run, and the result is moved over.
"""

import psycopg
from alembic.config import Config
from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from alembic.script import Script, ScriptDirectory
from sqlalchemy import MetaData, delete, func, insert, inspect, select, table, text
from sqlalchemy.orm import Session

from brain.errors import Conflict, Invalid
from brain.operations.bundles.archive import Bundle
from brain.operations.bundles.export import LEFT_OUT, stored_columns
from brain.operations.bundles.rows import copy_in
from brain.store import tables as t

SCRATCH = "brain_import"


def migrations() -> list[Script]:
    """Oldest first."""
    config = Config()
    config.set_main_option("script_location", "migrations:.")
    return list(ScriptDirectory.from_config(config).walk_revisions())[::-1]


def require_known(revision: str) -> None:
    if revision not in (script.revision for script in migrations()):
        raise Conflict(f"the bundle's data has format {revision}, which is newer or unknown; upgrade company-brain")


def load(db: Session, bundle: Bundle) -> None:
    scripts = migrations()
    applied = [script.revision for script in scripts].index(bundle.manifest.revision) + 1
    if scripts[applied:]:
        _load_older(db, bundle, scripts[:applied], scripts[applied:])
    else:
        _fill(db, bundle, db.execute(select(func.current_schema())).scalar_one())
    _advance_sequences(db)


def _load_older(db: Session, bundle: Bundle, applied: list[Script], pending: list[Script]) -> None:
    path = db.execute(select(func.current_setting("search_path"))).scalar_one()
    db.execute(text(f"CREATE SCHEMA {SCRATCH}"))
    db.execute(select(func.set_config("search_path", f"{SCRATCH}, {path}", True)))
    apply(db, applied)
    _fill(db, bundle, SCRATCH)
    apply(db, pending)
    db.execute(select(func.set_config("search_path", path, True)))
    for target in t.Base.metadata.sorted_tables:
        source = target.to_metadata(MetaData(), schema=SCRATCH)
        db.execute(insert(target).from_select(stored_columns(target), select(*stored_columns(source))))
    db.execute(text(f"DROP SCHEMA {SCRATCH} CASCADE"))


def apply(db: Session, scripts: list[Script]) -> None:
    with Operations.context(MigrationContext.configure(db.connection())):
        for script in scripts:
            script.module.upgrade()


def _fill(db: Session, bundle: Bundle, schema: str) -> None:
    expected = set(inspect(db.connection()).get_table_names(schema)) - {"alembic_version", *LEFT_OUT}
    if odd := expected ^ {saved.name for saved in bundle.manifest.tables}:
        raise Invalid(f"the bundle's tables are not those of its format: see {', '.join(sorted(odd))}")
    for saved in bundle.manifest.tables:
        db.execute(delete(table(saved.name, schema=schema)))  # a migration may have put a first row there
        try:
            copy_in(db, schema, saved.name, saved.columns, bundle.pieces(saved))
        except (psycopg.DataError, psycopg.IntegrityError, psycopg.ProgrammingError) as error:
            # Its message would quote the row.
            raise Invalid(f"the bundle's table {saved.name} cannot be loaded: {type(error).__name__}") from None


def _advance_sequences(db: Session) -> None:
    """Only ever forwards, since a rollback does not undo this."""
    for declared in t.Base.metadata.sorted_tables:
        if (column := declared.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(declared.name, column.name)
            db.execute(select(func.setval(sequence, func.greatest(func.max(column), func.nextval(sequence)))))
