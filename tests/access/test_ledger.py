import json

import pytest
from sqlalchemy import delete, update

from brain.store import tables as t
from brain.store.postgres import transaction

RULE = "We decided that refunds take 30 days."


def test_the_ledger_says_who_saw_what_and_holds_no_text(brain):
    id = brain.load(brain.write("refunds.md", RULE))
    other = brain.load(brain.write("other.md", "The heron stood by the lake."), "/other")
    agent = brain.token(brain.user("ana", read="/acme"), agent=True, label="helper")
    brain.search("refunds", agent)
    pack = brain.pack("how long do refunds take?", agent)
    agent.post("/inspect", artifact_id=id, locator={"lines": [1, 1]})

    seen = brain.cli_json("audit", "--agent", "helper")["entries"]
    assert [(each["event"], each["user"], each["artifacts"]) for each in seen] == [
        (event, "ana", [id]) for event in ("inspect", "pack", "search")
    ]
    assert (seen[1]["detail"]["pack"], seen[1]["detail"]["citations"][0]["lines"]) == (pack["id"], [1, 1])
    assert seen[0]["policy_version"] > brain.owner.get("/audit", event="register")["entries"][0]["policy_version"]
    assert brain.owner.get("/audit", artifact=id, user="ana")["entries"] == seen
    assert brain.owner.get("/audit", artifact=other, user="ana")["entries"] == []
    assert "refunds" not in json.dumps(brain.owner.get("/audit"))

    brain.edit("set_space", space="/other", sealed=True)
    listed = brain.cli("audit", "--until", seen[0]["time"][:10]).stdout
    assert ("1 citation from refunds.md" in listed, "a file in /other" in listed, "other.md" in listed) == (1, 1, 0)
    for file, wanted in {"REFUND": {id}, "other.md": {other}, "other.m": set()}.items():
        assert {id for entry in brain.owner.get("/audit", file=file)["entries"] for id in entry["artifacts"]} == wanted


@pytest.mark.parametrize(
    ("tampering", "problem"),
    [
        (update(t.LedgerEntry).where(t.LedgerEntry.position == 2).values(user="eve"), "entry 2 has been edited"),
        (delete(t.LedgerEntry).where(t.LedgerEntry.position == 2), "entry 2 has been removed"),
        (delete(t.LedgerEntry).where(t.LedgerEntry.position > 2), "tail has been cut"),
    ],
)
def test_verify_finds_tampering(brain, tampering, problem):
    brain.user("ana")
    head = brain.owner.get("/audit/verify")["head"]
    brain.user("ben")
    assert brain.owner.get("/audit/verify", head=head)["intact"]
    with transaction() as db:
        db.execute(tampering)
    assert problem in brain.cli("audit", "verify", "--head", head, status=1).stdout
