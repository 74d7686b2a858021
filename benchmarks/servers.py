"""Servers that a benchmark starts on loopback, and stops."""

import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from brain.runtime.daemon import Daemon, lock_home

HOST = "127.0.0.1"


@contextmanager
def serving(daemon: Daemon, command: Sequence[str | Path], env: Mapping[str, str]) -> Iterator[Daemon]:
    """It does not wait for the server, so several can start at once."""
    try:
        with lock_home(daemon.home, daemon.name):
            daemon.start(command, env=env)
        yield daemon
    finally:
        daemon.stop()


def free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return int(server.getsockname()[1])


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0
