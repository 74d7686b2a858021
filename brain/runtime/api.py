"""A home's API process, on a loopback port that stays the same unless something else takes it."""

import json
import random
import socket
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPConnection, HTTPException

import psutil

from brain.errors import Unavailable
from brain.home import Home
from brain.runtime import BRAIN
from brain.runtime.address import HOST, save_port, saved_port
from brain.runtime.daemon import Daemon, wait_for

PORTS = range(20_000, 32_768)  # below the ports that the system lends to outgoing connections
READY_SECONDS = 10


def daemon(home: Home) -> Daemon:
    return Daemon(home, "api", stop_seconds=3)


def start(home: Home, env: Mapping[str, str]) -> None:
    server = daemon(home)
    port = saved_port(home)
    if server.pid is None or port is None:
        server.stop()  # children of a killed API may still hold the port
        port = _choose_port(port)
        save_port(home, port)
        server.start([*BRAIN, "serve", "--host", HOST, "--port", str(port)], env=env)
    server.wait_until(lambda: _is_listening(server, port))
    is_ready = wait_for(READY_SECONDS, lambda: _readiness_error(port) is None)
    if not is_ready and (trouble := _readiness_error(port)):
        raise Unavailable(trouble)


def _choose_port(saved: int | None) -> int:
    if saved and _is_free(saved):
        return saved
    if port := next(filter(_is_free, random.sample(PORTS, 100)), None):
        return port
    raise Unavailable(f"Found no port to listen on at {HOST}.")


def _is_free(port: int) -> bool:
    try:
        with socket.create_server((HOST, port)):
            return True
    except OSError:
        return False


def _is_listening(server: Daemon, port: int) -> bool:
    """Someone else may have taken the port since it was chosen, and could answer in our place."""
    try:
        sockets = psutil.Process(server.pid).net_connections("tcp4")
    except psutil.NoSuchProcess:
        return False
    return any(bound.status == psutil.CONN_LISTEN and bound.laddr == (HOST, port) for bound in sockets)


def _readiness_error(port: int) -> str | None:
    """The worker may not be ready yet, so it is not asked about."""
    try:
        with closing(HTTPConnection(HOST, port, timeout=30)) as connection:
            connection.request("GET", "/readyz?workers=false")
            trouble: str | None = json.load(connection.getresponse()).get("error")
            return trouble
    except (OSError, HTTPException, ValueError) as error:
        return f"it does not answer: {error}"
