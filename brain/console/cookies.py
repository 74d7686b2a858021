"""The console's cookies, and the requests that may carry them."""

from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response

from brain.access.tokens import digest
from brain.web.hosts import base_url, require_own_host


@dataclass(frozen=True, slots=True)
class Cookie:
    purpose: str

    def read(self, request: Request) -> str:
        return request.cookies.get(self._name(request), "")

    def write(self, request: Request, response: Response, value: str, lifetime: timedelta) -> None:
        seconds = int(lifetime.total_seconds())
        secure = _is_secure(request)
        response.set_cookie(self._name(request), value, seconds, secure=secure, httponly=True, samesite="strict")

    def clear(self, request: Request, response: Response) -> None:
        self.write(request, response, "", timedelta())

    def _name(self, request: Request) -> str:
        """Cookies ignore ports, and two brains on one host must not sign each other out."""
        return f"{'__Host-' * _is_secure(request)}brain-{self.purpose}-{digest(base_url(request)).hex()[:8]}"


def require_own_page(request: Request) -> None:
    """Refuse another site's page, also one that has pointed its own name at this server's address."""
    host, origin = request.headers.get("Host", ""), request.headers.get("Origin")
    require_own_host(request)
    if origin and origin.partition("://")[2] not in (host, urlsplit(base_url(request)).netloc):
        raise HTTPException(403, "this request came from another site; behind a proxy, set BRAIN_PUBLIC_URL")


def _is_secure(request: Request) -> bool:
    return base_url(request).startswith("https:")
