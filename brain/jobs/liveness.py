"""Whether Redis, the workers and the schedule are at work.

A worker's main process and the schedule each leave a heartbeat in Redis. Neither runs jobs, so a worker that is busy
for an hour still counts as alive. All times are on Redis's clock, since the hosts' clocks may differ.
"""

import ssl
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import cast

from redis import AuthenticationError, RedisError
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from brain.store import tables as t
from brain.store.volatile import redis

REDIS, WORKER, SCHEDULE = "redis", "worker", "schedule"
SWEEP = "brain.sweep"
HEARTBEATS, FAILING_SINCE = "heartbeats", "failing-since"
HEARTBEAT_SECONDS = 5
SILENCE_SECONDS = 30

START = "brain up; or on a server, brain worker"
RESTART = "brain down, then brain up; or on a server, restart brain worker"


@dataclass(frozen=True)
class Outage:
    kind: str
    summary: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.summary}. Mend it with: {self.remedy}"


def record_heartbeat(process: str) -> None:
    with suppress(RedisError):
        redis().hset(HEARTBEATS, process, str(_now()))


def record_outcome(task: str, *, succeeded: bool) -> None:
    with suppress(RedisError):
        if succeeded:
            redis().hdel(FAILING_SINCE, task)
        else:
            redis().hsetnx(FAILING_SINCE, task, str(_now()))


def redis_outage() -> Outage | None:
    try:
        redis().ping()
    except RedisError as error:
        return _describe_redis_error(error)
    return None


def find_outage() -> Outage | None:
    """The first thing that keeps jobs from being run or recovered. Whatever depends on it is down too."""
    try:
        if _is_silent(WORKER):
            return Outage(WORKER, "No worker is running, so no source is understood", START)
        if _is_silent(SCHEDULE):
            return Outage(SCHEDULE, "The schedule has stopped, so nothing is watched and no job is recovered", RESTART)
    except RedisError as error:
        return _describe_redis_error(error)
    return failing_tasks().get(SWEEP)


def failing_tasks() -> dict[str, Outage]:
    """The scheduled tasks that have failed each time for a while."""
    outages = {}
    with suppress(RedisError):
        for name, since in redis().hgetall(FAILING_SINCE).items():
            if _now() - int(since) > SILENCE_SECONDS:
                task = cast(bytes, name).decode()
                summary = f"The scheduled task {task} keeps failing; the worker's log has the cause"
                outages[task] = Outage("upkeep", summary, RESTART)
    return outages


def explain_wait(db: Session) -> str | None:
    """Why waiting for jobs is of no use, if it is not. Workers go on without the schedule until a job is lost."""
    if (outage := find_outage()) is None:
        return None
    touched = select(func.max(t.Job.updated_at) > func.now() - timedelta(seconds=SILENCE_SECONDS))
    if outage.kind not in (REDIS, WORKER) and db.scalar(touched):
        return None
    return str(outage)


def _is_silent(process: str) -> bool:
    """A Redis that has just started holds no heartbeat, so the silence counts from the first time that we look."""
    now = _now()
    redis().hsetnx(HEARTBEATS, process, str(now))
    return now - int(redis().hget(HEARTBEATS, process) or now) > SILENCE_SECONDS


def _now() -> int:
    seconds, _ = redis().time()
    return int(seconds)


def _describe_redis_error(error: RedisError) -> Outage:
    """The error's own text holds the server's address, and anyone may ask whether the brain is ready."""
    if isinstance(error.__context__, ssl.SSLCertVerificationError):
        remedy = "name its authority with ?ssl_ca_certs=FILE in BRAIN_REDIS_URL, and use the host that it is for"
        return Outage(REDIS, "Redis's certificate is not trusted, or is for another host", remedy)
    if isinstance(error, AuthenticationError):
        return Outage(REDIS, "Redis refuses the user or password", "correct BRAIN_REDIS_URL")
    return Outage(REDIS, "Redis does not answer, so no job reaches a worker", "brain up; or on a server, start Redis")
