"""The connection to Redis."""

from functools import cache

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from brain.errors import Invalid
from brain.settings import settings


def redis_url() -> str:
    if not (url := settings().redis_url):
        raise Invalid("set BRAIN_REDIS_URL to a Redis server, or run `brain up` to start one")
    return url


@cache
def redis() -> Redis:
    # Reads go on without Redis, so they must not wait long to learn that it is down.
    return Redis.from_url(redis_url(), socket_timeout=2, socket_connect_timeout=1, retry=Retry(NoBackoff(), 1))
