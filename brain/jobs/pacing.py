"""Workers give way to the brain's own searches on the same machine, and to nothing else.

A low priority would make them give way to every program, and beside a busy one they would hardly run. So a search
leaves a mark in Redis, and a worker that sees it rests between pieces of its work.
"""

import platform
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from redis import RedisError

from brain.store.volatile import redis

MARK_MILLISECONDS = 300
SHORTEST_TURN, LONGEST_REST, POLL_SECONDS = 0.05, 0.5, 0.02
REST_FACTOR = 6  # so that work goes on, however many searches there are

_resumed = 0.0


def announce_search() -> None:
    with suppress(RedisError):
        redis().set(_mark(), "", px=MARK_MILLISECONDS)


def give_way() -> None:
    """Rest while searches go on, for a time in proportion to the work since the last rest."""
    global _resumed
    now = time.monotonic()
    if (worked := now - _resumed) < SHORTEST_TURN:
        return
    until = now + min(REST_FACTOR * worked, LONGEST_REST)
    with suppress(RedisError):
        while time.monotonic() < until and redis().exists(_mark()):
            time.sleep(POLL_SECONDS)
    _resumed = time.monotonic()


@cache
def _mark() -> str:
    """Containers on one machine have different names, and the same boot."""
    boot = Path("/proc/sys/kernel/random/boot_id")
    return f"searching:{boot.read_text().strip() if boot.exists() else platform.node()}"
