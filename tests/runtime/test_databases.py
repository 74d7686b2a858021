import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import psycopg
import pytest
from redis import Redis

from brain.errors import Unavailable
from brain.home import Home
from brain.runtime import account, databases, postgres, programs, redis, sockets
from tests.runtime.processes import THROWAWAY_UID, as_root, crash, eventually, family, survivors

START = """
import asyncio, concurrent.futures.thread, os, sys
import rattler
from brain.home import Home
from brain.runtime import databases

if user := int(sys.argv[1]):  # after the imports, as this user may be unable to read the interpreter's folder
    os.setgroups([]), os.setgid(user), os.setuid(user)
print(databases.start(Home.current()).database_url)
"""


def start_in_a_process(home, *, user=0, **env):
    return subprocess.Popen(
        [sys.executable, "-c", START, str(user)],
        env=os.environ | {"BRAIN_HOME": str(home.path)} | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        umask=0o077,
    )


def ask(url, query):
    with psycopg.connect(url) as connection:
        return connection.execute(query).fetchone()[0]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("private") / ("a long, odd name: é 100% & more? " * 5) / "home")
    yield home
    databases.stop(home)


@pytest.fixture
def servers(home):
    return databases.start(home)


@pytest.fixture
def fresh_home(tmp_path):
    yield Home(tmp_path / "home")
    databases.stop(Home(tmp_path / "home"))


@pytest.fixture
def public_folder():
    with TemporaryDirectory(dir="/tmp") as folder:
        Path(folder).chmod(0o755)
        yield Path(folder).resolve()


def test_postgres_has_vectors_and_unicode(servers):
    with psycopg.connect(servers.database_url) as connection:
        connection.execute("CREATE EXTENSION vector")
        assert connection.execute("SELECT '[3,4]'::halfvec <-> '[0,0]', lower('É')").fetchone() == (5, "é")
    shown = [ask(servers.database_url, f"SHOW {name}") for name in ("server_encoding", "jit", "max_connections")]
    assert shown == ["UTF8", "off", "200"]


def test_starting_again_changes_nothing(home, servers):
    pids = postgres.daemon(home).pid, redis.daemon(home).pid
    assert databases.start(home) == servers
    assert (postgres.daemon(home).pid, redis.daemon(home).pid) == pids


def test_what_users_send_reaches_no_log_and_no_redis_file(home, servers):
    with psycopg.connect(servers.database_url) as connection, pytest.raises(psycopg.DataError):
        connection.execute("SELECT 'confidential', %s::int", ["confidential"])
    with Redis.from_url(servers.redis_url) as client:
        client.set("quote", "confidential")
        assert client.config_get("maxmemory-policy") == {"maxmemory-policy": "volatile-lru"}
    processes = family(postgres.daemon(home).pid) + family(redis.daemon(home).pid)
    databases.stop(home)
    assert not survivors(processes)
    written = [file for file in home.path.rglob("*") if file.is_file() and "postgres" not in file.parent.parts]
    assert postgres.daemon(home).log in written
    assert not [file for file in written if b"confidential" in file.read_bytes()]


def test_nothing_listens_on_the_network(home, servers):
    assert ask(servers.database_url, "SHOW listen_addresses") == ""
    assert psutil.Process(redis.daemon(home).pid).net_connections("inet") == []


def test_data_survives_a_crash_even_if_a_stranger_gets_the_pid(home, servers):
    with psycopg.connect(servers.database_url) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 42")
    processes = family(postgres.daemon(home).pid)
    crash(postgres.daemon(home))
    crash(redis.daemon(home))
    eventually(lambda: not survivors(processes))
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, user=account.server_user()) as stranger:
        for lock in (home.path / "postgres" / name for name in ("postmaster.pid", f"{postgres.SOCKET}.lock")):
            lock.write_text(lock.read_text().replace(str(processes[0].pid), str(stranger.pid), 1))
        assert databases.start(home) == servers
        assert stranger.poll() is None
    assert ask(servers.database_url, "TABLE kept") == 42


def test_an_interrupted_first_start_is_finished_by_the_next(fresh_home):
    with start_in_a_process(fresh_home) as first:
        eventually(lambda: any(fresh_home.path.glob(".postgres-*/PG_VERSION")))
        first.kill()
    assert ask(databases.start(fresh_home).database_url, "SELECT 1") == 1


def test_an_ordinary_users_first_commands_race_to_one_download_and_one_server(public_folder):
    user = THROWAWAY_UID if os.geteuid() == 0 else 0
    if user:
        os.chown(public_folder, user, user)
    home = Home(public_folder / "home")
    env = {"BRAIN_CACHE": str(public_folder / "my cache"), "HOME": str(public_folder)}
    try:
        racers = [start_in_a_process(home, user=user, **env) for _ in range(2)]
        with ThreadPoolExecutor() as pool:
            urls, messages = zip(*pool.map(subprocess.Popen.communicate, racers), strict=True)
        assert [racer.returncode for racer in racers] == [0, 0], messages
        assert "".join(messages).count("Downloading postgresql") == 1
        assert urls[0] == urls[1]
        assert ask(urls[0].strip(), "SELECT count(*) FROM pg_available_extensions WHERE name = 'vector'") == 1
        assert psutil.Process(postgres.daemon(home).pid).uids().real == (user or os.geteuid())
    finally:
        databases.stop(home)


@as_root
def test_other_users_are_kept_out_even_of_a_home_that_they_can_read(public_folder):
    home = Home(public_folder)
    try:
        servers, binaries = databases.start(home), databases.installed_programs()
        for client in (["psql", servers.database_url], ["redis-cli", "-s", servers.redis_url.removeprefix("unix://")]):
            for user in (THROWAWAY_UID, "nobody"):
                command = [binaries / client[0], *client[1:], *(["ping"] if client[0] == "redis-cli" else [])]
                result = subprocess.run(command, user=user, group=THROWAWAY_UID, capture_output=True, input=b"")
                assert b"Permission denied" in result.stderr
        assert public_folder.stat().st_mode & 0o777 == 0o755
    finally:
        databases.stop(home)


def test_private_folders_stay_private(home, servers):
    assert [folder.stat().st_mode & 0o777 for folder in (home.path, home.path.parents[1])] == [0o700, 0o700]


def test_an_open_link_folder_is_refused(monkeypatch, public_folder):
    monkeypatch.setattr(sockets, "_link", lambda home: public_folder / "link")
    with pytest.raises(Unavailable, match="not this user's private folder"):
        sockets.short_path(Home(Path("/a b")))


def test_installed_programs_need_no_network(monkeypatch):
    installed = databases.installed_programs()
    monkeypatch.setattr(programs, "CHANNEL", "file:///nowhere")
    assert databases.installed_programs() == installed


def test_a_failed_download_is_named_and_not_taken_for_done(monkeypatch, tmp_path):
    monkeypatch.setattr(programs, "CHANNEL", (tmp_path / "nowhere").as_uri())
    for _ in range(2):
        with pytest.raises(Unavailable, match="Could not install redis-server"):
            programs.install(["redis-server"], cache=tmp_path)
