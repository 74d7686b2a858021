"""One real stack for the whole run: PostgreSQL, Redis, the API and a worker. Each test gets it empty."""

import os

import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from sqlalchemy import delete, func, select

from brain import inference
from brain.access.owner import ensure_owner
from brain.home import Home
from brain.inference.cache import converted
from brain.parsers import sandbox
from brain.runtime import databases, stack
from brain.settings import ANSWER_CHECKER, MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER, settings
from brain.store import tables as t
from brain.store.postgres import engine, transaction
from brain.store.volatile import redis
from tests.harness import OTHER_EMBEDDER, Brain, configured
from tests.sources.servers import install_gitea, run_fake
from tests.workspace import Workspace

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


def pytest_sessionstart():
    """Download what the tests need now, since no test may reach beyond loopback."""
    for name in [name for name in os.environ if name.startswith("BRAIN_") and name != "BRAIN_CACHE"]:
        del os.environ[name]
    databases.installed_programs()
    install_gitea()
    inference.prepare()
    for model in (OTHER_EMBEDDER, settings().judge, ANSWER_CHECKER, MULTILINGUAL_EMBEDDER, MULTILINGUAL_RERANKER):
        converted(model)


@pytest.fixture(scope="session")
def running_stack(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("home"))
    try:
        with configured(rate_limit=1_000_000):
            url = stack.up(home).url
        yield home, url, databases.start(home)
    finally:
        sandbox.close()
        if engine.cache_info().currsize:
            engine().dispose()
        stack.down(home)


@pytest.fixture
def brain(running_stack, tmp_path):
    home, url, servers = running_stack
    with configured(home=home.path, database_url=servers.database_url, redis_url=servers.redis_url):
        _empty()
        ensure_owner(home)
        yield Brain(home, url, tmp_path.resolve())


@pytest.fixture
def slack():
    with run_fake() as server:
        yield Workspace(server)


@pytest.fixture(autouse=True)
def _fresh_settings():
    yield
    settings.cache_clear()


def _empty():
    with transaction() as db:
        db.execute(select(func.pg_advisory_xact_lock(func.hashtext("ledger"))))
        # First, since a worker that is still busy with the last test's files holds its lock on these rows.
        db.execute(delete(t.Artifact))
        for table in reversed(t.Base.metadata.sorted_tables):
            if table is not t.PolicyVersion.__table__:
                db.execute(delete(table))
    for key in redis().scan_iter("[^_]*:*"):
        redis().delete(key)
