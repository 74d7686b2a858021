"""The merges of an earlier judge are taken apart, and each review stays with the words that it was given to."""

from itertools import permutations

import pytest
from sqlalchemy import select, update

from brain.claims.relations import VERSION
from brain.memory.groups import rebuild_memories
from brain.store import tables as t
from brain.store.postgres import transaction
from tests.harness import eventually
from tests.memory.review.memories import agent_of, colleague, explain, inbox, listed, propose, review, statements
from tests.memory.review.test_approvals import BACKUPS, LOGS, lifecycles, say


def merge_everything():
    """As an earlier judge would have, but the worker leaves it alone until `outdate_ties`."""
    with transaction() as db:
        assertions = db.scalars(select(t.Assertion)).all()
        for one, other in permutations(assertions, 2):
            ends = {"assertion_id": one.id, "scope_id": one.scope_id, "other_id": other.id}
            db.add(t.Tie(**ends, kind=t.TieKind.SAME, judge_version=VERSION))
        rebuild_memories(db, [assertion.id for assertion in assertions])


def outdate_ties():
    with transaction() as db:
        db.execute(update(t.Tie).values(judge_version=VERSION - 1))


def approve_every_wording(client):
    """As earlier versions did."""
    with transaction() as db:
        keys = dict(db.execute(select(t.Assertion.id, t.Assertion.key)).all())
        db.execute(update(t.Assertion).values(key=b"alike"))
    [memory] = review(client, "approve", *inbox(client))
    with transaction() as db:
        db.execute(update(t.Assertion), [{"id": id, "key": key} for id, key in keys.items()])
    return memory


def test_a_stored_merge_is_taken_apart_by_the_worker(brain):
    say(brain, "logs", LOGS, 1)
    say(brain, "backups", BACKUPS, 2)
    merge_everything()
    approved = approve_every_wording(brain.owner)
    outdate_ties()

    eventually(lambda: len(listed(brain.owner)) == 2)
    backups, logs = listed(brain.owner)
    assert lifecycles(brain.owner) == {LOGS: "active", BACKUPS: "candidate"}
    assert logs["id"] == approved["id"]
    assert [event["kind"] for event in explain(brain.owner, logs)["history"]] == ["added", "reviewed"]
    assert [event["kind"] for event in explain(brain.owner, backups)["history"]] == ["added"]


def test_a_swallowed_proposal_is_held_for_review_again(brain):
    reader = colleague(brain, "ben")
    for statement in (LOGS, BACKUPS):
        propose(agent_of(brain.owner), statement)
    merge_everything()
    approve_every_wording(brain.owner)
    outdate_ties()

    assert statements(eventually(lambda: inbox(brain.owner))) == [BACKUPS]
    assert lifecycles(reader) == {LOGS: "active"}
    assert [result["quote"] for result in brain.search("keep backups", reader)] == [LOGS]


@pytest.mark.parametrize("fate", ["rejected", "superseded"])
def test_a_swallowed_decision_does_not_share_the_end_of_the_other(brain, fate):
    say(brain, "backups", BACKUPS, 2)
    say(brain, "logs", LOGS, 1)
    merge_everything()
    [merged] = listed(brain.owner)
    if fate == "rejected":
        review(brain.owner, "reject", merged)
    else:
        propose(brain.owner, "Logs are never deleted.", revises=merged["id"])
    outdate_ties()

    eventually(lambda: lifecycles(brain.owner).get(BACKUPS) == "candidate")
    assert statements(listed(brain.owner, lifecycle=fate)) == [LOGS]
