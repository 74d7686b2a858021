"""An OpenID provider's discovery document, keys and code flow, on loopback."""

import base64
import hashlib
import json
import secrets
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from jwt.algorithms import ECAlgorithm

AUDIENCE = "company-brain"
CLIENT_ID, CLIENT_SECRET = "console", "open-sesame"


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer, self.keys = f"http://127.0.0.1:{self.server_port}", {}
        self.grants, self.claims = {}, {}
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
        if self.path.startswith("/authorize?"):
            return self.authorize(dict(parse_qsl(urlsplit(self.path).query)))
        issuer, keys = self.server.issuer, self.server.keys.items()
        jwks = [ECAlgorithm.to_jwk(key.public_key(), as_dict=True) | {"kid": kid, "alg": "ES256"} for kid, key in keys]
        endpoints = {"jwks_uri": "keys", "authorization_endpoint": "authorize", "token_endpoint": "token"}
        discovery = {"issuer": issuer} | {name: f"{issuer}/{path}" for name, path in endpoints.items()}
        return self.reply({"keys": jwks} if self.path == "/keys" else discovery)

    def authorize(self, asked):
        """Whoever comes is signed in at once, with the provider's `claims`."""
        self.server.grants[code := secrets.token_hex()] = asked
        self.send_response(302)
        self.send_header("Location", f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}")
        self.end_headers()

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = self.server.grants.pop(form["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if (
            self.headers["Authorization"]
            != f"Basic {base64.b64encode(f'{CLIENT_ID}:{CLIENT_SECRET}'.encode()).decode()}"
        ):
            self.reply({"error": "invalid_client"}, 401)
        elif (asked.get("code_challenge"), asked.get("redirect_uri")) != (challenge.decode(), form["redirect_uri"]):
            self.reply({"error": "invalid_grant"}, 400)
        else:
            claims = {"aud": asked["client_id"], "nonce": asked["nonce"]} | self.server.claims
            self.reply({"id_token": self.server.mint(**claims)})

    def reply(self, document, status=200):
        self.send_response(status)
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
