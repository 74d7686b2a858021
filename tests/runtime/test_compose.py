"""The compose file, checked without a Docker engine: as Compose reads it, and with its commands as local processes."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from brain.home import Home
from brain.runtime import databases, postgres, programs, redis
from brain.runtime.daemon import Daemon, lock_home
from brain.settings import settings
from tests.runtime.processes import THROWAWAY_UID, as_root, unconfigured

ROOT = Path(__file__).parents[2]
ENTRYPOINT = json.loads(re.search(r"^ENTRYPOINT (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])
LOCAL = unconfigured() | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.fixture(scope="module")
def compose_config(tmp_path_factory):
    compose = programs.install(["docker-compose"], cache=settings().cache) / "docker-compose"
    project = tmp_path_factory.mktemp("project")  # away from any .env in the checkout
    shutil.copy(ROOT / "docker-compose.yml", project)
    command = [compose, "config", "--format", "json"]
    return lambda **env: subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return tmp_path_factory.mktemp("company files")


@pytest.fixture(scope="module")
def services(compose_config, sources):
    result = compose_config(BRAIN_SOURCES=str(sources))
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


def mounts(service):
    return {volume["target"]: volume for volume in service["volumes"]}


def test_sources_must_be_named(compose_config):
    result = compose_config()
    assert result.returncode != 0
    assert "BRAIN_SOURCES" in result.stderr


def test_only_the_api_is_published_and_only_on_loopback(services):
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert published == [("api", "127.0.0.1")]


def test_the_databases_have_no_network_and_there_is_no_password(services):
    assert services["postgres"]["network_mode"] == services["redis"]["network_mode"] == "none"
    assert not re.search(r"password|://[^/@]*:[^/@]*@", json.dumps(services), re.IGNORECASE)


def test_services_start_in_order_of_health(services):
    assert {name for name, service in services.items() if service["healthcheck"]["test"]} == set(services)
    waits = {
        (name, other)
        for name, service in services.items()
        for other, wait in service.get("depends_on", {}).items()
        if wait["condition"] == "service_healthy"
    }
    assert waits == {("api", "postgres"), ("api", "redis"), ("worker", "api")}


@pytest.mark.parametrize("name", ["api", "worker"])
def test_sources_are_read_only_at_the_same_path(services, sources, name):
    mount = mounts(services[name])[str(sources)]
    assert (mount["source"], mount["read_only"]) == (str(sources), True)
    assert services[name]["environment"]["BRAIN_SOURCES"] == str(sources)


def test_data_and_sockets_are_on_volumes(services):
    api = services["api"]
    for target in (api["environment"]["BRAIN_HOME"], api["environment"]["BRAIN_CACHE"]):
        assert mounts(api)[target]["type"] == "volume"
    assert mounts(services["postgres"])["/var/lib/postgresql"]["type"] == "volume"
    assert mounts(api)["/run/postgresql"]["source"] == mounts(services["postgres"])["/var/run/postgresql"]["source"]
    assert mounts(api)["/run/redis"]["source"] == mounts(services["redis"])["/data"]["source"]


def test_the_databases_are_tuned_like_the_embedded_ones(services):
    assert {f"--{name}={value}" for name, value in postgres.TUNING.items()} <= set(services["postgres"]["command"])
    assert tuple(services["postgres"]["environment"]["POSTGRES_INITDB_ARGS"].split()) == postgres.LOCALE
    options = services["redis"]["command"][1:]
    given = {name.removeprefix("--"): value for name, value in zip(options[::2], options[1::2], strict=True)}
    assert redis.TUNING.items() <= given.items()


def test_optional_settings_are_passed_on(compose_config):
    optional = {f"BRAIN_{name}": name for name in ("ALLOWED_HOSTS", "PUBLIC_URL", "OIDC_ISSUER", "OIDC_AUDIENCE")}
    services = json.loads(compose_config(BRAIN_SOURCES="/srv/files", **optional).stdout)["services"]
    assert optional.items() <= services["api"]["environment"].items()


@as_root
def test_the_entry_point_becomes_the_owner_of_the_sources(tmp_path):
    folders = {f"BRAIN_{name}": tmp_path / name for name in ("SOURCES", "HOME", "CACHE")}
    folders["BRAIN_SOURCES"].mkdir(mode=0o700)
    os.chown(folders["BRAIN_SOURCES"], THROWAWAY_UID, THROWAWAY_UID + 1)
    identity = subprocess.check_output([*ENTRYPOINT, "/bin/sh", "-c", "id -u; id -G"], env=LOCAL | folders, text=True)
    assert identity.split() == [str(THROWAWAY_UID), str(THROWAWAY_UID + 1)]
    assert {folder.stat().st_uid for folder in folders.values()} == {THROWAWAY_UID}


class LocalService:
    """A service's own command, environment and health check, with this machine's paths in place of its mounts."""

    def __init__(self, service, replacements):
        def localize(text):
            return re.sub("|".join(map(re.escape, replacements)), lambda match: replacements[match[0]], text)

        self.command = [*ENTRYPOINT, *map(localize, service["command"])]
        self.check = [localize(word) for word in service["healthcheck"]["test"][1:]]
        self.env = LOCAL | {
            name: value if name == "BRAIN_SOURCES" else localize(value)
            for name, value in service["environment"].items()
            if value
        }

    def healthy(self):
        return subprocess.run(self.check, env=self.env, capture_output=True).returncode == 0


@pytest.fixture
def deployment(services, tmp_path):
    home = Home(tmp_path / "home")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ExitStack() as cleanup:
        cleanup.callback(databases.stop, home)
        servers = databases.start(home)
        cleanup.enter_context(lock_home(home, "compose"))
        replacements = {
            "/run/postgresql": servers.database_url.partition("host=")[2],
            "/run/redis": str(Path(servers.redis_url.removeprefix("unix://")).parent),
            "/var/lib/brain": str(home.path),
            "/var/cache/brain": str(settings().cache),
            "0.0.0.0": "127.0.0.1",
            "8000": str(port),
        }
        for name in ("api", "worker"):
            service, daemon = LocalService(services[name], replacements), Daemon(home, name)
            assert not service.healthy()
            cleanup.callback(daemon.stop)
            daemon.start(service.command, env=service.env)
            daemon.wait_until(service.healthy)
        yield LocalService(services["api"], replacements).env


def test_the_three_commands_work_against_the_services(deployment, sources, tmp_path):
    (sources / "billing.md").write_text(
        "# Billing\n\nBilling moved to Kafka because the nightly batch lost invoices.\n"
    )
    token = subprocess.check_output(["brain", "token", "create"], env=deployment, text=True).strip()
    client = LOCAL | {
        "BRAIN_HOME": str(tmp_path / "client"),
        "BRAIN_URL": deployment["BRAIN_URL"],
        "BRAIN_TOKEN": token,
    }

    def brain(*arguments):
        return subprocess.run(["brain", *arguments], env=client, cwd=sources.parent, capture_output=True, text=True)

    for arguments in (["register", f"./{sources.name}", "--space", "/acme"], ["understand"]):
        result = brain(*arguments)
        assert result.returncode == 0, result.stderr
    assert "the nightly batch lost invoices" in brain("context", "why did billing move to Kafka?").stdout

    (tmp_path / "outside.md").write_text("Not below the mounted folder.")
    assert brain("register", str(tmp_path / "outside.md")).returncode == 1
    assert not (tmp_path / "client" / "postgres").exists()
