"""For load balancers and container health checks. They take no token, and tell only which part is down."""

from fastapi import APIRouter
from sqlalchemy import select

from brain.errors import Unavailable
from brain.jobs import liveness
from brain.store import tables as t
from brain.store.postgres import transaction

router = APIRouter(tags=["probes"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    return {"status": "alive"}


@router.get("/readyz")
def ready(workers: bool = True) -> dict[str, str]:
    """Whether the whole brain is at work. With `workers=false`, only whether this API can reach both databases."""
    try:
        with transaction() as db:
            db.execute(select(t.PolicyVersion.number))
    except Unavailable as error:
        raise Unavailable("PostgreSQL does not answer") from error
    if outage := liveness.find_outage() if workers else liveness.redis_outage():
        raise Unavailable(str(outage))
    return {"status": "ready"}
