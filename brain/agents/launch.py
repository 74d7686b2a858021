"""How another program runs this `brain`, without the user's PATH or shell variables."""

import os
from pathlib import Path

from brain.client.discovery import configured_server, saved_login
from brain.errors import Conflict
from brain.home import Home

FORWARDED_VARIABLES = ("BRAIN_HOME", "BRAIN_URL", "BRAIN_CACHE")


def is_default(home: Home) -> bool:
    return home.path == (Path.home() / ".brain").resolve()


def environment(home: Home) -> dict[str, str]:
    """What it takes to reach the brain that this shell reaches, as the same person. Never a token."""
    server = configured_server(home)
    is_saved = server and saved_login(home) == {"url": server.url, "token": server.token}
    if os.environ.get("BRAIN_TOKEN") and not is_saved:
        remedy = f"save it with `brain login {server.url if server else 'URL'}`, or unset it"
        raise Conflict(f"BRAIN_TOKEN is never written into a client's file; {remedy}")
    cache = os.environ.get("BRAIN_CACHE")
    values = {
        "BRAIN_HOME": None if is_default(home) else str(home.path),
        "BRAIN_URL": os.environ.get("BRAIN_URL"),
        "BRAIN_CACHE": cache and str(Path(cache).absolute()),
    }
    return {name: value for name, value in values.items() if value}
