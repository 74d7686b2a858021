"""A whole brain under one home: PostgreSQL and Redis, then the API, then the worker.

`up` starts what is missing, in that order, under a lock, so racing commands share one stack and an interrupted start is
finished by the next. The worker never outlives a restart of the API: `address.local_url` relies on that.
"""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from brain.home import Home
from brain.runtime import api, databases, postgres, redis, worker
from brain.runtime.address import local_url, saved_url
from brain.runtime.daemon import Daemon, lock_home
from brain.runtime.databases import Databases
from brain.runtime.process_record import ProcessRecord
from brain.settings import settings

CLIENT_VARIABLES = ("BRAIN_URL", "BRAIN_TOKEN")
PATH_SETTINGS = ("cache", "sources", "embedder", "reranker", "entailer", "judge")


@dataclass(frozen=True)
class Process:
    name: str
    pid: int | None
    running: bool


@dataclass(frozen=True)
class Status:
    url: str | None  # None until the first start
    running: bool
    processes: list[Process]


def up(home: Home) -> Status:
    with lock_home(home, "stack"):
        servers = _start_databases(home)
        if api.daemon(home).pid is None or not _started_against(home, servers):
            _prepare_restart(home, servers)
        environment = _environment(home, servers)
        worker.launch(home, environment)  # both are slow to load, and either may apply the migrations
        api.start(home, environment)
        worker.wait_until_ready(home)
        return status(home)


def down(home: Home) -> None:
    if home.path.exists():
        with lock_home(home, "stack"):
            _stop_application(home)
            databases.stop(home)


def status(home: Home) -> Status:
    embedded = [postgres.daemon(home), redis.daemon(home)]
    given = [settings().database_url, settings().redis_url]
    running = local_url(home) is not None
    expected = [
        server
        for server, url in zip(embedded, given, strict=True)
        if ProcessRecord.load(home, server.name) or not (url or running)
    ]
    processes = [_describe(daemon) for daemon in (*expected, api.daemon(home), worker.daemon(home))]
    return Status(saved_url(home), running, processes)


def _describe(daemon: Daemon) -> Process:
    pid = daemon.pid
    return Process(daemon.name, pid, running=pid is not None)


def _start_databases(home: Home) -> Databases:
    for server in (postgres.daemon(home), redis.daemon(home)):
        if server.pid is None:
            server.stop()  # a dead server that a setting has replaced must not count as missing forever
    return Databases(
        settings().database_url or databases.start_postgres(home),
        settings().redis_url or databases.start_redis(home),
    )


def _prepare_restart(home: Home, servers: Databases) -> None:
    from brain.inference import prepare  # slow to import, and `status` and `down` do without

    prepare()
    _stop_application(home)
    home.write_private(_servers_file(home), _fingerprint(servers))


def _stop_application(home: Home) -> None:
    worker.daemon(home).stop()
    api.daemon(home).stop()


def _started_against(home: Home, servers: Databases) -> bool:
    """A worker must not join an API that uses other databases."""
    return _servers_file(home).exists() and _servers_file(home).read_text() == _fingerprint(servers)


def _servers_file(home: Home) -> Path:
    return home.path / "run" / "servers"


def _fingerprint(servers: Databases) -> str:
    return hashlib.sha256(repr(servers).encode()).hexdigest()  # URLs can hold passwords


def _environment(home: Home, servers: Databases) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in CLIENT_VARIABLES}
    own = {
        "BRAIN_HOME": str(home.path),
        "BRAIN_DATABASE_URL": servers.database_url,
        "BRAIN_REDIS_URL": servers.redis_url,
    }
    return inherited | _absolute_paths() | own


def _absolute_paths() -> dict[str, str]:
    """The processes work in the home, where a relative path would mean something else."""
    values = {f"BRAIN_{name.upper()}": getattr(settings(), name) for name in PATH_SETTINGS}
    return {name: str(Path(value).absolute()) for name, value in values.items() if value and Path(value).exists()}
