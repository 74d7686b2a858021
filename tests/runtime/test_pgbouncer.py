"""A whole brain behind a real PgBouncer, which pools by transaction."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from uuid import uuid4

import psycopg
import pytest

from benchmarks.servers import free_port, listens
from brain.home import Home
from brain.parsers.copies import Copy
from brain.runtime import account, databases, postgres, stack
from brain.runtime.daemon import Daemon
from connectors.sources.files.ranges import BLOCK
from tests.harness import Brain, configured, quotes
from tests.ingest.states import HERON, RULE, sql

PGBOUNCER = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
CONFIGURATION = """
[databases]
postgres = host=/proc/self/cwd user=brain
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
"""
SHOW_SETTINGS = """
from sqlalchemy import text
from brain.store.postgres import transaction
for snapshot in (False, True):
    with transaction(snapshot=snapshot) as db:
        print(db.scalar(text("SHOW timezone")), db.scalar(text("SHOW jit")))
"""

pytestmark = pytest.mark.skipif(not PGBOUNCER or sys.platform != "linux", reason="needs PgBouncer, on Linux")


@pytest.fixture
def pooled_url(tmp_path_factory):
    """PgBouncer refuses root too, so it runs as PostgreSQL does and in its folder."""
    home, port = Home(tmp_path_factory.mktemp("pooled")), free_port()
    pooler = Daemon(home, "pgbouncer", postgres.FOLDER)
    with ExitStack() as cleanup:
        cleanup.callback(databases.stop, home)
        direct = databases.start_postgres(home)
        sql("ALTER ROLE brain SET timezone = 'Asia/Tokyo'; ALTER ROLE brain SET jit = on", direct)
        (pooler.cwd / "pgbouncer.ini").write_text(CONFIGURATION.format(port=port))
        account.change_owner(pooler.cwd / "pgbouncer.ini", account.server_user())
        cleanup.callback(pooler.stop)
        pooler.start([PGBOUNCER, "pgbouncer.ini"], env={}, user=account.server_user())
        pooler.wait_until(lambda: listens(port))
        yield f"postgresql://brain@127.0.0.1:{port}/postgres"


def test_a_brain_works_behind_pgbouncer(pooled_url, tmp_path_factory, tmp_path):
    home = Home(tmp_path_factory.mktemp("home"))
    with ExitStack() as cleanup, configured(home=home.path, database_url=pooled_url, redis_url="", workers=1):
        assert subprocess.check_output([sys.executable, "-c", SHOW_SETTINGS], text=True) == "UTC off\n" * 2
        cleanup.callback(stack.down, home)
        brain = Brain(home, stack.up(home).url, tmp_path.resolve())
        brain.load(brain.write("open.md", HERON), "/open", snapshot=True)
        brain.load(brain.write("closed.md", RULE), "/closed")
        ana = brain.user("ana", read="/open")
        for _ in range(8):  # past the point at which the driver would prepare a statement
            assert quotes(brain.search("heron refunds", ana)) == [HERON]
            assert set(quotes(brain.search("heron refunds"))) == {HERON, RULE}
        assert brain.cli_json("export", "brain.zip")["rows"]["artifacts"] == 2
        assert brain.owner.get("/health")["healthy"]


def test_a_large_snapshot_is_read_where_another_client_has_prepared_statements(pooled_url):
    id, chunks = uuid4(), [bytes([number]) for number in range(8)]
    with psycopg.connect(pooled_url) as db:
        db.execute("CREATE TABLE snapshots (artifact_id uuid, chunks bytea[], size bigint)")
        db.execute("CREATE TABLE chunks (artifact_id uuid, digest bytea, data bytea)")
        db.execute("INSERT INTO snapshots VALUES (%s, %s, %s)", (id, chunks, len(chunks) * BLOCK))
        for chunk in chunks:  # often enough for the driver to prepare the statement
            db.execute("INSERT INTO chunks VALUES (%s, %s, %s)", (id, chunk, chunk * BLOCK))
    with Copy(id, pooled_url).open() as stream:
        for chunk in chunks:
            assert stream.read(BLOCK) == chunk * BLOCK
