"""Every client of Redis checks its certificate, against a real Redis with TLS."""

import os
import subprocess
import sys

import pytest

from benchmarks.servers import free_port, listens, serving
from brain.home import Home
from brain.runtime import databases
from brain.runtime.daemon import Daemon
from tests.runtime.processes import unconfigured

CLIENTS = """
from brain.jobs import liveness, queue
from workers.app import app

print(liveness.redis_outage() or "connected")
for connection in (queue._producer().connection_for_write(), app.connection_for_write(), app.connection_for_read()):
    try:
        connection.connect()
        print("connected")
    except Exception as error:
        print(error)
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its port, and its certificate, which it has signed itself for 127.0.0.1."""
    folder, programs, port = tmp_path_factory.mktemp("tls"), databases.installed_programs(), free_port()
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=redis",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run([programs / "openssl", *request, "-keyout", key, "-out", certificate], check=True)
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no".split()
    command = [programs / "redis-server", *options, "--tls-cert-file", certificate, "--tls-key-file", key, "--save", ""]
    with serving(Daemon(Home(folder), "redis"), command, os.environ) as daemon:
        daemon.wait_until(lambda: listens(port))
        yield port, certificate


def connect_each_client(url, **env):
    env = unconfigured() | {"BRAIN_REDIS_URL": url} | env
    return subprocess.check_output([sys.executable, "-c", CLIENTS], env=env, text=True).splitlines()


def test_a_certificate_that_nobody_vouches_for_is_refused(server):
    port, _ = server
    own, *celery = connect_each_client(f"rediss://127.0.0.1:{port}/0")
    assert "certificate is not trusted" in own
    assert ["CERTIFICATE_VERIFY_FAILED" in line for line in celery] == [True] * 3


@pytest.mark.parametrize("trusted_by", ["the system", "the URL"])
def test_a_trusted_certificate_is_accepted_only_for_its_own_host(server, trusted_by):
    port, certificate = server
    query = f"?ssl_ca_certs={certificate}" if trusted_by == "the URL" else ""
    env = {"SSL_CERT_FILE": str(certificate)} if trusted_by == "the system" else {}
    assert connect_each_client(f"rediss://127.0.0.1:{port}/0{query}", **env) == ["connected"] * 4
    own, *celery = connect_each_client(f"rediss://localhost:{port}/0{query}", **env)
    assert "another host" in own
    assert ["Hostname mismatch" in line for line in celery] == [True] * 3
