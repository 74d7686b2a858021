from datetime import timedelta

import pytest

from brain.errors import Invalid, NotFound
from tests.harness import MARCH
from tests.memory.review.memories import FOURTEEN, THIRTY, agent_of, propose, review, statements

KAFKA = "We decided to move billing to Kafka in producer.py."
CARDS = "Card numbers must never be written to a topic."
BACKFILL = "The invoice backfill is not done."
TUESDAY = "We decided that releases go out on Tuesday."
RUNBOOK = "We need to write the rollback runbook."


@pytest.fixture
def company(brain):
    brain.log("billing.jsonl", ("Ana", KAFKA), ("Ben", CARDS), ("Ana", BACKFILL))
    brain.log("releases.jsonl", ("Cy", TUESDAY), ("Ana", RUNBOOK), start=MARCH + timedelta(days=30))
    brain.load(brain.folder)
    return brain


def test_resume_briefs_within_a_budget(company):
    full = company.owner.post("/resume", space="/acme")
    sections = [statements(full[name]) for name in ("decisions", "constraints", "open_work", "next_steps")]
    assert sections == [[TUESDAY, KAFKA], [CARDS], [BACKFILL], [RUNBOOK]]
    assert full["state"][0]["uri"].endswith("releases.jsonl")
    assert f"left open by the latest session [releases.jsonl, line 2]\n```\n{RUNBOOK}\n```" in full["text"]
    assert company.cli("resume", "--space", "/acme").stdout == full["text"] + "\n"
    assert (
        company.call_tool("brain_resume", space="/acme").content[0].text
        == f"{full['text']}\n\nCursor: {full['cursor']}"
    )

    brief = company.owner.post("/resume", space="/acme", tokens=150)
    assert brief["tokens"]["used"] <= 150
    assert f"Left out to fit the budget: {brief['omitted']} more." in brief["text"]
    assert (brief["empty"], brief["cursor"]) == (False, full["cursor"])
    assert company.owner.post("/resume", space="/other")["empty"]


def test_changes_follow_a_cursor_that_hidden_activity_does_not_move(company):
    owner, ana = company.owner, company.user("ana", read="/acme")
    held = propose(agent_of(owner), "The canteen serves soup.")
    old, doomed = propose(owner, THIRTY), propose(owner, "The depot opens on Saturdays.")
    cursor = ana.post("/resume")["cursor"]
    propose(owner, "Salaries rise in May.", space="/hr")
    quiet = ana.get("/changes", cursor=cursor)
    assert (quiet["cursor"], quiet["added"], quiet["fits"]) == (cursor, [], True)

    propose(owner, FOURTEEN, revises=old["id"])
    review(owner, "retract", doomed)
    review(owner, "approve", held)
    news = ana.get("/changes", cursor=cursor)
    changed = [statements(news[name]) for name in ("added", "superseded", "retracted")]
    assert changed == [[FOURTEEN, held["statement"]], [THIRTY], [doomed["statement"]]]
    assert (news["fits"], news["more"]) == (True, False)
    first = ana.get("/changes", cursor=cursor, limit=1)
    assert (statements(first["added"]), first["more"]) == ([FOURTEEN], True)
    assert ana.get("/changes", cursor=first["cursor"])["cursor"] == news["cursor"]

    company.allow("user:ana", "read", "/hr")
    assert "no longer fits" in company.cli("changes", news["cursor"], BRAIN_URL=ana.url, BRAIN_TOKEN=ana.token).stderr
    with pytest.raises(Invalid, match="follows every space"):
        ana.get("/changes", cursor=cursor, space="/acme")
    with pytest.raises(Invalid, match="not a cursor"):
        ana.get("/changes", cursor="nonsense")


