from dataclasses import replace

import pytest
from sqlalchemy import insert, select

from brain import inference
from brain.errors import Forbidden, NotFound
from brain.store import tables as t
from brain.store.postgres import transaction
from tests.harness import quotes

RULE = "We decided that refunds take 30 days."
PAY = [("Role", "Salary"), ("Pilot", 91000), ("Purser", 52000)]
ROUTES = [("Route", "Stops"), ("Lisbon", 4), ("Oslo", 2)]


def found(brain, client, query="pilot salary lisbon stops"):
    return {result["locator"]["sheet"] for result in brain.search(query, client, limit=30)}


def test_a_user_without_a_rule_gets_nothing(brain):
    id = brain.load(brain.log("a.jsonl", ("Ana", RULE)), "/b")
    for client in (brain.user("ana"), brain.user("ben", read="/a"), brain.user("cy", admin="/")):
        for space in ("/b", "/", "", None):
            assert brain.search("refunds", client, space=space) == []
            assert brain.pack("how long do refunds take?", client, space=space)["abstained"]
        for name in ("artifacts", "memories", "episodes", "sessions"):
            assert client.get(f"/{name}")[name] == []
        with pytest.raises(NotFound):
            client.post("/inspect", artifact_id=id, locator={"lines": [1, 1]})
    assert quotes(brain.search("refunds")) == [RULE]


def test_nothing_crosses_callers_and_a_revoke_reaches_every_process(brain):
    brain.load(brain.write("a.md", RULE))
    ana = brain.user("bob, admins", read="/acme")
    with brain.second_api() as url:
        elsewhere = replace(ana, url=url)
        assert quotes(brain.search("refunds", elsewhere)) == [RULE]
        brain.edit("revoke", subject="user:bob, admins", action="read", space="/acme")
        assert quotes(brain.search("refunds", replace(brain.owner, url=url))) == [RULE]
        assert brain.search("refunds", elsewhere) == []


def test_clearance_and_an_agents_narrowing_both_apply(brain):
    for space, level in (("a", "public"), ("b", "internal"), ("b", "confidential"), ("c", "restricted")):
        brain.register(brain.write(f"{level}.md", RULE), f"/acme/{space}", classification=level)
    ana = brain.user("ana", "confidential", read="/acme")

    def levels(client):
        return {each["classification"] for each in client.get("/artifacts")["artifacts"]}

    assert levels(ana) == {"public", "internal", "confidential"}
    assert levels(brain.token(ana, agent=True, spaces=["/acme/b", "/acme/c"])) == {"internal", "confidential"}
    assert levels(brain.token(ana, agent=True, ceiling="public").as_agent("x", private=True)) == {"public"}


def test_ten_readable_passages_come_back_from_behind_5000_nearer_hidden_ones(brain):
    brain.load(brain.write("far.csv", "Bird,Count\n" + "".join(f"Heron {n},{n}\n" for n in range(9))))
    brain.load(brain.write("near.md", RULE), "/hidden")
    with transaction() as db:
        rows = select(t.Passage.__table__).join(t.Part).join(t.Artifact).where(t.Artifact.name == "near.md")
        near = {name: value for name, value in db.execute(rows).mappings().one().items() if name != "id"}
        ids = db.scalars(insert(t.Passage).returning(t.Passage.id), [near | {"ordinal": n} for n in range(1, 5001)])
        vector = {"part_id": near["part_id"], "scope_id": near["scope_id"], "model": inference.embedder().name}
        statement = insert(t.Vector).values(**vector, embedding=inference.embedder().embed_query("refunds"))
        db.execute(statement, [{"passage_id": id} for id in ids])
    assert len(brain.search("refunds", brain.user("ana", read="/acme"), limit=30)) == 10


@pytest.fixture
def workbook(brain):
    id = brain.load(brain.workbook("crew.xlsx", Routes=ROUTES, Salaries=PAY))
    brain.edit("set_space", space="/acme/hr", sealed=True)
    brain.owner.post(f"/artifacts/{id}/move", sheet="Salaries", space="/acme/hr")
    brain.allow("group:everyone", "read", "/acme")
    return id


