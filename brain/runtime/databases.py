"""The embedded PostgreSQL and Redis of a home. Starting and stopping are idempotent and safe to race."""

from dataclasses import dataclass
from pathlib import Path

from brain.home import Home
from brain.runtime import account, postgres, programs, redis, sockets
from brain.runtime.daemon import lock_home

PACKAGES = ("postgresql 18.*", "pgvector >=0.8,<1", "redis-server 8.*")


@dataclass(frozen=True)
class Databases:
    database_url: str
    redis_url: str


def start(home: Home) -> Databases:
    return Databases(start_postgres(home), start_redis(home))


def start_postgres(home: Home) -> str:
    with lock_home(home, "databases"):
        postgres.start(home, installed_programs())
        return f"postgresql://{postgres.SUPERUSER}@/postgres?host={sockets.short_path(home) / postgres.FOLDER}"


def start_redis(home: Home) -> str:
    with lock_home(home, "databases"):
        redis.start(home, installed_programs())
        return f"unix://{sockets.short_path(home) / redis.FOLDER / redis.SOCKET}"


def stop(home: Home) -> None:
    if home.path.exists():
        with lock_home(home, "databases"):
            redis.daemon(home).stop()
            postgres.daemon(home).stop()
            sockets.remove_link(home)


def installed_programs() -> Path:
    """The folder that holds `postgres`, `psql`, `pg_dump`, `redis-server` and the rest."""
    return programs.install(PACKAGES, cache=account.programs_cache())
