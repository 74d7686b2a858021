"""What agents do over MCP and the command line."""

import json

import anyio
import pytest

from brain.errors import Forbidden, Invalid
from brain.memory.live.buffer import MOST_ENTRIES
from brain.memory.profiles.labels import refresh_profiles
from brain.store.volatile import redis
from tests.memory.review.memories import (
    FOURTEEN,
    REFUNDS,
    THIRTY,
    agent_of,
    colleague,
    inbox,
    listed,
    propose,
    review,
    statements,
)


async def call(session, tool, /, **arguments):
    result = await session.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result.structured_content


def test_two_clients_disagree_and_a_reviewer_settles_it(brain):
    people = [colleague(brain, name, "write") for name in ("ana", "ben")]
    tokens = [brain.token(person, agent=True, allow=["write"], label="coder") for person in people]
    judge = brain.token(agent=True, allow=["review"], label="judge")

    async def scenario():
        async with brain.mcp(tokens[0]) as ana, brain.mcp(tokens[1]) as ben, brain.mcp(judge) as reviewer:
            old = await call(ana, "brain_propose", statement=THIRTY, space="/acme", session="a1")
            new = await call(ben, "brain_propose", statement=FOURTEEN, space="/acme", session="b1")
            assert (new["relation"], new["related"]) == ("new", [])
            waiting = await call(reviewer, "brain_review", action="inbox")
            disputed = [memory["statement"] for memory in waiting["memories"] if "in a conflict" in memory["why"]]
            assert sorted(disputed) == [FOURTEEN, THIRTY]
            [conflict] = (await call(reviewer, "brain_review", action="conflicts"))["conflicts"]
            await call(reviewer, "brain_review", action="resolve", conflict=conflict["id"], keep=new["id"], reason="Q2")
            pack = brain.pack(REFUNDS, tokens[0])
            assert (statements(pack["memories"]), pack["conflicts"], THIRTY in pack["text"]) == ([FOURTEEN], [], False)
            return await call(ana, "brain_explain", id=old["id"]), await call(ben, "brain_explain", id=new["id"])

    lost, won = anyio.run(scenario)
    assert (lost["memory"]["lifecycle"], won["memory"]["lifecycle"]) == ("rejected", "active")
    assert [(each["kind"], each["agent"], each["reason"]) for each in lost["history"]][-1] == (
        "resolved",
        "judge",
        "Q2",
    )
    assert (won["sources"][0]["session"], won["history"][-1]["agent"]) == ("b1", "judge")


def test_a_read_only_caller_cannot_use_a_write_tool_that_it_was_not_shown(brain):
    async def scenario():
        async with brain.mcp(brain.token(agent=True)) as reader, brain.mcp() as person:
            shown = {tool.name: tool.annotations.read_only_hint for tool in (await reader.list_tools()).tools}
            assert all(shown.values())
            hidden = {each.name for each in (await person.list_tools()).tools if not each.annotations.read_only_hint}
            assert hidden >= {"brain_propose", "brain_turn", "brain_review"}
            assert not hidden & shown.keys()
            for tool in ("brain_propose", "brain_turn", "brain_review"):
                refusal = await reader.call_tool(tool, {"statement": THIRTY})
                assert (refusal.is_error, "this token may not" in refusal.content[0].text) == (True, True)
            assert listed(brain.owner) == []
            assert (await call(person, "brain_propose", statement=THIRTY))["authority"] == "agent"
            await call(person, "brain_turn", action="add", session="s", text="a note")
            assert len((await call(person, "brain_turn", action="get", session="s"))["entries"]) == 1

    anyio.run(scenario)


