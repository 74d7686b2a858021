"""A home's own Redis. It holds quotes, so it never writes to disk."""

import socket
from pathlib import Path

from brain.home import Home
from brain.runtime.daemon import Daemon
from brain.runtime.sockets import short_path

FOLDER = "run"
SOCKET = "redis.sock"

TUNING = {
    "save": "",
    "appendonly": "no",
    "maxmemory": "256mb",
    "maxmemory-policy": "volatile-lru",  # cached quotes expire and may be evicted; queued messages may not
    "crash-log-enabled": "no",  # a crash report prints the current command's arguments
}
EMBEDDING = {"port": "0", "unixsocket": SOCKET, "unixsocketperm": "700"}


def daemon(home: Home) -> Daemon:
    return Daemon(home, "redis", FOLDER)


def start(home: Home, programs: Path) -> None:
    server = daemon(home)
    if server.pid is None:
        options = [word for name, value in (TUNING | EMBEDDING).items() for word in (f"--{name}", value)]
        server.start([programs / "redis-server", *options], env={"LC_ALL": "C"})
    address = short_path(home) / FOLDER / SOCKET
    server.wait_until(lambda: _listens(address))


def _listens(address: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(address)) == 0
