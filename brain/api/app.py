"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from brain.api import errors, probes
from brain.api.mcp_endpoint import McpEndpoint, resource_metadata
from brain.api.route import router
from brain.api.routes import ROUTES
from brain.console import site
from brain.errors import LARGEST_REQUEST
from brain.web.hosts import METADATA_PATH


def create_app() -> FastAPI:
    gate = McpEndpoint()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with gate.transport.run():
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
    app.include_router(probes.router)
    app.add_api_route(METADATA_PATH, resource_metadata, include_in_schema=False)
    for path in ("/mcp", "/mcp/"):
        app.add_route(path, gate)  # type: ignore[arg-type]
    site.install(app)
    return app
