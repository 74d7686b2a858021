"""Health probes, metrics and the request log.

The probes are for load balancers, so they take no token and tell only which part is down. A request is counted and
logged by its route's template, since a path or a query string may hold names and questions.
"""

import logging
import time
from http import HTTPMethod
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from sqlalchemy import select
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from brain.access.caller import Caller
from brain.access.transactions import command
from brain.api.callers import caller_of
from brain.errors import Unavailable
from brain.jobs import liveness
from brain.operations.backlog import measure_system
from brain.store import tables as t
from brain.store.postgres import transaction

POLLED = ("/healthz", "/readyz", "/metrics")

_registry = CollectorRegistry()
_requests = Counter("brain_requests", "Requests answered.", ["method", "route", "status"], registry=_registry)
_latency = Histogram("brain_request_seconds", "Time taken to answer.", ["method", "route"], registry=_registry)
_jobs = Gauge("brain_jobs", "Jobs in the whole brain.", ["state"], registry=_registry)
_queues = Gauge("brain_queue_depth", "Jobs that wait for a worker.", ["stage"], registry=_registry)
_database = Gauge("brain_database_bytes", "The size of the database.", registry=_registry)

log = logging.getLogger(__name__)
router = APIRouter(tags=["probes"])


class MetricsMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status = 500
        started = time.perf_counter()

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, noting_status)
        finally:
            _observe(scope, status, time.perf_counter() - started)


def _observe(scope: Scope, status: int, seconds: float) -> None:
    route = getattr(scope.get("route"), "path", "other")
    method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
    _requests.labels(method, route, status).inc()
    _latency.labels(method, route).observe(seconds)
    fields = {"method": method, "route": route, "status": status, "milliseconds": round(seconds * 1000, 1)}
    log.log(logging.DEBUG if route in POLLED and status == 200 else logging.INFO, "request", extra={"fields": fields})


@router.get("/metrics", response_class=Response)
def metrics(caller: Annotated[Caller, Depends(caller_of)]) -> Response:
    """For Prometheus, with the token of an admin of `/`. Requests are this process's own."""
    with command(caller) as change:
        change.require_root_admin()
    system = measure_system()
    for state, count in system.jobs.items():
        _jobs.labels(state).set(count)
    for stage, count in system.queues.items():
        _queues.labels(stage).set(count)
    _database.set(system.database_bytes)
    return Response(generate_latest(_registry), media_type=CONTENT_TYPE_LATEST)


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
