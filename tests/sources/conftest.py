import pytest

from connectors.sources import client
from tests.sources.servers import run_fake, run_gitea


@pytest.fixture
def fake():
    with run_fake() as server:
        yield server


@pytest.fixture(scope="session")
def gitea():
    with run_gitea() as server:
        yield server


@pytest.fixture(autouse=True)
def _retry_at_once(monkeypatch):
    monkeypatch.setattr(client, "BACKOFF_SECONDS", 0)
