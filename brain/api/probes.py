"""For load balancers and container health checks. They take no token and tell nothing."""

from fastapi import APIRouter
from redis import RedisError
from sqlalchemy import select

from brain.errors import Unavailable
from brain.store import tables as t
from brain.store.postgres import transaction
from brain.store.volatile import redis

router = APIRouter(tags=["probes"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "alive"}


@router.get("/readyz")
def ready() -> dict[str, str]:
    try:
        with transaction() as db:
            db.execute(select(t.PolicyVersion.number))
        redis().ping()
    except (Unavailable, RedisError) as error:
        raise Unavailable(f"{'Redis' if isinstance(error, RedisError) else 'PostgreSQL'} does not answer") from error
    return {"status": "ready"}
