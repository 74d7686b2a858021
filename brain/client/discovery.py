"""Which brain to talk to: BRAIN_URL, else the server that `brain login` saved, else this home's own."""

import json
import os
from urllib.parse import urlsplit

from brain.client.brain import Brain
from brain.errors import Unauthenticated, Unavailable
from brain.home import Home
from brain.runtime.address import LOOPBACK, local_url


def connect(*, start: bool = True) -> Brain:
    """With `start`, this home's brain is started if it is the one meant and is not running."""
    home = Home.current()
    if remote := configured_server(home):
        return remote
    if (url := local_url(home)) is None and start:
        from brain.runtime import stack

        url = stack.up(home).url
    if url is None:
        raise Unavailable("the brain is not running; start it with `brain up`")
    return Brain(url, os.environ.get("BRAIN_TOKEN") or _owner_token(home))


def configured_server(home: Home) -> Brain | None:
    """The server that the user has named, if any. A saved token goes only to the server that it was saved for."""
    saved = saved_login(home)
    if not (url := os.environ.get("BRAIN_URL", "").rstrip("/") or saved.get("url")):
        return None
    if token := os.environ.get("BRAIN_TOKEN") or (saved["token"] if saved.get("url") == url else None):
        return Brain(url, token)
    if urlsplit(url).hostname in LOOPBACK:
        return Brain(url, _owner_token(home))
    raise Unauthenticated(f"set BRAIN_TOKEN, or run `brain login {url}`")


def saved_login(home: Home) -> dict[str, str]:
    return json.loads(home.login_file.read_text()) if home.login_file.exists() else {}


def _owner_token(home: Home) -> str:
    try:
        return home.token_file.read_text().strip()
    except OSError:
        raise Unauthenticated(f"there is no token in {home.path}; set BRAIN_TOKEN, or restart the brain") from None
