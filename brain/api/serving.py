"""`brain serve`: one API process in the foreground."""

import uvicorn

from brain import inference
from brain.access.owner import admit_owner
from brain.api.app import create_app
from brain.home import Home
from brain.logs import configure_logging
from brain.store.upgrade import upgrade
from brain.store.volatile import redis_url


def serve(host: str, port: int) -> None:
    configure_logging()
    redis_url()  # to fail now if it is not set
    upgrade()
    admit_owner(Home.current())
    inference.prepare()
    inference.reranker().score("warm", inference.embedder().name)
    # The access log would hold query strings, and those hold what people ask.
    uvicorn.run(create_app(), host=host, port=port, log_config=None, access_log=False, timeout_graceful_shutdown=2)
