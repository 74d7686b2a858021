"""Where a home's API listens. The CLI asks on every command, so this uses the standard library only."""

from brain.home import Home
from brain.runtime.process_record import ProcessRecord

HOST = "127.0.0.1"
LOOPBACK = ("localhost", HOST, "::1")


def local_url(home: Home) -> str | None:
    """The API's URL, but only while this home's own processes run: the owner's token is about to be sent there.

    A live worker also proves that the API holds its port, since a worker is only ever started after that.
    """
    required = [ProcessRecord.load(home, name) for name in ("api", "worker")]
    embedded = filter(None, (ProcessRecord.load(home, name) for name in ("postgres", "redis")))
    return saved_url(home) if all(record and record.alive for record in (*required, *embedded)) else None


def saved_url(home: Home) -> str | None:
    port = saved_port(home)
    return f"http://{HOST}:{port}" if port else None


def saved_port(home: Home) -> int | None:
    try:
        port = int((home.path / "port").read_text())
    except (OSError, ValueError):
        return None
    return port if 0 < port < 2**16 else None


def save_port(home: Home, port: int) -> None:
    home.write_private(home.path / "port", f"{port}\n")
