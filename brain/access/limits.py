"""How often one token may call."""

import time
from contextlib import suppress

from redis import RedisError

from brain.access.caller import Caller
from brain.errors import RateLimited
from brain.settings import settings
from brain.store.volatile import redis


def count_request(caller: Caller) -> None:
    minute, second = divmod(int(time.time()), 60)
    key, allowed = f"rate:{caller.token_id or caller.user}:{minute}", settings().rate_limit
    # The limit guards against a runaway agent. It is no reason to refuse everyone while Redis restarts.
    with suppress(RedisError), redis().pipeline() as pipeline:
        pipeline.incr(key)
        pipeline.expire(key, 120)
        count, _ = pipeline.execute()
        if count > allowed:
            raise RateLimited(f"this token has made {allowed} requests this minute (BRAIN_RATE_LIMIT)", 60 - second)
