import json
from datetime import timedelta

import pytest

from brain.access.caller import Caller
from brain.demo.writers import write_pdf
from brain.errors import Forbidden, Invalid, NotFound
from brain.graph import nodes, queries, walker
from brain.ingest.interpret import drafts
from tests.harness import MARCH
from tests.ingest.states import interpret_again

OUTAGE = "The checkout outage was caused by an expired payment certificate."
EXPIRY = "The payment certificate expired because the renewal job was disabled."


def causes(reply):
    return [[link["target"]["label"] for link in path if link["kind"] == "because_of"] for path in reply["paths"]]


def agent_log(brain, name, *steps, session="one", **extra):
    """A Claude Code log. A step is a request, or (tool, input, output)."""
    records = []
    for number, step in enumerate(steps):
        if isinstance(step, str):
            records.append(("user", step))
        else:
            call = {"type": "tool_use", "id": f"call{number}", "name": step[0], "input": step[1]}
            result = {"type": "tool_result", "tool_use_id": f"call{number}", "content": step[2]}
            records += [("assistant", [call]), ("user", [result])]
    records.append(("assistant", [{"type": "text", "text": "That is done now."}]))
    shared = {"sessionId": session, "cwd": "/srv/shop", "gitBranch": "main", **extra}
    lines = (
        {"type": role, "uuid": f"{extra}{n}", "timestamp": (MARCH + timedelta(seconds=n)).isoformat(), **shared}
        | {"message": {"role": role, "content": content}}
        for n, (role, content) in enumerate(records)
    )
    return brain.write(name, "".join(json.dumps(line) + "\n" for line in lines))


WORK = (
    "Make the retry delay grow with each attempt, for OPS-12.",
    ("Edit", {"file_path": "/srv/shop/backoff.py", "old_string": "a", "new_string": "b"}, "Edited."),
    ("Bash", {"command": "pytest"}, "4 passed"),
)


@pytest.fixture
def incident(brain):
    write_pdf(brain.write("report.pdf"), "Incident report", MARCH, {"Cause": [OUTAGE]})
    brain.register(brain.folder / "report.pdf")
    brain.load(brain.log("call.jsonl", ("Ana", "What did you find?"), ("Ben", EXPIRY)), "/acme/ops")
    return brain


def test_a_two_step_cause_runs_across_a_pdf_and_a_log(incident):
    reply = incident.owner.post("/why", node="checkout outage")
    assert causes(reply) == [["an expired payment certificate", "the renewal job was disabled"]]
    stated = [link for link in reply["paths"][0] if link["observed"]]
    assert [(link["reason"], *link["citation"]["locator"]) for link in stated] == [(OUTAGE, "pages"), (EXPIRY, "lines")]
    assert causes(incident.owner.post("/why", node="checkout outage", depth=1)) == [["an expired payment certificate"]]
    assert "the renewal job was disabled [call.jsonl, line 2]" in incident.cli("why", "checkout outage").stdout
    assert "report.pdf, page 1" in incident.cli("trace", "checkout outage", "renewal job disabled").stdout


def test_a_path_through_a_hidden_step_looks_like_no_path(incident):
    incident.load(incident.write("audit.md", "The renewal job was disabled due to the spring budget freeze."))
    ends = {"source": "checkout outage", "target": "spring budget freeze"}
    ana = incident.user("ana", read="/acme")
    assert ana.post("/trace", **ends)["path"]
    incident.edit("deny", subject="user:ana", action="read", space="/acme/ops")
    assert ana.post("/trace", **ends)["path"] is None
    assert causes(ana.post("/why", node="checkout outage")) == [["an expired payment certificate"]]


def link_up(brain, *pairs):
    for source, target in pairs:
        brain.owner.post("/links", source=f"ticket:{source}", kind="mentions", target=f"ticket:{target}")


def test_no_path_is_said_only_when_no_limit_was_reached(brain, monkeypatch):
    link_up(brain, ("A", "B"), ("B", "C"), ("C", "D"))
    assert brain.cli("trace", "ticket:A", "ticket:Z").stdout == "No path.\n"
    shallow = brain.cli("trace", "ticket:A", "ticket:D", "--depth", 2).stdout
    assert "No path" not in shallow
    assert "stopped at its limit of steps" in shallow

    ends = queries.TraceRequest(source="ticket:A", target="ticket:D")
    assert len(queries.trace(Caller("owner"), ends).path) == 3
    monkeypatch.setattr(walker, "MOST_VISITS", 2)
    cut = queries.trace(Caller("owner"), ends)
    assert (cut.path, cut.stopped_at) == (None, ["nodes"])


def test_a_node_with_too_many_links_says_so(brain):
    link_up(brain, *(("HUB", number) for number in range(nodes.MOST_NEIGHBOURS)))
    assert brain.owner.get("/graph", node="ticket:HUB")["stopped_at"] == []
    link_up(brain, ("HUB", "LAST"))
    assert "limit of links from one node" in brain.cli("graph", "ticket:HUB").stdout
    cut = brain.owner.post("/trace", source="ticket:HUB", target="ticket:LAST")
    assert (cut["path"], cut["stopped_at"]) == (None, ["neighbours"])
    assert brain.user("ana", read="/acme").get("/graph", node="ticket:HUB")["stopped_at"] == []


