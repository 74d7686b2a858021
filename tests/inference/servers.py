"""A model server on loopback that keeps all that it is sent. It answers from real models, in reverse order."""

import json
import math
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from brain import inference
from tests.harness import OTHER_EMBEDDER


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.received.append({"path": self.path, "key": self.headers["Authorization"], **request})
        status, reply = self.server.forced or (200, answer(request))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


def answer(request):
    if "input" in request:
        vectors = [3 * inference.embedder(OTHER_EMBEDDER).embed_passage(text)[:256] for text in request["input"]]
        return {"data": [{"index": n, "embedding": vector.tolist()} for n, vector in enumerate(vectors)][::-1]}
    texts = request.get("texts") or request["documents"]
    logits = [inference.reranker().score(request["query"], text) for text in texts]
    if "texts" in request:
        return [{"index": n, "score": 1 / (1 + math.exp(-logit))} for n, logit in enumerate(logits)][::-1]
    return {"results": [{"index": n, "relevance_score": logit / 2 + 7} for n, logit in enumerate(logits)][::-1]}


@contextmanager
def model_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.forced, server.url = [], None, f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
