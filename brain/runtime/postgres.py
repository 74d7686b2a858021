"""A home's own PostgreSQL. Its only socket lies in its data folder, which no other user can enter."""

import shutil
import signal
import subprocess
from pathlib import Path
from tempfile import mkdtemp

from brain.errors import Unavailable
from brain.home import Home
from brain.runtime import account
from brain.runtime.daemon import Daemon

FOLDER = "postgres"
SOCKET = ".s.PGSQL.5432"
SUPERUSER = "brain"
ENVIRONMENT = {"LC_ALL": "C", "PATH": "/usr/bin:/bin"}
LOCALE = ("--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8")

TUNING = {
    "max_connections": "200",
    "shared_buffers": "256MB",
    "work_mem": "16MB",
    "maintenance_work_mem": "256MB",
    "random_page_cost": "1.1",
    "autovacuum_naptime": "5s",  # searches soon after a load are slower until their tables have statistics
    "jit": "off",
    "timezone": "UTC",
    # Statements, their parameters and even error messages can hold a user's words.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}
EMBEDDING = {
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "unix_socket_permissions": "0700",
    "dynamic_shared_memory_type": "mmap",  # systemd removes a user's POSIX segments at logout
}


def daemon(home: Home) -> Daemon:
    return Daemon(home, "postgres", FOLDER, stop_signal=signal.SIGINT, stop_seconds=60)


def start(home: Home, programs: Path) -> None:
    server = daemon(home)
    if server.pid is None:
        if not server.cwd.exists():
            _create_cluster(server.cwd, programs)
        _launch(server, programs)
    server.wait_until(lambda: _accepts_connections(server))


def _create_cluster(data: Path, programs: Path) -> None:
    for interrupted in data.parent.glob(f".{FOLDER}-*"):
        shutil.rmtree(interrupted, ignore_errors=True)
    draft = Path(mkdtemp(prefix=f".{FOLDER}-", dir=data.parent))
    _initdb(draft, programs)
    draft.rename(data)


def _initdb(folder: Path, programs: Path) -> None:
    user = account.setup_user()
    account.change_owner(folder, user)
    options = [f"--username={SUPERUSER}", "--auth-local=trust", "--auth-host=reject", *LOCALE]
    with account.named_user() as naming:
        result = subprocess.run(
            [programs / "initdb", *options, account.name_from_inside(folder)],
            cwd=folder,
            env=ENVIRONMENT | naming,
            user=user,
            group=user,
            extra_groups=None if user is None else [],
            capture_output=True,
            errors="replace",
        )
    if result.returncode:
        raise Unavailable(f"Could not create a database in {folder.parent}: {result.stderr.strip()}")


def _launch(server: Daemon, programs: Path) -> None:
    user = account.server_user()
    account.change_owner(server.cwd, user)
    options = [f"--{name}={value}" for name, value in (TUNING | EMBEDDING).items()]
    # The pid in a stale lock file may be a stranger's by now. This variable tells PostgreSQL to disregard that pid, and
    # unlike deleting the file it keeps the check that no old backend is still attached to the data.
    stale = {"PG_GRANDPARENT_PID": next(iter(_lock_file(server)), "0")}
    command = [str(programs / "postgres"), "-D", account.name_from_inside(server.cwd), *options]
    server.start(command, env=ENVIRONMENT | stale, user=user)


def _accepts_connections(server: Daemon) -> bool:
    lines = _lock_file(server)
    return lines[:1] == [str(server.pid)] and lines[-1] == "ready"


def _lock_file(server: Daemon) -> list[str]:
    try:
        return (server.cwd / "postmaster.pid").read_text(errors="replace").split()
    except FileNotFoundError:
        return []
