import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from brain.access.caller import Caller
from brain.ask.answers import stream_answer
from brain.ask.sentences import split_sentences
from brain.ask.sources import Calculated
from brain.ask.views import Question
from tests.harness import configured

RULE = "Customers can get a refund within 30 days of delivery."
SALES = "Country,Product,Profit\n" + "".join(f"Chile,Item {n},50\nKenya,Item {n},10\n" for n in range(30))
MOST = "Which country made the most profit?"
REFUND = "Within how many days can customers get a refund?"


class Endpoint(BaseHTTPRequestHandler):
    """Plays the server's `replies` in order: a status, a text to stream, or a tool to call."""

    def do_POST(self):
        self.server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        reply = self.server.replies.pop(0)
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        deltas = []
        if isinstance(reply, str):
            deltas = [{"content": reply[at : at + 3]} for at in range(0, len(reply), 3)]
        elif isinstance(reply, tuple):
            arguments = json.dumps(reply[1])
            pieces = [{"name": reply[0], "arguments": arguments[:5]}, {"arguments": arguments[5:]}]
            deltas = [{"tool_calls": [{"index": 0, "id": "call", "function": piece}]} for piece in pieces]
        events = [*(json.dumps({"choices": [{"delta": delta}]}) for delta in deltas), "[DONE]"]
        self.wfile.write("".join(f"data: {event}\n\n" for event in events).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_an_answer_with_and_without_a_model(brain, model):
    brain.register(brain.write("refunds.md", f"# Refunds\n\n{RULE}"))
    brain.register(brain.write("pay.md", "The director's bonus is 9,000 euros."), classification="confidential")
    brain.load(brain.write("sales.csv", SALES))

    printed = brain.cli("ask", REFUND).stdout
    assert printed.startswith(f"{RULE} [1]\n\n[1] refunds.md, line 3")
    computed = brain.owner.post("/ask", question=MOST)
    assert (computed["answer"], computed["method"]) == ("Country: Chile | sum(Profit): 1500 [1]", "computed")
    unknown = brain.owner.post("/ask", question="Who won the chess tournament in Oslo?")
    assert (unknown["abstained"], unknown["citations"]) == (True, [])

    def ask(question, *replies):
        model.replies, model.requests = list(replies), []
        with configured(llm_url=f"http://127.0.0.1:{model.server_port}/v1", llm_model="scripted"):
            *sentences, answer = stream_answer(Caller("owner"), Question(question=question))
        assert answer.abstained or answer.answer == " ".join(event.sentence for event in sentences)
        assert model.replies == []
        assert "9,000" not in json.dumps(model.requests)
        return answer

    true = "Customers can get a refund within 30 days."
    written = ask(REFUND, 400, 400, f"<think>Hm.</think>{true} [1] Refunds are paid in gold [1]. {RULE} [9]")
    assert (written.answer, written.citations[0].quote, written.method) == (f"{true} [1]", RULE, "model")
    assert "2 of the model's sentences" in written.warnings[0]
    assert ask(REFUND, "Customers can get a refund within 60 days [1].").answer == f"{RULE} [1]"
    assert "HTTP 500" in ask(REFUND, 500).warnings[0]
    assert ask(REFUND, "NO ANSWER").abstained
    assert ask("How large is the director's bonus?").method == "excerpt"

    [table] = brain.owner.get("/tables")["tables"]
    sql = "SELECT sum(Profit) FROM t WHERE Country <> 'Chile'"
    calls = [("search", {"query": "director's bonus"}), ("query", {"table": table["id"], "sql": sql})]
    queried = ask("What is the total profit outside Chile?", *calls, "The total profit outside Chile is 300.")
    assert (queried.answer, queried.queries) == ("The total profit outside Chile is 300. [1]", [sql])
    assert queried.citations[0].locator == {"rows": [1, 61]}


@pytest.mark.parametrize("size", [1, 4, 999])
def test_marks_stay_with_their_sentence_however_the_reply_is_cut(size):
    reply = "It costs 3.50 a day. [1][2] Dr. Li agreed [3, 1].\n- **Done** at last.[4]"
    pieces = [reply[at : at + size] for at in range(0, len(reply), size)]
    expected = [("It costs 3.50 a day.", [1, 2]), ("Dr. Li agreed.", [3, 1]), ("Done at last.", [4])]
    assert list(split_sentences(pieces)) == expected


@pytest.mark.parametrize(
    ("sentence", "is_supported"),
    [
        ("Chile made the most profit.", True),
        ("Chile made the most profit, 1,500, followed by Kenya with 300.", True),
        ("Kenya made the most profit.", False),
        ("Kenya made the most profit, followed by Chile.", False),
        ("Chile made the most profit, 300.", False),
        ("Chile did not make the most profit.", False),
        ("Chile made the most profit because of copper.", False),
    ],
)
def test_a_sentence_may_only_restate_a_result(sentence, is_supported):
    sql = "SELECT Country, sum(Profit) FROM t GROUP BY 1 ORDER BY 2 DESC"
    result = Calculated([], sql, ["Country", "sum(Profit)"], [["Chile", 1500], ["Kenya", 300]], 2, [])
    assert result.supports(sentence, MOST) == is_supported