def test_a_chain_of_causes_that_was_cut_short_says_so(incident, monkeypatch):
    assert incident.owner.post("/why", node="checkout outage")["stopped_at"] == []
    assert incident.owner.post("/why", node="checkout outage", depth=1)["stopped_at"] == ["depth"]
    assert incident.owner.post("/verify", claim=OUTAGE, depth=1)["stopped_at"] == ["depth"]
    monkeypatch.setattr(walker, "MOST_VISITS", 1)
    assert queries.why(Caller("owner"), queries.WhyRequest(node="checkout outage")).stopped_at == ["nodes"]


def test_a_cycle_ends(brain):
    brain.load(
        brain.write(
            "a.md",
            "The retry storm was caused by the slow database.\n\nThe slow database was caused by the retry storm.",
        )
    )
    assert causes(brain.owner.post("/why", node="retry storm", depth=6)) == [["the slow database", "the retry storm"]]


def test_an_episode_shows_what_it_touched_and_what_verified_it(brain):
    brain.load(agent_log(brain, "work.jsonl", *WORK))
    [listed] = brain.owner.get("/episodes")["episodes"]
    episode = brain.call_tool("brain_episode", id=listed["id"]).structured_content
    assert (episode["status"], episode["tickets"], episode["session"]["branch"]) == ("completed", ["OPS-12"], "main")
    links = {(link["kind"], link["target"]["label"]): link for link in episode["links"]}
    assert {("mentions", "backoff.py"), ("mentions", "shop"), ("derived_from", "work")} <= set(links)
    assert "4 passed" in links["verified_by", "work.jsonl, line 5"]["citation"]["quote"]
    assert "backoff.py" in brain.cli("episode", listed["id"]).stdout
    for query in ("who changed backoff.py?", "OPS-12"):
        assert brain.owner.get("/episodes", query=query)["episodes"] == brain.pack(query)["episodes"] == [listed]


def test_a_fork_and_a_subagent_are_linked_and_a_repeat_counts_once(brain):
    agent_log(brain, "first.jsonl", *WORK[:2])
    agent_log(brain, "fork.jsonl", *WORK, session="two")
    agent_log(brain, "helper.jsonl", "Look for other retry loops.", isSidechain=True, agentId="a1")
    brain.load(brain.folder)
    first, fork, helper = brain.owner.get("/sessions")["sessions"]
    links = brain.owner.get("/graph", node=first["id"])["links"]
    continuing = {link["source"]["id"]: link["observed"] for link in links if link["kind"] == "continues"}
    assert continuing == {fork["id"]: False, helper["id"]: True}
    episodes = brain.owner.get("/episodes")["episodes"]
    assert first["id"] not in [episode["session_id"] for episode in episodes]
    assert fork["id"] in [episode["session_id"] for episode in episodes]


def test_a_decision_links_to_the_workbook_that_it_names(brain):
    brain.log("a.jsonl", ("Ana", "We decided to fund the Kafka cluster from budget.xlsx this year."))
    brain.load(brain.folder)
    workbook = brain.load(brain.workbook("budget.xlsx", Costs=[("Item", "Cost"), ("Kafka", 4200)]), "/finance")
    [memory] = brain.owner.get("/memories")["memories"]

    def targets(client):
        return [link["target"]["id"] for link in client.get("/graph", node=memory["id"])["links"]]

    assert workbook in targets(brain.owner)
    assert workbook not in targets(brain.user("ana", read="/acme"))


def test_an_added_cause_needs_evidence_and_follows_it(incident):
    [cited] = incident.search("renewal job", limit=1)
    link = {"source": "lost weekend sales", "kind": "because_of", "target": "the checkout outage", "space": "/acme"}
    with pytest.raises(Invalid, match="reason and evidence"):
        incident.owner.post("/links", **link, reason="They overlap.")
    link |= {"reason": "They overlap.", "evidence": {key: cited[key] for key in ("artifact_id", "locator")}}
    ana = incident.user("ana", read="/acme")
    with pytest.raises(Forbidden):
        ana.post("/links", **link)
    added = incident.owner.post("/links", **link)
    assert (added["author"], added["observed"], incident.owner.post("/links", **link)) == ("owner", False, added)
    assert len(causes(ana.post("/why", node="lost weekend sales"))[0]) == 3
    incident.edit("deny", subject="user:ana", action="read", space="/acme/ops")
    assert ana.post("/why", node="lost weekend sales")["paths"] == []
    incident.cli("link", "remove", added["id"])
    with pytest.raises(NotFound):
        incident.owner.delete(f"/links/{added['id']}")


def test_reading_in_stretches_or_from_the_last_episode_gives_what_a_whole_reading_does(brain, monkeypatch):
    days = [MARCH + timedelta(days=day) for day in range(3)]
    said = ["We decided to run the queues on Kafka.", "We decided to drop the fax line.", "We decided to hire a baker."]
    lines = (
        json.dumps({"role": "user", "timestamp": day.isoformat(), "content": text})
        for day, text in zip(days, said, strict=True)
    )
    id = brain.load(brain.write("a.jsonl", "\n".join(lines) + "\n"))
    before = [brain.owner.get(path) for path in ("/episodes", "/memories", "/sessions")]
    assert len(before[0]["episodes"]) == len(before[1]["memories"]) == 3
    interpret_again(id, appended_from=2)
    assert [brain.owner.get(path) for path in ("/episodes", "/memories", "/sessions")] == before

    monkeypatch.setattr(drafts, "WINDOW", 2)
    interpret_again(id)
    assert [each["locator"] for each in brain.owner.get("/episodes")["episodes"]] == [
        {"lines": [n, n]} for n in (1, 2, 3)
    ]
    assert [brain.owner.get(path) for path in ("/memories", "/sessions")] == before[1:]