def test_turns_are_sieved_and_reflection_consolidates_the_buffer(brain):
    agent, into = agent_of(brain.owner), {"session": "s1", "space": "/acme"}

    def turn(text, role="user", **options):
        return agent.post("/turns", text=text, role=role, **into, **options)["memories"]

    assert turn("Good morning!") == []
    turn("Should we move the billing queue to Kafka?", role="assistant")
    [agreed] = turn("Yes, do that.", idempotency_key="t3")
    assert (agreed["type"], agreed["authority"], "Kafka" in agreed["statement"]) == ("decision", "agent", True)
    agent.post("/buffers/s1", text="We decided that invoices are sent on Mondays.", role="user")
    assert len(agent.get("/buffers/s1")["entries"]) == 4
    assert agent.get("/buffers/s2") == agent_of(brain.owner, "other").get("/buffers/s1") == {"entries": []}

    asked = {"captures": [{"statement": THIRTY}], **into}
    assert len(agent.post("/reflections", **asked, dry_run=True)["memories"]) == 2
    kept = agent.post("/reflections", **asked, idempotency_key="r")["memories"]
    assert statements(kept) == [THIRTY, "We decided that invoices are sent on Mondays."]
    assert agent.post("/reflections", **asked, idempotency_key="r")["memories"] == kept
    assert (agent.get("/buffers/s1")["entries"], len(listed(agent))) == ([], 3)


def test_a_buffer_is_capped_expires_and_needs_a_session(brain):
    for number in range(MOST_ENTRIES + 1):
        entries = brain.owner.post("/buffers/s", text=f"note {number}")["entries"]
    assert (len(entries), entries[0]["text"]) == (MOST_ENTRIES, "note 1")
    assert [0 < redis().ttl(key) <= 86_400 for key in redis().scan_iter("buffer:*")] == [True]
    assert brain.owner.delete("/buffers/s") == brain.owner.get("/buffers/s") == {"entries": []}
    with pytest.raises(Invalid):
        brain.owner.post("/buffers/%20", text="note")
    with pytest.raises(Forbidden):
        agent_of(brain.owner, write=False).post("/buffers/s", text="note")


def test_profiles_label_a_space_and_report_drift_from_a_pin(brain):
    topics = ["The refund window is 30 days", "invoices go out on Mondays", "the office is in Leeds", "backups use S3"]
    decisions = [f"We decided that {topic.replace('The', 'the')}." for topic in [*topics, "the logo stays blue"]]
    brain.load(brain.log("chat.jsonl", *((["Ana", "Ben"][n % 2], text) for n, text in enumerate(decisions))))

    def profile(**options):
        [found] = brain.owner.post("/profiles", **options)["profiles"]
        return found["label"], found["version"], found["drifted"]

    assert profile(dry_run=True) == ("correspondence", None, False)
    assert "claimed" not in brain.pack(REFUNDS)["text"]
    refresh_profiles()
    assert "## Still unreviewed\n- Ana claimed: " in brain.pack(REFUNDS)["text"]
    assert profile() == ("correspondence", 1, False)
    review(brain.owner, "approve", *inbox(brain.owner))
    assert profile() == ("canonical", 2, False)
    with pytest.raises(Forbidden):
        colleague(brain, "ana", "review").post("/profiles/pin", space="/acme", label="working")
    brain.owner.post("/profiles/pin", space="/acme", label="canonical")
    [latest] = listed(brain.owner, query=REFUNDS, limit=1)
    for days in (14, 7):
        latest = propose(brain.owner, f"The refund window is {days} days.", revises=latest["id"])
    assert profile() == ("canonical", 4, True)
    figures = brain.cli_json("space", "profile", "--history")["profiles"][0]["figures"]
    assert (figures["supersession_depth"], figures["revisions_per_memory"]) == (2, 0.4)


def test_the_command_line_from_proposal_to_explanation(brain):
    old = propose(brain.owner, THIRTY)
    assert (
        f"conflicts with {old['id']}"
        in brain.cli("memory", "propose", FOURTEEN, "--space", "/acme", "--agent", "x").stdout
    )
    assert "in a conflict" in brain.cli("memory", "inbox").stdout
    conflict = brain.cli("memory", "conflicts").stdout.split()[1]
    brain.cli("memory", "resolve", conflict, "--keep", "both", "--reason", "two products")
    assert "resolved by owner, now active: two products" in brain.cli("memory", "explain", old["id"]).stdout
    retracted = brain.cli("memory", "review", "retract", old["id"], "--reason", "old", "--json").stdout
    assert json.loads(retracted)["memories"][0]["lifecycle"] == "retracted"
