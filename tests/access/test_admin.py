import pytest
from sqlalchemy import select, update

from brain.errors import Conflict, Forbidden, Invalid, NotFound, Unauthenticated
from brain.store import tables as t
from brain.store.postgres import transaction
from tests.harness import MARCH


def test_an_admin_sets_up_a_team_and_keeps_it_in_a_file(brain):
    for command in (
        "user add ana --clearance confidential",
        "group add payroll",
        "group add hr",
        "group add-member payroll user:ana",
        "group add-member hr group:payroll",
        "space add /acme/hr --sealed",
        "policy allow group:hr read /acme/hr",
    ):
        brain.cli(*command.split())
    explained = brain.cli("policy", "explain", "ana", "/acme/hr/pay")
    assert "no such space as /acme/hr/pay" in explained.stderr
    assert explained.stdout.splitlines() == [
        "ana may read /acme/hr/pay (internal): the rule `allow group:hr read /acme/hr` decides.",
        "  through user:ana > group:payroll > group:hr",
    ]
    assert [each["user"] for each in brain.cli_json("policy", "who", "/acme/hr")["decisions"]] == ["ana"]

    exported = brain.cli("policy", "export").stdout
    file = brain.write("policy.yaml", exported.replace("group:hr read", "user:owner read").encode("utf-8-sig"))
    preview = brain.cli("policy", "apply", file, "--dry-run").stdout
    assert "ana loses read in /acme/hr, up to confidential\nowner gains read in /acme/hr\nNothing was saved." in preview
    bad = brain.write("bad.yaml", exported.replace("group:hr read", "group:rh read"))
    line = exported.splitlines().index("- allow group:hr read /acme/hr") + 1
    assert f"bad.yaml: line {line}: there is no group:rh" in brain.cli("policy", "apply", bad, status=1).stderr
    assert brain.owner.get("/policy/export")["text"] == exported
    brain.cli("policy", "apply", file)
    assert "+ allow user:owner read /acme/hr" in brain.cli("audit", "--event", "policy", "--limit", 1).stdout


def test_explain_tells_of_clearance_and_of_each_sheet(brain):
    id = brain.load(brain.workbook("a.xlsx", Open=[("a", 1)], Pay=[("b", 2)]))
    brain.owner.post(f"/artifacts/{id}/move", sheet="Pay", classification="restricted")
    brain.user("ana", read="/acme")
    whole, sheet = brain.owner.get("/policy/explain", user="ana", target=id)["decisions"]
    assert (whole["allowed"], sheet["allowed"], sheet["sheet"]) == (True, False, "Pay")
    assert "cleared only for internal" in sheet["reason"]


def test_the_admin_of_a_subtree_rules_there_and_nowhere_else(brain):
    ana = brain.user("ana", admin="/acme")
    brain.edit("allow", ana, subject="user:ana", action="read", space="/acme/new")
    assert {rule["space"] for rule in ana.get("/policy")["rules"]} == {"/acme", "/acme/new"}
    for op, fields in (
        ("allow", {"subject": "user:ana", "action": "read", "space": "/acme-labs"}),
        ("set_user", {"name": "ana", "clearance": "restricted"}),
        ("bind_root", {"uri": str(brain.folder), "space": "/acme"}),
        ("apply", {"text": "rules: [allow user:ana admin /]"}),
    ):
        with pytest.raises(Forbidden):
            brain.edit(op, ana, **fields)
    for path in ("/audit", "/policy/export"):
        with pytest.raises(Forbidden):
            ana.get(path)


def test_the_last_admin_stays(brain):
    for op, fields in (
        ("revoke", {"subject": "user:owner", "action": "admin", "space": "/"}),
        ("set_user", {"name": "owner", "disabled": True}),
        ("apply", {"text": "rules: []"}),
    ):
        with pytest.raises(Invalid, match="last admin"):
            brain.edit(op, **fields)


