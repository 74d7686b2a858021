"""`brain serve`: one API process in the foreground."""

import uvicorn
from fastapi import FastAPI

from brain import inference
from brain.access.owner import ensure_owner
from brain.api import bundles, metrics
from brain.api.app import create_app
from brain.home import Home
from brain.logs import configure_logging
from brain.operations.upgrade import upgrade
from brain.store import embedding_models
from brain.store.postgres import transaction
from brain.store.volatile import redis_url


def serve(host: str, port: int) -> None:
    configure_logging()
    redis_url()  # to fail now if it is not set
    upgrade()
    ensure_owner(Home.current())
    _warm_models()
    # The access log would hold query strings, and those hold what people ask.
    uvicorn.run(
        _operable(create_app()), host=host, port=port, log_config=None, access_log=False, timeout_graceful_shutdown=2
    )


def _warm_models() -> None:
    inference.prepare()
    with transaction() as db:
        embedder = embedding_models.active(db)
    inference.reranker().score("warm", inference.embedder(embedder).name)


def _operable(app: FastAPI) -> FastAPI:
    app.include_router(bundles.router)
    app.include_router(metrics.router)
    app.add_middleware(metrics.MetricsMiddleware)
    return app
