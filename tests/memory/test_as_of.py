"""A read as of some time shows nothing that befell a memory afterwards."""

from datetime import timedelta

from tests.harness import MARCH
from tests.memory.review.memories import FOURTEEN, THIRTY, listed, propose

EARLY = (MARCH + timedelta(minutes=1)).isoformat()


def test_a_memory_is_not_yet_superseded_nor_is_what_derives_from_it_in_doubt(brain):
    owner = brain.owner
    rule = propose(owner, THIRTY, valid_from="2026-01-01")
    propose(owner, "Support closes old cases monthly.", derives_from=[rule["id"]], valid_from="2026-01-02")
    propose(owner, FOURTEEN, revises=rule["id"], valid_from="2026-03-01")

    then = listed(owner, as_of="2026-02-01")
    assert [(memory["lifecycle"], memory["until"], memory["caution"]) for memory in then] == [
        ("active", None, None)
    ] * 2
    assert listed(owner, as_of="2026-02-01", lifecycle="active") == then
    assert listed(owner, as_of="2026-02-01", lifecycle="superseded") == []
    assert [memory["id"] for memory in listed(owner, as_of="2026-04-01", lifecycle="superseded")] == [rule["id"]]
    assert any(memory["caution"] for memory in listed(owner, as_of="2026-04-01"))


def test_a_task_is_not_yet_done(brain):
    brain.load(brain.log("a.jsonl", ("Ana", "The backfill is not done."), ("Ana", "The backfill is done.")))
    assert [memory["closed"] for memory in listed(brain.owner, type="task")] == [True]
    assert [memory["closed"] for memory in listed(brain.owner, type="task", as_of=EARLY)] == [False]


def test_a_search_result_has_no_caution_from_later(brain):
    brain.load(brain.log("a.jsonl", ("Ben", "We decided that refunds take 30 days.")))
    [rule] = listed(brain.owner)
    propose(brain.owner, "Refunds take 14 days.", revises=rule["id"])
    assert any(result["caution"] for result in brain.search("refunds"))
    assert [result["caution"] for result in brain.search("refunds", as_of=EARLY)] == [None]


def test_why_leads_to_no_later_episode(brain):
    brain.load(brain.log("a.jsonl", ("Ben", "We decided that refunds take 30 days."), ("Ana", "Thanks, noted.")))
    [rule] = listed(brain.owner)

    def origins(**options):
        return {link["target"]["kind"] for link in brain.owner.post("/why", node=rule["id"], **options)["origins"]}

    assert origins() == {"passage", "episode"}
    assert origins(as_of=EARLY) == {"passage"}