def test_nobody_makes_a_change_that_they_could_not_take_back(brain):
    ben = brain.user("ben", admin="/")
    for op, fields in (
        ("set_user", {"name": "owner", "disabled": True}),
        ("deny", {"subject": "user:owner", "action": "admin", "space": "/"}),
        ("deny", {"subject": "group:everyone", "action": "admin", "space": "/acme"}),
        ("apply", {"text": "rules: [allow user:ben admin /]"}),
    ):
        with pytest.raises(Invalid, match="ask another admin"):
            brain.edit(op, **fields)
    [warning] = brain.edit("deny", subject="user:owner", action="read", space="/")["warnings"]
    assert "your own access (read)" in warning
    disabling = brain.edit("set_user", ben, name="owner", disabled=True)
    assert (disabling["changes"], "revokes their 1 token;" in disabling["warnings"][0]) == (["Disable owner"], True)


def test_a_private_space_does_not_tell_its_owner_who_is_in_a_group(brain):
    ana, ben = brain.user("ana"), brain.user("ben", admin="/acme")
    brain.edit("add_group", name="leavers")
    brain.edit("add_member", group="leavers", member="user:ben")
    rule = {"subject": "group:leavers", "action": "read"}
    assert "ben" not in str(brain.edit("allow", ana, **rule, space="/users/ana"))
    for path, fields in (("/policy/who", {}), ("/policy/explain", {"user": "ben"})):
        with pytest.raises(Forbidden):
            ana.get(path, target="/users/ana", **fields)
    assert ana.get("/policy/explain", user="ana", target="/users/ana")["decisions"][0]["allowed"]
    assert [shift["user"] for shift in brain.edit("allow", ben, **rule, space="/acme")["shifts"]] == ["ben"]


def test_two_admins_cannot_overwrite_each_other_unknowingly(brain):
    etag = brain.owner.get("/policy")["etag"]
    brain.owner.post("/policy", edits=[{"op": "add_group", "name": "a"}], etag=etag)
    with pytest.raises(Conflict):
        brain.owner.post("/policy", edits=[{"op": "add_group", "name": "b"}], etag=etag)


def test_a_token_ends_when_it_expires_or_is_revoked_or_its_user_is_disabled(brain):
    disabled, expired, revoked = brain.user("ana"), brain.token(label="expired"), brain.token()
    brain.edit("set_user", name="ana", disabled=True)
    brain.edit("set_user", name="ana", disabled=False)
    brain.cli("token", "revoke", brain.cli_json("token", "list")["tokens"][-1]["id"])
    with transaction() as db:
        db.execute(update(t.Token).where(t.Token.label == "expired").values(expires_at=MARCH))
    for client in (disabled, revoked, expired):
        with pytest.raises(Unauthenticated):
            client.get("/me")


def test_a_token_that_an_admin_made_is_shown_to_its_holder_and_stored_only_as_a_digest(brain):
    ana = brain.user("ana")
    [token] = ana.get("/tokens")["tokens"]
    assert (token["issued_by"], "token" in token) == ("owner", False)
    assert brain.owner.get("/audit", event="token.create")["entries"][0]["detail"]["holder"] == "ana"
    with transaction() as db:
        stored = str([tuple(row) for row in db.execute(select(t.Token.__table__))])
    assert token["id"] in stored
    assert ana.token not in stored
    with pytest.raises(Forbidden):
        ana.post("/tokens", user="owner")
    with pytest.raises(NotFound):
        ana.delete(f"/tokens/{brain.owner.get('/tokens')['tokens'][0]['id']}")


def test_an_agent_cannot_grow_its_rights(brain):
    agent = brain.token(agent=True)
    assert agent.as_agent("x", write=True, review=True).get("/me")["actions"] == ["read"]
    for attempt in (
        lambda: agent.post("/tokens"),
        lambda: brain.owner.as_agent("x", write=True).post("/tokens"),
        lambda: agent.post("/understand"),
        lambda: brain.edit("add_user", brain.token(agent=True, allow=["write", "review"]), name="eve"),
    ):
        with pytest.raises(Forbidden):
            attempt()
