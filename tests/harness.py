"""Drive a running brain as its users do."""

import json
import os
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import anyio
import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from benchmarks.servers import free_port
from brain.client import Client
from brain.demo.writers import write_log, write_workbook
from brain.errors import Unavailable
from brain.home import Home
from brain.settings import settings

MARCH = datetime(2026, 3, 4, 9, tzinfo=UTC)
OTHER_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
BRAIN = [sys.executable, "-m", "brain"]


@contextmanager
def configured(**values):
    """Set BRAIN_* variables for this process and those that it starts."""
    with patch.dict(os.environ, {f"BRAIN_{name.upper()}": str(value) for name, value in values.items()}):
        settings.cache_clear()
        yield
    settings.cache_clear()


def eventually(check, seconds=90):
    started = time.monotonic()
    while not (result := check()):
        waited = time.monotonic() - started
        assert waited < seconds, "it never came true"
        time.sleep(min(0.03 + waited / 8, 1))  # each check takes processor time from the work that it waits for
    return result


def quotes(citations):
    return [citation["quote"] for citation in citations]


@dataclass
class Brain:
    home: Home
    url: str
    folder: Path

    @property
    def owner(self):
        return Client(self.url, self.home.token_file.read_text().strip())

    def write(self, name, text=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def log(self, name, *turns, start=MARCH):
        write_log(path := self.write(name), start, turns)
        return path

    def workbook(self, name, **sheets):
        write_workbook(path := self.write(name), sheets)
        return path

    def register(self, path, space="/acme", client=None, **options):
        return (client or self.owner).post("/artifacts", uris=[str(path)], space=space, **options)["artifacts"]

    def understand(self, client=None, **selection):
        client = client or self.owner
        since = client.post("/understand", **selection)["since"]

        def finished():
            progress = client.post("/understand/progress", since=since, **selection)
            return progress["built"] and progress

        return eventually(finished)

    def load(self, path, space="/acme", **options):
        """Register and understand, and give the first artifact's id."""
        first, *_ = self.register(path, space, **options)
        self.understand()
        return first["id"]

    def edit(self, op, client=None, **fields):
        return (client or self.owner).post("/policy", edits=[{"op": op, **fields}])

    def allow(self, subject, action, space):
        self.edit("allow", subject=subject, action=action, space=space)

    def user(self, name, clearance="internal", **grants):
        """`brain.user("ana", read="/acme")` gives a client with her token."""
        self.edit("add_user", name=name, clearance=clearance)
        for action, space in grants.items():
            self.allow(f"user:{name}", action, space)
        return self.token(user=name)

    def token(self, client=None, **options):
        return Client(self.url, (client or self.owner).post("/tokens", **options)["token"])

    def search(self, query, client=None, **options):
        return (client or self.owner).post("/search", query=query, **options)["results"]

    def pack(self, task, client=None, **options):
        return (client or self.owner).post("/context", task=task, **options)

    def cli(self, *arguments, status=0, stdin=None, **env):
        command = [*BRAIN, *map(str, arguments)]
        done = subprocess.run(
            command, env=os.environ | env, cwd=self.folder, input=stdin, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    def cli_json(self, *arguments, **options):
        return json.loads(self.cli(*arguments, "--json", **options).stdout)

    @asynccontextmanager
    async def mcp(self, client=None, **options):
        client = client or self.owner
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {client.token}"}, timeout=60) as http,
            mcp.Client(streamable_http_client(f"{client.url}/mcp", http_client=http), **options) as session,
        ):
            yield session

    def call_tool(self, name, client=None, **arguments):
        async def call():
            async with self.mcp(client) as session:
                return await session.call_tool(name, arguments)

        return anyio.run(call)

    @contextmanager
    def second_api(self, **values):
        """Another API process on the same databases, with these settings. Gives its URL."""
        port, env = free_port(), {f"BRAIN_{name.upper()}": str(value) for name, value in values.items()}
        with subprocess.Popen([*BRAIN, "serve", "--port", str(port)], env=os.environ | env) as process:

            def answers():
                assert process.poll() is None
                with suppress(Unavailable):
                    return Client(url, "none").request("GET", "/readyz")

            try:
                url = f"http://127.0.0.1:{port}"
                eventually(answers)
                yield url
            finally:
                process.terminate()
