import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from brain.home import Home
from brain.runtime import address, api, databases, postgres, worker
from tests.runtime.processes import crash, eventually, family, survivors, unconfigured


def launch(home, *arguments, **env):
    return subprocess.Popen(
        [sys.executable, "-m", "brain", *arguments],
        env=unconfigured() | {"BRAIN_HOME": str(home.path)} | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(command):
    """Returns only once the command's pipes close, so it also shows that no daemon inherited them."""
    output, messages = command.communicate(timeout=600)
    assert command.returncode == 0, messages
    return output


def up(home, **env):
    return json.loads(finish(launch(home, "up", "--json", **env)))


def pids(status):
    return {process["name"]: process["pid"] for process in status["processes"]}


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "my brain")
    yield home
    finish(launch(home, "down"))


def test_a_stack_from_its_first_start_to_its_last(home):
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(up, [home, home])
    assert first == second
    assert first["running"]
    assert list(pids(first)) == ["postgres", "redis", "api", "worker"]
    assert address.local_url(home) == first["url"]
    assert home.path.stat().st_mode & 0o777 == 0o700

    crash(postgres.daemon(home))
    crash(worker.daemon(home))
    assert json.loads(finish(launch(home, "sources", "--json")))["artifacts"] == []
    mended = json.loads(finish(launch(home, "status", "--json")))
    assert mended["running"]
    assert [name for name, pid in pids(mended).items() if pid != pids(first)[name]] == ["postgres", "worker"]

    processes = [process for pid in pids(mended).values() for process in family(pid)]
    finish(launch(home, "down"))
    eventually(lambda: not survivors(processes))
    assert address.local_url(home) is None
    assert address.saved_url(home) == first["url"]


def test_given_servers_are_used_and_a_taken_port_is_given_up(home, tmp_path):
    elsewhere = Home(tmp_path / "servers")
    try:
        servers = databases.start(elsewhere)
        given = {"BRAIN_DATABASE_URL": servers.database_url, "BRAIN_REDIS_URL": servers.redis_url}
        with socket.create_server((address.HOST, 0)) as stranger:
            address.save_port(home, stranger.getsockname()[1])
            status = up(home, **given, BRAIN_TOKEN="meant for another server")
            assert address.saved_port(home) != stranger.getsockname()[1]
        assert list(pids(status)) == ["api", "worker"]
        assert not (home.path / "postgres").exists()
        assert "BRAIN_TOKEN" not in psutil.Process(api.daemon(home).pid).environ()
        assert os.getsid(api.daemon(home).pid) == api.daemon(home).pid
    finally:
        finish(launch(home, "down"))
        databases.stop(elsewhere)


def test_an_api_that_cannot_start_says_why(home, tmp_path):
    missing = {"BRAIN_DATABASE_URL": f"postgresql:///brain?host={tmp_path}", "BRAIN_REDIS_URL": f"unix://{tmp_path}/r"}
    command = launch(home, "up", **missing)
    _, messages = command.communicate(timeout=600)
    assert command.returncode == 1
    assert "The api process stopped while starting" in messages
    assert "Traceback" not in messages
    assert address.local_url(home) is None


def test_looking_at_or_stopping_a_home_that_does_not_exist_creates_nothing(home):
    status = json.loads(launch(home, "status", "--json").communicate()[0])
    finish(launch(home, "down"))
    assert (status["url"], status["running"]) == (None, False)
    assert not home.path.exists()
