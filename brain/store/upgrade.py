"""Bring the database to this version's format, or refuse it untouched."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import func, inspect, select

from brain.errors import Conflict
from brain.store.postgres import transaction


def upgrade() -> None:
    with transaction() as db:
        db.execute(select(func.pg_advisory_xact_lock(func.hashtext("upgrade"))))
        config = Config(attributes={"connection": db.connection()})
        config.set_main_option("script_location", "migrations:.")
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        stamp = MigrationContext.configure(db.connection()).get_current_revision()
        if stamp is None and inspect(db.connection()).get_table_names():
            raise Conflict("the database holds tables that are not a brain's; give the brain an empty database")
        if stamp is not None and stamp not in known:
            raise Conflict(f"the database has format {stamp}, which is newer or unknown; upgrade company-brain")
        command.upgrade(config, "head")
