"""The use cases run in this process, which alone is told of the local S3 server."""

import os
import socket
import subprocess
import sys
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from unittest.mock import patch

import pytest
from botocore.session import Session

from benchmarks.servers import free_port
from brain import addresses
from brain.access.caller import Caller
from brain.errors import Invalid
from brain.ingest.embed import embed_next_slice
from brain.ingest.reachability import folder_above
from brain.ingest.read.revisions import index
from brain.ingest.register.paths import Registration, register
from brain.ingest.sync.rescan import Sync, rescan
from brain.ingest.sync.rescan import sync as sync_now
from brain.lookup.search import Search, search
from brain.parsers import sandbox
from brain.store.postgres import transaction
from connectors.sources.files import buckets
from tests.harness import eventually
from tests.ingest.states import HERON, RULE, sql

OWNER = Caller("owner")


@pytest.fixture
def s3():
    port = free_port()
    aws = {
        "AWS_ACCESS_KEY_ID": "testing",
        "AWS_SECRET_ACCESS_KEY": "testing",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    others = {name: value for name, value in os.environ.items() if not name.startswith("AWS_")}

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with (
        patch.dict(os.environ, others | aws, clear=True),
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as server,
    ):
        try:
            sandbox.close()
            eventually(listens)
            with closing(Session().create_client("s3", "us-east-1")) as client:
                client.create_bucket(Bucket="docs")
                yield client, server
        finally:
            server.kill()
            sandbox.close()
            buckets._filesystem.cache_clear()
            buckets._resting_until.clear()


def found(query):
    return [(result.uri, result.quote) for result in search(OWNER, Search(query=query, limit=1)).results]


def test_a_bucket_is_followed_like_a_folder(brain, s3):
    client, server = s3
    book = brain.workbook("b.xlsx", Prices=[("Item", "Price"), ("Kettle", 40)]).read_bytes()
    objects = {"a #1.md": RULE, "b.xlsx": book, ".brainignore": "drafts/", "drafts/c.md": HERON, "~$b.xlsx": "lock"}
    for key, body in objects.items():
        client.put_object(Bucket="docs", Key=f"team/{key}", Body=body)
    note, table = register(OWNER, Registration(uris=["s3://docs/team"], space="/acme")).artifacts
    for result in (note, table):
        assert index(result.id)
        embed_next_slice(result.id)
    assert found("refunds") == [("s3://docs/team/a%20%231.md", RULE)]
    assert found("kettle") == [(table.uri, "Item: Kettle | Price: 40")]

    client.put_object(Bucket="docs", Key="team/a #1.md", Body=(edited := RULE.replace("30", "14")))
    assert (note.uri, RULE) not in found("refunds")
    index(note.id)
    client.delete_object(Bucket="docs", Key="team/a #1.md")
    client.put_object(Bucket="docs", Key="team/returns.md", Body=edited)
    with transaction() as db:
        folder = folder_above(db, note.uri)
    [moved] = rescan(folder).results
    index(note.id)
    assert (moved.id, found("refunds")) == (note.id, [("s3://docs/team/returns.md", edited)])

    server.kill()
    server.wait()
    [failure] = rescan(folder).failures
    index(note.id)
    assert "cannot be reached" in failure.reason
    assert sql(f"SELECT status, availability FROM artifacts WHERE id = '{note.id}'") == [("indexed", "unreachable")]


def test_a_sync_asks_about_no_listed_object_and_withdraws_what_is_ignored(brain, s3):
    client, _ = s3
    for key, body in {"a.md": RULE, "drafts/b.md": HERON}.items():
        client.put_object(Bucket="docs", Key=key, Body=body)
    for artifact in register(OWNER, Registration(uris=["s3://docs/"], space="/acme")).artifacts:
        index(artifact.id)
    calls = []
    buckets._filesystem().s3.meta.events.register("before-call.s3", lambda model, **_: calls.append(model.name))
    assert sync_now(OWNER, Sync()).queued == 0
    assert set(calls) == {"ListObjectsV2"}

    client.put_object(Bucket="docs", Key=".brainignore", Body="drafts/")
    assert [file.uri for file in sync_now(OWNER, Sync()).left_out] == ["s3://docs/drafts/b.md"]
    assert sql("SELECT name FROM artifacts") == [("a.md",)]


def test_a_passing_error_is_retried(s3, monkeypatch):
    statuses = [500, 200]

    class Flaky(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(statuses.pop(0))
            self.send_header("ETag", '"first"')
            self.send_header("Content-Length", "0")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Flaky) as server, monkeypatch.context() as patches:
        patches.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        Thread(target=server.serve_forever).start()
        try:
            assert addresses.read_stamp("s3://docs/a.md") == "first"
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    "uri", ["key:secret@docs/a/", "key:sec/ret@docs/", "docs/a?X-Amz-Signature=secret", "docs/a/../b/"]
)
def test_an_address_with_credentials_or_a_way_out_is_refused_and_not_repeated(uri):
    with pytest.raises(Invalid) as refusal:
        addresses.resolve(f"s3://{uri}")
    assert "secret" not in str(refusal.value)