def test_the_timeline_moves_by_time_item_topic_and_entity(company):
    def moments(**window):
        return company.owner.get("/timeline", **window)["moments"]

    def memories(**window):
        return [each["label"] for each in moments(**window) if each["kind"] == "memory"]

    everything = moments()
    ids = {each["label"]: each["id"] for each in everything if each["memory"]}
    assert list(ids) == [KAFKA, CARDS, BACKFILL, TUESDAY, RUNBOOK]
    assert memories(before="2026-04-01") == memories(at="2026-04-01") == [KAFKA, CARDS, BACKFILL]
    assert memories(after=ids[BACKFILL]) == [TUESDAY, RUNBOOK]
    assert memories(around=ids[CARDS], limit=3) == [KAFKA, CARDS, BACKFILL]
    assert [moments(after=each["id"], limit=1)[0] for each in everything[:-1]] == everything[1:]
    assert memories(topic="release day") == [TUESDAY]
    assert (memories(entity="producer.py"), memories(entity="Ben")) == ([KAFKA], [CARDS])

    for verdict in ("approve", "retract"):
        review(company.owner, verdict, {"id": ids[TUESDAY]})
    assert [(each["kind"], each["label"]) for each in moments(limit=1)] == [("retracted", TUESDAY)]
    assert TUESDAY in memories(at="2026-05-01")
    assert TUESDAY not in memories(at="2999-01-01")
    assert f"decision  {KAFKA}" in company.cli("timeline", "--entity", "producer.py").stdout
    with pytest.raises(NotFound):
        company.user("ana", read="/other").get("/timeline", after=ids[KAFKA])
    with pytest.raises(Invalid, match="at: give a time such as"):
        moments(at="noon")
    with pytest.raises(Invalid, match="give one of"):
        moments(at="2026-04-01", after="2026-03-01")


def test_changes_report_a_decision_that_is_edited_deleted_or_put_back_in_its_file(brain):
    def changes_after(text):
        nonlocal cursor
        path.write_text(text) if text else path.unlink()
        brain.understand()
        news = brain.owner.get("/changes", cursor=cursor)
        assert news["fits"]
        cursor = news["cursor"]
        return statements(news["added"]), statements(news["retracted"])

    friday = TUESDAY.replace("Tuesday", "Friday")
    brain.write("copy.md", KAFKA)
    path = brain.write("notes.md", f"{TUESDAY} {KAFKA} {CARDS}")
    brain.load(brain.folder)
    cursor = brain.owner.post("/resume")["cursor"]
    assert changes_after(f"{friday} {CARDS}") == ([friday], [TUESDAY])
    assert changes_after(CARDS) == ([], [friday])
    assert changes_after(f"{CARDS} {TUESDAY}") == ([TUESDAY], [])
    assert changes_after(None) == ([], [CARDS, TUESDAY])
    assert changes_after(f"{CARDS} {TUESDAY}") == ([CARDS, TUESDAY], [])


def test_documents_give_their_reasons_and_take_their_place_by_their_own_dates(brain):
    record = "# 3. Parcel carrier\n\nDate: 2024-06-03\n\n## Context\n\n{}\n\n## Decision\n\n{}\n"
    late, switch = "Late deliveries doubled last winter.", "We will send all parcels with Northline."
    memory = "The print server ran out of memory."
    brain.write("carrier.md", record.format(late, switch))
    entries = (
        "## Timeline\n\nAll times in CET.\n\n- 09:12 Jobs queue up.\n- 09:12 Ana is paged.\n- 10:40 All is well.\n"
    )
    brain.write("2023-02-01-outage.md", f"# Label printing outage\n\n## Root cause\n\n{memory}\n\n{entries}")
    brain.write("minutes.md", f"# Minutes\n\n## 9 May 2025\n\n{KAFKA}\n\n## 7 March 2022\n\n{TUESDAY}\n")
    brain.load(brain.folder)
    moments = brain.owner.get("/timeline")["moments"]
    assert [moment["time"][:10] for moment in moments] == ["2022-03-07", "2023-02-01", "2024-06-03", "2025-05-09"]

    _, *told = brain.owner.get("/timeline", topic="label printing outage")["moments"]
    assert [(entry["time"][:16], entry["label"]) for entry in told] == [
        ("2023-02-01T08:12", "Jobs queue up."),
        ("2023-02-01T08:12", "Ana is paged."),
        ("2023-02-01T09:40", "All is well."),
    ]
    assert told[0]["citation"]["uri"].endswith("outage.md")
    assert brain.owner.get("/timeline", topic="label printing outage", after=told[0]["id"])["moments"] == told[1:]
    assert brain.user("ana", read="/other").get("/timeline", topic="label printing outage")["moments"] == []

    def reasons(node):
        return [(link["reason"], link["observed"]) for [link] in brain.owner.post("/why", node=node)["paths"]]

    assert reasons(moments[2]["id"]) == [(late, True)]
    assert reasons("why do we send parcels with Northline?") == [(late, False)]
    assert reasons("label printing outage") == [(memory, False)]
    assert reasons("why did the canteen close?") == reasons("checkout outage") == []
