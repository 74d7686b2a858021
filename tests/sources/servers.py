"""Services on loopback: backlot, a real Gitea, and fakes for what those lack."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from urllib.parse import parse_qsl, unquote, urlsplit

import httpx2

from brain.runtime import account, programs

BACKLOT_TOKEN = "admin-service-token"
BACKLOT_PATHS = {
    "slack": "/slack/api",
    "drive": "/drive/v3",
    "github": "/github",
    "confluence": "/atlassian/wiki",
    "jira": "/atlassian",
}
GITEA_PASSWORD = "correct-horse-battery"
GITEA_SETTINGS = """
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$2$32
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
"""


class Backlot:
    """A stand-in for Slack, Drive, GitHub, Confluence and Jira. `load` changes what it holds, and keeps its address."""

    def __init__(self, folder):
        self._folder, self._port, self._running = folder, _find_free_port(), ExitStack()
        self.base = f"http://127.0.0.1:{self._port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def url(self, kind):
        return self.base + BACKLOT_PATHS[kind]

    def load(self, records, departments):
        """`departments` gives each group the emails of its people. Give a record a `doc_id` to keep its id."""
        self.stop()
        corpus, roster = self._folder / "corpus.jsonl", self._folder / "roster.yaml"
        corpus.write_text("\n".join(map(json.dumps, records)))
        people = {
            name: [{"name": email.partition("@")[0].title(), "email": email} for email in emails]
            for name, emails in departments.items()
        }
        roster.write_text(json.dumps({"departments": people}))
        backlot, data = [sys.executable, "-m", "backlot"], ["--data-dir", self._folder / "data"]
        environment = os.environ | {"BACKLOT_TELEMETRY": "0"}
        _run([*backlot, "import", corpus, "--roster", roster, *data], env=environment)
        serve = [*backlot, "serve", "--host", "127.0.0.1", "--port", str(self._port), "--log-level", "error", *data]
        self._running.enter_context(_serve(serve, f"{self.base}/health", env=environment))
        self.tokens = {user["email"]: user["token"] for user in httpx2.get(f"{self.base}/_meta/users").json()["users"]}

    def stop(self):
        self._running.close()


@dataclass
class Gitea:
    """Its admin is `root`, whose token is `token`. Everyone's password is GITEA_PASSWORD."""

    base: str
    token: str
    client: httpx2.Client

    @property
    def url(self):
        return f"{self.base}/api/v1"

    def call(self, method, path, /, sudo=None, **body):
        headers = {"Authorization": f"Bearer {self.token}"} | ({"Sudo": sudo} if sudo else {})
        reply = self.client.request(method, f"{self.url}/{path}", headers=headers, json=body or None)
        assert reply.is_success, reply.text
        return reply.json() if reply.content else None

    def add_user(self, name):
        email = f"{name}@oak.test"
        self.call(
            "POST", "admin/users", username=name, email=email, password=GITEA_PASSWORD, must_change_password=False
        )


def install_gitea():
    return programs.install(["gitea=1.25.5"], cache=account.programs_cache())


@contextmanager
def run_gitea():
    """Gitea refuses root, and no other user may enter pytest's folders, so it has one of its own."""
    programs_folder, port, user = install_gitea(), _find_free_port(), account.setup_user()
    with TemporaryDirectory(prefix="gitea-") as name, httpx2.Client(timeout=60) as client:
        folder = Path(name)
        (folder / "app.ini").write_text(GITEA_SETTINGS.format(port=port))
        account.change_owner(folder, user)
        environment = {"HOME": name, "USER": "git", "PATH": f"{programs_folder}:{os.environ['PATH']}"}
        options = {"user": user, "cwd": folder, "env": environment}
        gitea = [programs_folder / "gitea", "--work-path", folder, "--config", folder / "app.ini"]
        with _serve([*gitea, "web"], f"http://127.0.0.1:{port}/api/healthz", **options):
            admin = ["--admin", "--username", "root", "--email", "root@oak.test", "--password", GITEA_PASSWORD]
            created = _run([*gitea, "admin", "user", "create", *admin, "--access-token"], **options)
            yield Gitea(f"http://127.0.0.1:{port}", re.search(r"\b[0-9a-f]{40}\b", created)[0], client)


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes


@dataclass
class Reply:
    """A `body` that is not bytes is sent as JSON."""

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        target = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.command, unquote(target.path), dict(parse_qsl(target.query)), self.headers, body)
        self.server.calls.append(call)
        reply = self.server.routes.get(call.path, Reply({}, 404))
        reply = reply(call) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        self.send_response_only(reply.status)
        for name, value in ({"Date": self.date_time_string()} | reply.headers).items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # the client may have given up
            self.end_headers()
            self.wfile.write(reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode())

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextmanager
def run_fake(routes=None):
    """A server whose `routes` give each path a body, a `Reply`, or a function of the `Call`. It keeps its `calls`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.routes, server.calls, server.url = routes or {}, [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def _find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _run(command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def _serve(command, health_url, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as server, httpx2.Client() as client:
        try:
            while not _is_healthy(client, health_url):
                assert server.poll() is None, f"{command} ended before it served"
                time.sleep(0.1)
            yield
        finally:
            server.kill()


def _is_healthy(client, url):
    with suppress(httpx2.TransportError):
        return client.get(url).is_success
    return False
