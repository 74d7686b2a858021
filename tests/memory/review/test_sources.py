"""Memories that come from files, and what becomes of them as the files change."""

from datetime import UTC, datetime

import pytest

from brain.errors import Invalid, NotFound
from tests.memory.review.memories import (
    FOURTEEN,
    REFUNDS,
    THIRTY,
    agent_of,
    colleague,
    conflicts,
    explain,
    forget,
    inbox,
    listed,
    propose,
    resolve,
    review,
    statements,
)

JANUARY, MARCH = datetime(2026, 1, 10, tzinfo=UTC), datetime(2026, 3, 10, tzinfo=UTC)
DECIDED_30, DECIDED_14 = (f"We decided that the refund window is {days} days." for days in (30, 14))


def said(brain, name, text, start=MARCH):
    return brain.log(f"{name}.jsonl", ("Ana", text), start=start)


def move(brain, id, space):
    brain.owner.post(f"/artifacts/{id}/move", space=space)


def test_three_logs_in_other_words_are_one_memory_and_thursday_is_not_merged_in(brain):
    said(brain, "a", "We decided that releases go out on Tuesday.")
    said(brain, "b", "We agreed to ship releases on Tuesdays.")
    said(brain, "c", "Decision: Tuesday is the day that releases go out.")
    said(brain, "d", "We decided that releases go out on Thursday.")
    brain.load(brain.folder)
    found = sorted(
        (len(each["evidence"]), each["grade"], "Thursday" in each["statement"]) for each in listed(brain.owner)
    )
    assert found == [(1, "single_source", True), (3, "corroborated", False)]
    assert len(conflicts(brain.owner)) == 1


@pytest.mark.parametrize("step", [1, -1])
def test_a_changed_amount_is_a_conflict_in_either_order(brain, step):
    for path in [said(brain, "january", DECIDED_30, JANUARY), said(brain, "march", DECIDED_14, MARCH)][::step]:
        brain.load(path)
    pack = brain.pack(REFUNDS)
    assert [statements(each["memories"]) for each in pack["conflicts"]] == [[DECIDED_14, DECIDED_30]]
    assert pack["text"].index("2026-03-10") < pack["text"].index("2026-01-10")
    february = brain.pack(REFUNDS, as_of="2026-02-01")
    assert (statements(february["memories"]), february["conflicts"]) == ([DECIDED_30], [])
    assert "14 days" not in february["text"]


def test_one_team_may_own_two_things(brain):
    said(brain, "a", "We decided that team A owns billing.", JANUARY)
    said(brain, "b", "We decided that team A owns search.", MARCH)
    brain.load(brain.folder)
    assert (len(listed(brain.owner)), conflicts(brain.owner)) == (2, [])


def test_across_spaces_conflicts_and_repeats_are_worked_out_for_the_reader(brain):
    for space, text in (("/acme", THIRTY), ("/board", FOURTEEN), ("/shop", "The window for refunds is thirty days.")):
        assert propose(brain.owner, text, space=space)["relation"] == "new"
    [conflict] = brain.pack(REFUNDS)["conflicts"]
    assert {len(side["evidence"]) for side in conflict["memories"]} == {1, 2}
    narrow = brain.pack(REFUNDS, colleague(brain, "ana"))
    assert (statements(narrow["memories"]), narrow["conflicts"]) == ([THIRTY], [])


def test_a_rejected_memory_stays_out_and_its_passage_is_marked(brain):
    brain.load(path := brain.write("notes.md", f"{DECIDED_30} Lunch was good."))
    [rejected] = review(brain.owner, "reject", *inbox(brain.owner))
    path.write_text(f"# Notes\n\nA new opening.\n\n{DECIDED_30} Lunch was late.")
    brain.understand()
    pack = brain.pack(REFUNDS)
    assert (listed(brain.owner), inbox(brain.owner), pack["memories"]) == ([], [], [])
    assert "caution: a statement in this was rejected" in pack["text"]
    assert [event["kind"] for event in explain(brain.owner, rejected)["history"]] == ["added", "reviewed"]
    assert "rejected" in brain.search(REFUNDS)[0]["caution"]


