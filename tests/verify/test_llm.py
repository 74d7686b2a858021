import json

import pytest

from brain.access.caller import OWNER, Caller
from brain.claims.statements import Stance, Statement
from brain.inference.llm import BadReply, Chat
from brain.verify.llm import ask_for_stances
from brain.verify.report import verify
from brain.verify.views import Verification
from tests.chat import completion, serving_chat
from tests.harness import configured

BEGAN, ENDED = Statement("The outage began at 09:00."), Statement("The outage ended at 11:10.")
CLAIM = "The outage lasted 130 minutes."


def ruling(quote, passage=1):
    return json.dumps({"findings": [{"passage": passage, "quote": quote, "stance": "supports"}]})


@pytest.fixture
def server():
    with serving_chat() as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield server


def ask(server, *replies):
    server.replies = replies
    return ask_for_stances(Chat(server.url, "small", attempts=1), CLAIM, [BEGAN, ENDED])


@pytest.mark.parametrize(
    "message",
    [
        {"content": ruling("ended at 11:10"), "reasoning": "Let me subtract."},
        {"content": f"<think>Is it {{130}}?</think>\n{ruling('ended at 11:10')}"},
        {"content": "", "reasoning": ruling("ended at 11:10")},
    ],
)
def test_a_thinking_model_is_asked_not_to_think_and_its_thoughts_are_dropped(server, message):
    assert ask(server, completion(**message)) == {ENDED: Stance.SUPPORTS}
    assert server.requests[0][2]["reasoning_effort"] == "none"


def test_an_endpoint_that_refuses_the_option_is_asked_without_it(server):
    assert ask(server, 400, completion(content=ruling("began at 09:00"))) == {BEGAN: Stance.SUPPORTS}
    assert "reasoning_effort" not in server.requests[1][2]


@pytest.mark.parametrize("reply", [ruling("lasted 130 minutes"), ruling("ended at 11:10", passage=2), ruling("")])
def test_a_quote_must_be_in_its_passage(server, reply):
    with pytest.raises(BadReply, match="quote"):
        ask(server, completion(content=reply))


def test_the_model_judges_within_the_ceiling_and_the_local_one_stands_in(brain, server):
    brain.load(brain.write("open.md", f"{BEGAN.text} {ENDED.text}"))
    brain.load(brain.write("closed.md", "A contractor was blamed for the outage."), classification="confidential")
    server.replies = [completion(content=ruling("ended at 11:10")), completion(content=ruling("took 130 minutes"))]
    with configured(llm_url=server.url, llm_model="small"):
        judged, invented = (verify(Caller(OWNER), Verification(claim=CLAIM)) for _ in range(2))
    assert (judged.verdict, judged.supporting[0].statement, judged.warnings) == ("supported", ENDED.text, [])
    assert "contractor" not in str(server.requests)
    assert invented.verdict == "unknown"
    assert "its quote was not in the passage" in invented.warnings[-1]
