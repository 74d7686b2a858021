"""Values that are kept in Redis for a while, each under the digest of a secret that only its holder knows."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Generic, TypeVar

from pydantic import TypeAdapter
from redis import Redis, RedisError

from brain.access.tokens import digest
from brain.errors import Unavailable
from brain.store.volatile import redis

T = TypeVar("T")


class ExpiringStore(Generic[T]):
    def __init__(self, name: str, kind: type[T], lifetime: timedelta) -> None:
        self.lifetime = lifetime
        self._name = name
        self._shape = TypeAdapter(kind)

    def put(self, value: T) -> str:
        """Gives the secret, which is in hexadecimal."""
        secret = secrets.token_hex(32)
        with _store() as store:
            store.set(self._key(secret), self._shape.dump_json(value), ex=self.lifetime)
        return secret

    def get(self, secret: str) -> T | None:
        with _store() as store:
            return self._decode(store.get(self._key(secret)))

    def pop(self, secret: str) -> T | None:
        """Of any number who try at once, only one gets the value."""
        with _store() as store:
            return self._decode(store.getdel(self._key(secret)))

    def _key(self, secret: str) -> str:
        return f"console:{self._name}:{digest(secret).hex()}"

    def _decode(self, data: bytes | str | None) -> T | None:
        return self._shape.validate_json(data) if data else None


@contextmanager
def _store() -> Iterator[Redis]:
    try:
        yield redis()
    except RedisError as error:
        raise Unavailable("Redis, which holds the console's sessions, does not answer") from error
