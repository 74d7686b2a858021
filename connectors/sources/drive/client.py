"""Calls to Google, with an access token, or with a JSON credential that is traded for one."""

import json
import time
from contextlib import closing, suppress
from threading import Lock

import jwt
from cachetools import TTLCache, cached

from connectors.base import Unreadable
from connectors.sources.base import Config
from connectors.sources.client import Client, Refused, Reply, follow_token
from connectors.sources.errors import BadCredentials, Denied, Missing

TOKEN_URL = "https://oauth2.googleapis.com/token"
TOKEN_SECONDS = 3600
NEXT_PAGE = follow_token("nextPageToken", "pageToken")

_LIMITS = {"rateLimitExceeded", "userRateLimitExceeded", "dailyLimitExceeded"}
_BAD_KEY = "the JSON is not a service account's key or a user's credential; download it again"


class TooLarge(Unreadable):
    """Google exports no more than 10 MB."""


class DriveClient(Client):
    scope = "https://www.googleapis.com/auth/drive.readonly"

    def authorize(self) -> str | None:
        token = (self.config.token or "").strip()
        if not token.startswith("{"):
            return super().authorize()
        return f"Bearer {_fetch_token(self.config, self.scope, self.deadline)}"

    def is_limited(self, reply: Reply) -> bool:
        return super().is_limited(reply) or _read_reason(reply) in _LIMITS

    def check(self, reply: Reply) -> None:
        if _read_reason(reply) == "exportSizeLimitExceeded":
            raise TooLarge("Google exports no more than 10 MB of a file; split it")
        super().check(reply)


class DirectoryClient(DriveClient):
    """It has a token of its own, so that Drive still works where this scope is not granted."""

    scope = "https://www.googleapis.com/auth/admin.directory.group.member.readonly"


def _read_reason(reply: Reply) -> str | None:
    if reply.status == 403:
        with suppress(Unreadable, LookupError, TypeError):
            return str(reply.json["error"]["errors"][0]["reason"])
    return None


@cached(TTLCache(100, ttl=TOKEN_SECONDS - 600), key=lambda config, scope, _: (config, scope), lock=Lock())
def _fetch_token(config: Config, scope: str, deadline: float | None) -> str:
    try:
        key = json.loads(config.token or "")
        url = key.get("token_uri", TOKEN_URL)
        form = _write_grant(key, url, scope, config.user)
    except (ValueError, TypeError, KeyError, jwt.PyJWTError):
        raise BadCredentials(_BAD_KEY) from None
    with closing(_TokenClient(url, config, deadline)) as client:
        try:
            return str(client.send("", data=form).json["access_token"])
        except (Refused, Denied, Missing, BadCredentials):
            raise BadCredentials(
                f"Google refuses the credential; check that it is active and is granted {scope}"
            ) from None


def _write_grant(key: dict[str, str], url: str, scope: str, user: str | None) -> dict[str, str]:
    if key["type"] == "authorized_user":
        secrets = {name: key[name] for name in ("client_id", "client_secret", "refresh_token")}
        return {"grant_type": "refresh_token", **secrets}
    now = int(time.time())
    claims = {"iss": key["client_email"], "scope": scope, "aud": url, "iat": now, "exp": now + TOKEN_SECONDS}
    assertion = jwt.encode(claims | ({"sub": user} if user else {}), key["private_key"], "RS256")
    return {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": assertion}


class _TokenClient(Client):
    def authorize(self) -> None:
        """The credential is in the body."""
