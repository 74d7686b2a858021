"""An approval covers the words that were approved."""

from datetime import UTC, datetime

import pytest

from tests.memory.review.memories import forget, inbox, listed, propose, review

LOGS, BACKUPS = "Decision: keep logs for 30 days.", "Decision: keep backups for 30 days."
APPROVED, REWORDED = "We decided that drafts are kept for 21 days.", "We agreed that drafts are kept for three weeks."


def say(brain, name, text, month):
    return brain.load(brain.log(f"{name}.jsonl", ("Ana", text), start=datetime(2026, month, 1, tzinfo=UTC)))


def lifecycles(client, **filters):
    return {memory["statement"]: memory["lifecycle"] for memory in listed(client, **filters)}


def test_a_different_decision_inherits_no_approval(brain):
    brain.load(brain.write("logs.md", LOGS))
    review(brain.owner, "approve", *listed(brain.owner))
    brain.load(brain.write("backups.md", BACKUPS))
    assert lifecycles(brain.owner) == {LOGS: "active", BACKUPS: "candidate"}


def test_other_words_add_a_citation_and_never_displace_the_approved_ones(brain):
    say(brain, "march", APPROVED, 3)
    review(brain.owner, "approve", *listed(brain.owner))
    say(brain, "january", REWORDED, 1)
    brain.load(brain.write("policy.md", REWORDED))
    propose(brain.owner, "Drafts are kept for three weeks.")
    [memory] = listed(brain.owner)
    assert (memory["statement"], memory["lifecycle"], memory["grade"]) == (APPROVED, "active", "corroborated")
    assert len(memory["evidence"]) > 2
    assert lifecycles(brain.owner, as_of="2026-02-01") == {REWORDED: "candidate"}


@pytest.mark.parametrize("loss", ["edited", "deleted", "forgotten"])
def test_other_words_wait_for_review_once_the_approved_ones_are_gone(brain, loss):
    id = brain.load(path := brain.write("a.md", APPROVED))
    brain.load(brain.write("b.md", REWORDED))
    [approved] = review(brain.owner, "approve", *listed(brain.owner))
    assert (approved["statement"], len(approved["evidence"])) == (APPROVED, 2)

    {"edited": lambda: path.write_text("Nothing."), "deleted": path.unlink, "forgotten": lambda: forget(id)}[loss]()
    brain.owner.post("/sync")
    brain.understand()
    assert lifecycles(brain.owner) == lifecycles(brain.owner, mode="candidate") == {REWORDED: "candidate"}
    assert listed(brain.owner, mode="strict") == []
    [waiting] = inbox(brain.owner)
    assert review(brain.owner, "approve", waiting)[0]["lifecycle"] == "active"
