"""The names that this server answers to."""

from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.requests import HTTPConnection

from brain.runtime.address import LOOPBACK
from brain.settings import settings

METADATA_PATH = "/.well-known/oauth-protected-resource/mcp"


def base_url(request: HTTPConnection) -> str:
    return (settings().public_url or str(request.base_url)).rstrip("/")


def metadata_url(request: HTTPConnection) -> str:
    return base_url(request) + METADATA_PATH


def require_own_host(request: HTTPConnection) -> None:
    """A web page must not reach a laptop's brain by pointing its own name at the loopback address."""
    if not is_own_host(request.headers.get("Host", "")):
        raise HTTPException(421, "this Host is not allowed; add its name to BRAIN_ALLOWED_HOSTS")


def is_own_host(address: str) -> bool:
    """Whether a Host or Origin header names this server, on any port."""
    ours = {*LOOPBACK, *map(_host, [*settings().allowed_hosts, settings().public_url or "localhost"])}
    return _host(address) in ours - {None}


def _host(address: str) -> str | None:
    try:
        return urlsplit(address if "//" in address else f"//{address.removesuffix(':*')}").hostname
    except ValueError:
        return None
