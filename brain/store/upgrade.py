"""Bring the database to this version's format, or refuse it untouched."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, inspect, select, text
from sqlalchemy.orm import Session

from brain.errors import Conflict
from brain.store.postgres import transaction


def upgrade() -> None:
    with transaction() as db:
        db.execute(select(func.pg_advisory_xact_lock(func.hashtext("upgrade"))))
        config = Config(attributes={"connection": db.connection()})
        config.set_main_option("script_location", "migrations:.")
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        revision = MigrationContext.configure(db.connection()).get_current_revision()
        if revision is None and inspect(db.connection()).get_table_names():
            raise Conflict("the database holds tables that are not a brain's; give the brain an empty database")
        if revision is not None and revision not in known:
            raise Conflict(f"the database has format {revision}, which is newer or unknown; upgrade company-brain")
        if revision not in (None, "0001"):  # the role came with 0002
            _require_reader_role(db)
        command.upgrade(config, "head")


def _require_reader_role(db: Session) -> None:
    """A dump holds the role's rights but not the role, and `psql` goes on past the grants that then fail."""
    usable = """
        SELECT pg_has_role(oid, 'SET') AND has_table_privilege(oid, 'artifacts', 'SELECT')
        FROM pg_roles WHERE rolname = 'brain_reader'
    """
    if not db.scalar(text(usable)):
        raise Conflict(
            "the role brain_reader is missing, is not granted to this user, or has lost its rights; run "
            "`CREATE ROLE brain_reader; GRANT brain_reader TO CURRENT_USER`, and if the database came from a dump, "
            "restore that again into an empty one"
        )