def test_one_sheet_can_be_for_hr_and_the_rest_for_everyone(brain, workbook):
    ana, hr = brain.user("ana"), brain.user("hr", read="/acme/hr")
    assert (found(brain, ana), found(brain, hr)) == ({"Routes"}, {"Routes", "Salaries"})
    assert [sheet["name"] for sheet in ana.get(f"/artifacts/{workbook}")["sheets"]] == ["Routes"]
    for sheet in ("Salaries", "Absent"):
        with pytest.raises(NotFound, match=f"^crew.xlsx has nothing indexed at {sheet}!A1:B9$"):
            ana.post("/inspect", artifact_id=workbook, locator={"sheet": sheet, "range": "A1:B9"})
    brain.owner.post(f"/artifacts/{workbook}/move", space="/acme/fleet")
    assert found(brain, ana) == {"Routes"}


@pytest.mark.parametrize(
    ("sheets", "readable"),
    [
        pytest.param({"Routes": ROUTES, "Pay": PAY}, {"Routes"}, id="renamed"),
        pytest.param({"Salaries": ROUTES, "Routes": PAY}, set(), id="swapped"),
        pytest.param({"Routes": [("Job", "Pay"), ("Pilot", 99000)]}, set(), id="renamed over another and edited"),
        pytest.param({"Routes": [*ROUTES, (), (), *PAY], "Salaries": PAY}, set(), id="pasted"),
        pytest.param({"Routes": [*ROUTES, ("Riga", 1)], "Salaries": PAY, "New": [("Pilot", 1)]}, {"Routes"}, id="new"),
        pytest.param({"Lines": ROUTES, "Salaries": PAY}, {"Lines"}, id="the open one renamed"),
    ],
)
def test_no_edit_at_the_source_widens_a_sheet(brain, workbook, sheets, readable):
    ana = brain.user("ana")
    brain.workbook("crew.xlsx", **sheets)
    assert not any("Pilot" in quote for quote in quotes(brain.search("pilot salary", ana)))
    brain.understand(ids=[workbook])
    assert found(brain, ana) == readable
    assert found(brain, brain.user("hr", read="/acme/hr")) == set(sheets)


def test_a_sheet_with_no_strictest_scope_goes_where_no_one_reads(brain):
    id = brain.load(brain.workbook("crew.xlsx", Routes=ROUTES, Salaries=PAY), "/fleet")
    ana, hr = brain.user("ana", read="/fleet"), brain.user("hr", read="/hr")
    brain.owner.post(f"/artifacts/{id}/move", sheet="Salaries", space="/hr")
    brain.workbook("crew.xlsx", Routes=ROUTES, Salaries=PAY, New=[("Pilot", 1)])
    brain.understand()
    assert (found(brain, ana), found(brain, hr)) == ({"Routes"}, {"Salaries"})
    brain.owner.post(f"/artifacts/{id}/move", sheet="New", space="/hr", classification="internal")
    assert found(brain, hr) == {"Salaries", "New"}


def test_a_sheet_can_be_set_apart_before_it_is_first_read(brain):
    [artifact] = brain.register(brain.workbook("crew.xlsx", Routes=ROUTES, Salaries=PAY))
    brain.cli("move", artifact["id"], "--sheet", "Salaries", "--classification", "restricted")
    brain.understand()
    assert found(brain, brain.user("ana", read="/acme")) == {"Routes"}


def test_memories_and_episodes_follow_a_move_at_once(brain):
    first = brain.load(brain.log("first.jsonl", ("Ana", RULE)))
    brain.load(brain.write("second.md", RULE))
    ana, hr = brain.user("ana", read="/acme"), brain.user("hr", read="/hr")
    assert [len(memory["evidence"]) for memory in ana.get("/memories")["memories"]] == [2]
    brain.owner.post(f"/artifacts/{first}/move", space="/hr")
    for client, name, episodes in ((ana, "second.md", 0), (hr, "first.jsonl", 1)):
        [memory] = client.get("/memories")["memories"]
        assert [each["uri"].rpartition("/")[2] for each in memory["evidence"]] == [name]
        assert len(client.get("/episodes")["episodes"]) == episodes


def test_only_an_admin_moves_a_file_to_where_more_can_read_it(brain):
    id = brain.load(brain.write("a.md", RULE), "/hr")
    writer = brain.user("ana", read="/hr", write="/")
    brain.user("ben", read="/acme")
    for change in ({"space": "/acme"}, {"classification": "public"}):
        with pytest.raises(Forbidden, match="admin of /hr"):
            writer.post(f"/artifacts/{id}/move", **change)
    assert writer.post(f"/artifacts/{id}/move", space="/hr/old")["space"] == "/hr/old"
