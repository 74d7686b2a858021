"""Two API processes and two workers on one PostgreSQL, Redis and S3 bucket. Each has an empty home of its own."""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import psycopg
from botocore.session import Session  # type: ignore[import-untyped]

from benchmarks.servers import HOST, free_port, listens, serving
from brain.client import Client
from brain.home import Home
from brain.runtime import BRAIN, databases
from brain.runtime.daemon import Daemon
from brain.settings import settings

WORKERS = ("worker-1", "worker-2")
BUCKET = "sources"
WARMING_ROUNDS = 20

# A job's row does not say who holds it, so each new lease is noted with the name of the connection that took it.
NOTE_CLAIMS = """
    CREATE TABLE claims (job uuid, stage text, attempt int, worker text);
    CREATE FUNCTION note_claim() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO claims VALUES (new.id, new.stage, new.attempts, current_setting('application_name'));
        RETURN NULL;
    END $$;
    CREATE TRIGGER note_claim AFTER UPDATE ON jobs FOR EACH ROW
        WHEN (new.lease IS NOT NULL AND new.lease IS DISTINCT FROM old.lease) EXECUTE FUNCTION note_claim();
"""


@dataclass(frozen=True)
class Cluster:
    folder: Path
    apis: list[Client]
    s3: Any
    db: psycopg.Connection[Any]

    def upload(self, space: str, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            self.s3.put_object(Bucket=BUCKET, Key=f"{space.lstrip('/')}/{name}", Body=content)

    def start(self, space: str) -> str:
        self.apis[0].post("/artifacts", uris=[f"s3://{BUCKET}{space}/"], space=space)
        return str(self.apis[0].post("/understand", space=space)["since"])

    def left(self, space: str, since: str, until: str = "finished") -> int:
        progress = self.apis[1].post("/understand/progress", space=space, since=since)
        if failed := [artifact["reason"] for artifact in progress["artifacts"] if artifact["status"] == "failed"]:
            raise RuntimeError(failed[0])
        return int(progress["total"] - progress[until])

    def wait(self, space: str, since: str, until: str = "finished") -> None:
        while self.left(space, since, until):
            if self.db.execute("SELECT FROM jobs HAVING max(updated_at) < now() - interval '2 minutes'").rowcount:
                raise RuntimeError("no worker takes the jobs")
            time.sleep(0.2)

    def load(self, space: str, files: Mapping[str, bytes]) -> None:
        self.upload(space, files)
        self.wait(space, self.start(space))

    def steps(self) -> dict[str, int]:
        """How many each worker has taken."""
        return dict(self.db.execute("SELECT worker, count(*) FROM claims GROUP BY worker ORDER BY worker").fetchall())

    def repeated_jobs(self) -> int:
        """Those with a second attempt at a step, or a second indexing. Embedding takes a step for each slice."""
        repeated = "max(attempt) > 1 OR count(*) FILTER (WHERE stage = 'index') > 1"
        return self.db.execute(f"SELECT FROM claims GROUP BY job HAVING {repeated}").rowcount

    def errors(self) -> list[str]:
        lines = (line for log in self.folder.glob("*/logs/*.log") for line in log.read_text().splitlines())
        return [line for line in lines if '"level": "error"' in line]


@contextmanager
def running(folder: Path, *, processes_a_worker: int = 1) -> Iterator[Cluster]:
    with ExitStack() as stack:
        home = Home(folder / "databases")
        stack.callback(databases.stop, home)
        servers = databases.start(home)
        s3, aws = stack.enter_context(_bucket(Home(folder / "bucket")))
        env = {name: value for name, value in os.environ.items() if not name.startswith(("BRAIN_", "AWS_"))} | aws
        env |= {"BRAIN_DATABASE_URL": servers.database_url, "BRAIN_REDIS_URL": servers.redis_url}
        env |= {"BRAIN_CACHE": str(settings().cache.absolute()), "BRAIN_WORKERS": str(processes_a_worker)}
        apis = stack.enter_context(_processes(folder, env))
        db = stack.enter_context(psycopg.connect(servers.database_url, autocommit=True))
        db.execute(NOTE_CLAIMS)
        cluster = Cluster(folder, apis, s3, db)
        _warm_up(cluster)
        yield cluster


@contextmanager
def _bucket(home: Home) -> Iterator[tuple[Any, dict[str, str]]]:
    """A client, and the variables that lead a brain to the same server."""
    port = free_port()
    url = f"http://{HOST}:{port}"
    keys = {"aws_access_key_id": "local", "aws_secret_access_key": "local"}
    aws = {name.upper(): value for name, value in keys.items()} | {
        "AWS_ENDPOINT_URL": url,
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    command = [sys.executable, "-m", "moto.server", "-H", HOST, "-p", str(port)]
    with (
        serving(Daemon(home, "s3"), command, os.environ) as server,
        closing(Session().create_client("s3", "us-east-1", endpoint_url=url, **keys)) as s3,
    ):
        server.wait_until(lambda: listens(port))
        s3.create_bucket(Bucket=BUCKET)
        yield s3, aws


@contextmanager
def _processes(folder: Path, env: dict[str, str]) -> Iterator[list[Client]]:
    """All four start at once, on an empty database. Gives the owner's client of each API."""
    with ExitStack() as stack:

        def start(name: str, *arguments: str) -> Daemon:
            own = env | {"BRAIN_HOME": str(folder / name), "PGAPPNAME": name}
            return stack.enter_context(serving(Daemon(Home(folder / name), name), [*BRAIN, *arguments], own))

        ports = {name: free_port() for name in ("api-1", "api-2")}
        apis = {port: start(name, "serve", "--port", str(port)) for name, port in ports.items()}
        for name in WORKERS:
            start(name, "worker")
        for port, api in apis.items():
            api.wait_until(partial(listens, port))
        yield [Client(f"http://{HOST}:{port}", api.home.token_file.read_text().strip()) for port, api in apis.items()]


def _warm_up(cluster: Cluster) -> None:
    """Load a few notes at a time until both workers have loaded the embedder, and then start counting afresh."""
    for number in range(WARMING_ROUNDS):
        cluster.load(f"/warm/{number}", {f"{box}.md": f"Shelf {number} holds box {box}.".encode() for box in "abcd"})
        if cluster.db.execute("SELECT DISTINCT worker FROM claims WHERE stage = 'enrich'").rowcount == len(WORKERS):
            cluster.db.execute("TRUNCATE claims")
            return
    raise RuntimeError("one of the workers takes no jobs")
