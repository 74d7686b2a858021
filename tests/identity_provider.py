"""An OpenID provider's discovery document and keys, on loopback."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.algorithms import ECAlgorithm

AUDIENCE = "company-brain"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer, self.keys = f"http://127.0.0.1:{self.server_port}", {}
        self.rotate()

    def rotate(self):
        self.keys = {f"key{time.time_ns()}": ec.generate_private_key(ec.SECP256R1())}

    def mint(self, key=None, **claims):
        [(kid, own)], now = self.keys.items(), int(time.time())
        usual = {
            "iss": self.issuer,
            "aud": AUDIENCE,
            "sub": "17",
            "email": "ana@example.com",
            "iat": now,
            "exp": now + 600,
        }
        return jwt.encode(usual | claims, key or own, "ES256", {"kid": kid})


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, keys = self.server.issuer, self.server.keys.items()
        jwks = [ECAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": kid, "alg": "ES256"} for kid, key in keys]
        self.reply({"keys": jwks} if self.path == "/keys" else {"issuer": issuer, "jwks_uri": f"{issuer}/keys"})

    def reply(self, document):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(document).encode())

    def log_message(self, *_):
        pass


@contextmanager
def identity_provider():
    with Provider() as provider:
        Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield provider
        finally:
            provider.shutdown()
