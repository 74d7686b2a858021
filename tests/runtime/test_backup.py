"""The manual's own backup and restore commands, with embedded servers in place of Compose's."""

import os
import re
import subprocess
from pathlib import Path

import psycopg
import pytest

from brain.client import Client
from brain.home import Home
from brain.runtime import databases, postgres
from brain.settings import settings
from tests.harness import BRAIN, quotes
from tests.ingest.states import HERON, RULE, content, sql

MANUAL = (Path(__file__).parents[2] / "docs/how-to/backup.md").read_text()
BACKUP, RESTORE = re.findall(r"```sh\n(.*?)```", MANUAL.partition("## Compose")[2], re.DOTALL)[:2]
DEFENCES = """
    SELECT relname, relrowsecurity, relacl::text, pg_get_expr(polqual, polrelid)
    FROM pg_class LEFT JOIN pg_policy ON polrelid = pg_class.oid
    WHERE relnamespace = 'public'::regnamespace ORDER BY relname, polname
"""


def run_against(home, commands, folder):
    script = re.sub(r"docker compose (exec -T postgres |up .*)", "", commands)
    env = {"PATH": f"{databases.installed_programs()}:/usr/bin:/bin", "PGHOST": str(home.path / postgres.FOLDER)}
    subprocess.run(["sh", "-ec", script], cwd=folder, env=env, check=True)


@pytest.fixture
def fresh(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("fresh"))
    yield home, databases.start_postgres(home)
    databases.stop(home)


def test_a_backup_restores_into_a_new_server_with_its_defences(brain, fresh):
    home, url = fresh
    brain.load(brain.write("open.md", HERON), "/open")
    brain.load(brain.write("closed.md", RULE), "/closed")
    ana = brain.user("ana", read="/open")
    run_against(brain.home, BACKUP, brain.folder)
    run_against(home, RESTORE, brain.folder)

    assert content(url) == content()
    assert sql(DEFENCES, url) == sql(DEFENCES, settings().database_url)
    with psycopg.connect(url) as db:
        assert db.execute("SELECT FROM passages").rowcount == 2
        db.execute("SET ROLE brain_reader")
        assert db.execute("SELECT FROM passages").rowcount == 0
    with brain.second_api(database_url=url, home=home.path) as restored:
        assert quotes(brain.search("heron refunds", Client(restored, ana.token))) == [HERON]


def test_a_restore_without_the_role_is_named_at_the_start(brain, fresh):
    home, url = fresh
    run_against(brain.home, BACKUP, brain.folder)
    run_against(home, "psql -q -U brain postgres < brain.sql", brain.folder)
    env = os.environ | {"BRAIN_DATABASE_URL": url, "BRAIN_HOME": str(home.path)}
    refusal = subprocess.run([*BRAIN, "serve", "--port", "0"], env=env, capture_output=True, text=True, timeout=120)
    assert refusal.returncode == 1
    assert "CREATE ROLE brain_reader" in refusal.stderr
