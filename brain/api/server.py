"""The ASGI application, and `brain serve`, which runs it in the foreground."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI

from brain import inference
from brain.access.owner import ensure_owner
from brain.api import answers, bundles, errors, monitoring, scim
from brain.api.mcp_endpoint import McpEndpoint, resource_metadata
from brain.api.routes import ROUTES, router
from brain.console import site
from brain.errors import LARGEST_REQUEST
from brain.home import Home
from brain.inference.downloads import obtain
from brain.logs import configure_logging
from brain.operations.upgrade import upgrade
from brain.settings import ANSWER_CHECKER
from brain.store import embedding_models
from brain.store.postgres import transaction
from brain.store.volatile import redis_url
from brain.web.hosts import METADATA_PATH


def serve(host: str, port: int) -> None:
    configure_logging()
    redis_url()  # to fail now if it is not set
    upgrade()
    ensure_owner(Home.current())
    _warm_models()
    # The access log would hold query strings, and those hold what people ask.
    uvicorn.run(create_app(), host=host, port=port, log_config=None, access_log=False, timeout_graceful_shutdown=2)


def _warm_models() -> None:
    inference.prepare()
    obtain(ANSWER_CHECKER, patience=0)
    with transaction() as db:
        embedder = embedding_models.local_model(embedding_models.active(db))
    inference.reranker().score("warm", inference.embedder(embedder).name)


def create_app() -> FastAPI:
    endpoint = McpEndpoint()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with endpoint.transport.run():
            yield

    app = FastAPI(
        title="Company Brain",
        version=version("company-brain"),
        lifespan=lifespan,
        max_body_size=LARGEST_REQUEST,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        # These pages load scripts from other hosts, so only the OpenAPI document is served.
        docs_url=None,
        redoc_url=None,
    )
    errors.install(app)
    app.include_router(router(ROUTES))
    app.include_router(monitoring.router)
    app.add_api_route(METADATA_PATH, resource_metadata, include_in_schema=False)
    for path in ("/mcp", "/mcp/"):
        app.add_route(path, endpoint)  # type: ignore[arg-type]
    site.install(app)
    app.include_router(bundles.router)
    app.include_router(answers.router)
    app.include_router(scim.router)
    app.add_middleware(monitoring.MetricsMiddleware)
    return app