def test_a_memory_goes_stale_with_its_evidence_and_comes_back_with_its_review(brain):
    brain.load(path := brain.write("notes.md", DECIDED_30))
    [approved] = review(brain.owner, "approve", *inbox(brain.owner))
    assert (approved["grade"], statements(brain.pack(REFUNDS, strict=True)["memories"])) == ("official", [DECIDED_30])
    for spoil, why in ((lambda: path.write_text("Nothing here."), "edited or removed"), (path.unlink, "is missing")):
        spoil()
        brain.understand()
        [stale] = listed(brain.owner, lifecycle="stale")
        assert (stale["id"], why in stale["caution"], stale["evidence"]) == (approved["id"], True, [])
        assert listed(brain.owner) == brain.pack(REFUNDS)["memories"] == []
        path.write_text(f"An opening.\n\n# Refunds\n\n{DECIDED_30}")
        brain.understand()
        assert [(each["id"], each["lifecycle"]) for each in listed(brain.owner)] == [(approved["id"], "active")]


def test_a_superseded_record_is_not_presented_as_current(brain):
    record = "# 4. Hosting\n\n## Status\n\n{}\n\n## Decision\n\nWe will host the shop on {}.\n"
    brain.write("0004.md", record.format("Superseded by [15](0015.md)", "Heroku"))
    brain.write("0015.md", record.format("Accepted. Supersedes ADR 9.", "Fargate"))
    brain.write("0009.md", record.format("Accepted", "Linode"))
    brain.load(brain.folder)
    pack = brain.pack("where is the shop hosted?")
    assert (["Fargate" in each for each in statements(pack["memories"])], pack["conflicts"]) == ([True], [])
    assert ["Fargate" in statement for statement in statements(listed(brain.owner))] == [True]
    cautions = {(each["uri"][-7:], each["caution"]) for each in pack["evidence"] if "0009" not in each["uri"]}
    assert cautions == {("0004.md", "superseded, says its source"), ("0015.md", None)}


def test_a_proposal_is_checked_against_its_evidence_and_follows_it(brain):
    ana, ben = colleague(brain, "ana", "write"), colleague(brain, "ben")
    policy = brain.load(brain.write("policy.md", "Customers may return goods for thirty days."))
    memo = brain.load(brain.write("memo.md", "The board backs the returns policy."))
    secret = brain.load(brain.write("secret.md", "The board gets ninety days."), space="/board")

    def citing(id, quote):
        return {"artifact_id": id, "locator": {"lines": [1, 1]}, "quote": quote}

    with pytest.raises(Invalid, match="does not say that"):
        propose(ana, THIRTY, evidence=[citing(policy, "sixty days")])
    with pytest.raises(NotFound):
        propose(ana, THIRTY, evidence=[citing(secret, "ninety days")])
    with pytest.raises(Invalid, match="must be kept with what it cites"):
        propose(brain.owner, THIRTY, evidence=[citing(secret, "ninety days")], space="/acme")

    made = propose(agent_of(ana), THIRTY, evidence=[citing(policy, "thirty days"), citing(memo, "board backs")])
    assert (made["space"], [each["artifact_id"] for each in made["evidence"]]) == ("/acme", [policy, memo])
    for reader, approve in ((ana, True), (ben, False)):
        assert statements(brain.pack(REFUNDS, reader)["memories"]) == [THIRTY]
        move(brain, memo, "/board")
        assert listed(reader, mode="historical") == []
        move(brain, memo, "/acme")
        if approve:
            assert listed(ben) == []
            review(brain.owner, "approve", made)
    brain.owner.delete(f"/artifacts/{memo}")
    assert listed(brain.owner, mode="historical") == []


def test_a_source_that_moves_away_or_is_forgotten_leaves_no_trace(brain):
    ana = colleague(brain, "ana")
    brain.load(said(brain, "january", DECIDED_30, JANUARY))
    [old] = listed(ana)

    def seen():
        return listed(ana, mode="historical"), explain(ana, old), conflicts(ana), brain.pack(REFUNDS, ana)["text"]

    before = seen()
    newer = brain.load(said(brain, "march", DECIDED_14, MARCH))
    [conflict] = conflicts(brain.owner)
    resolve(brain.owner, conflict, keep=conflict["memories"][0]["id"], reason="it is 14 now")
    assert statements(listed(ana)) == [DECIDED_14]
    move(brain, newer, "/board")
    assert seen() == before
    move(brain, newer, "/acme")
    assert statements(listed(ana)) == [DECIDED_14]
    forget(newer)
    assert seen() == before
