"""A stand-in for an OpenAI-compatible chat endpoint."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

SILENCE = object()


def completion(**message):
    return json.dumps({"choices": [{"message": message}]}).encode()


class Endpoint(BaseHTTPRequestHandler):
    """Plays the server's `replies` in order and then repeats the last: a status, a raw body, a rewrite or silence."""

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.path, self.headers["Authorization"], body))
        reply = server.replies[min(len(server.requests), len(server.replies)) - 1]
        if reply is SILENCE:
            server.closing.wait()
            return
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        if isinstance(reply, str):
            reply = completion(content=json.dumps({"text": reply}))
        self.wfile.write(reply if isinstance(reply, bytes) else b"")

    def log_message(self, *_):
        pass


@contextmanager
def serving_chat():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.requests, server.closing = [], Event()
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.closing.set()
        server.shutdown()
