"""The requests are in the forms that Okta and Entra document."""

import json
import time

import httpx2
import pytest
from scim2_client.engines.httpx2 import SyncSCIMClient
from scim2_server.requests import ScimRequest
from scim2_tester import Status, check_server

from brain.access.admin import whoami
from brain.access.caller import Caller
from brain.access.transactions import reading
from brain.errors import Unauthenticated
from brain.scim.requests import serve_request
from tests.access.test_identities import signing_in
from tests.console.test_sessions import headers_of, me, sign_in
from tests.harness import configured
from tests.operations.test_bundles import exported, imported, start_afresh

CORE = "urn:ietf:params:scim:schemas:core:2.0"
ENTERPRISE = "urn:ietf:params:scim:schemas:extension:enterprise:2.0:User"
ANA = "ana@oak.test"
OKTA_LEAVES = {"op": "replace", "value": {"active": False}}
OKTA_RETURNS = {"op": "replace", "value": {"active": True}}
ENTRA_LEAVES = {"op": "Replace", "path": "active", "value": "False"}


class Provider:
    def __init__(self, client):
        self.url, self.headers = f"{client.url}/scim/v2", {"Authorization": f"Bearer {client.token}"}

    def send(self, method, path, body=None, status=(200, 201, 204), **query):
        headers = self.headers | {"Content-Type": "application/scim+json; charset=utf-8"}
        reply = httpx2.request(method, self.url + path, json=body, params=query, headers=headers)
        assert reply.status_code in status, reply.text
        return reply.json() if reply.content else None

    def add_user(self, login, **fields):
        return "/Users/" + self.send("POST", "/Users", person(login, **fields))["id"]

    def add_group(self, name, *users):
        return "/Groups/" + self.send("POST", "/Groups", group(name, *users))["id"]

    def patch(self, path, *operations, **options):
        body = {"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"], "Operations": operations}
        return self.send("PATCH", path, body, **options)

    def find(self, kind, filter=None, **query):
        found = self.send("GET", f"/{kind}", **query, **{"filter": filter} if filter else {})
        return [f"/{kind}/{resource['id']}" for resource in found["Resources"]]


def person(login, **fields):
    return {"schemas": [f"{CORE}:User"], "userName": login, "active": True} | fields


def group(name, *users):
    return {"schemas": [f"{CORE}:Group"], "displayName": name, "members": members(*users)}


def members(*users):
    return [{"value": id_of(user), "display": "someone"} for user in users]


def id_of(path):
    return path.rpartition("/")[2]


def active_users(brain):
    return {user["name"] for user in brain.owner.get("/policy")["users"] if not user["disabled"]} - {"owner"}


def groups_in(brain):
    policy = brain.owner.get("/policy")
    groups = {group["name"]: set() for group in policy["groups"]}
    for membership in policy["memberships"]:
        groups[membership["group"]].add(membership["member"].removeprefix("user:"))
    return groups


@pytest.fixture
def provider(brain):
    return Provider(brain.owner)


def test_the_conformance_tester_finds_no_fault(provider):
    with httpx2.Client(base_url=provider.url, headers=provider.headers) as http:
        results = check_server(SyncSCIMClient(http), seed=1)
    assert [
        (result.title, result.reason) for result in results if result.status in (Status.ERROR, Status.CRITICAL)
    ] == []
    assert {"User", "Group"} <= {result.resource_type for result in results if result.status is Status.SUCCESS}


def test_someone_who_leaves_loses_every_way_in_and_gets_no_token_back(brain, provider):
    brain.edit("add_user", name=ANA, clearance="confidential")
    ana = provider.add_user("Ana@Oak.test", externalId="00u1", password="1mz050nq", groups=[], locale="en-US")
    assert "1mz050nq" not in str(provider.send("GET", ana))
    for leave in (
        lambda: provider.patch(ana, OKTA_LEAVES),
        lambda: provider.patch(ana, ENTRA_LEAVES),
        lambda: provider.send("PUT", ana, person(ANA, id=id_of(ana), externalId="00u1", active=False)),
        lambda: provider.send("DELETE", ana),
    ):
        own, agent = brain.token(user=ANA), brain.token(user=ANA, agent=True)
        session = headers_of(sign_in(brain, "token", own.token))
        assert me(brain, session).json()["clearance"] == "confidential"
        leave()
        assert active_users(brain) == set()
        if provider.find("Users", f'userName eq "{ANA}"'):
            provider.patch(ana, OKTA_RETURNS)
        else:
            provider.add_user(ANA, externalId="00u1")
        assert active_users(brain) == {ANA}
        assert me(brain, session).status_code == 401
        for client in (own, agent):
            with pytest.raises(Unauthenticated):
                client.get("/me")
    changes = [entry["detail"]["added"] for entry in brain.owner.get("/audit", event="policy")["entries"]]
    assert changes.count([f"user {ANA} (disabled)"]) == 4


def test_groups_follow_both_vendors_forms_and_outlast_a_policy_file_and_a_bundle(brain, provider):
    old_file = brain.owner.get("/policy/export")["text"]
    extras = {"schemas": [f"{CORE}:User", ENTERPRISE], ENTERPRISE: {"manager": "26118915"}, "roles": []}
    ana, ben, eve = (
        provider.add_user(f"{name}@oak.local", externalId=name, **extras) for name in ("ana", "ben", "eve")
    )
    provider.patch(
        ana,
        {"op": "Add", "path": 'emails[type eq "work"].value', "value": "a@oak.local"},
        {"op": "Add", "path": f"{ENTERPRISE}:manager", "value": "26118915"},
        {"op": "Replace", "path": 'addresses[type eq "work"].locality', "value": "Oslo"},
        {"op": "replace", "value": {"name.familyName": "Oak", f"{ENTERPRISE}:department": "Sales"}},
    )
    assert provider.find("Users", 'name.familyName sw "o"') == provider.find("Users", 'externalId eq "ana"') == [ana]
    assert provider.find("Users", 'emails[type eq "work" and value eq "a@oak.local"]') == [ana]
    assert provider.find("Users", startIndex=2, count=1) == [ben]

    team = provider.add_group("R&D / Oslo", ana)
    for operation, left in (
        ({"op": "Add", "path": "members", "value": [{"$ref": None, "value": id_of(ben)}]}, "ana ben"),
        ({"op": "add", "path": "members", "value": members(eve, ben, "/gone")}, "ana ben eve"),
        ({"op": "Remove", "path": "members", "value": [{"$ref": None, "value": id_of(ana)}]}, "ben eve"),
        ({"op": "remove", "path": f'members[value eq "{id_of(ben)}"]'}, "eve"),
        ({"op": "remove", "path": f'members[value eq "{id_of(ben)}"]'}, "eve"),
        ({"op": "replace", "path": "members", "value": members(ana, ben)}, "ana ben"),
        ({"op": "replace", "value": {"id": id_of(team), "displayName": "Research"}}, "ana ben"),
    ):
        provider.patch(team, operation)
        assert groups_in(brain) == {"R&D - Oslo": {f"{name}@oak.local" for name in left.split()}}, operation
    assert provider.find("Groups", 'displayName eq "research"', excludedAttributes="members") == [team]
    is_member = f'id eq "{id_of(team)}" and members[value eq "{{}}"]'
    asked = [
        provider.find("Groups", is_member.format(id_of(user)), excludedAttributes="members") for user in (ana, eve)
    ]
    assert asked == [[team], []]

    newer_file = brain.owner.get("/policy/export")["text"]
    provider.patch(eve, ENTRA_LEAVES)
    before = active_users(brain), groups_in(brain), provider.send("GET", "/Users"), provider.send("GET", "/Groups")
    for text in (old_file, newer_file):
        brain.edit("apply", text=text)
    bundle = exported(brain.owner)
    start_afresh(brain)
    imported(brain.owner, bundle)
    provider = Provider(brain.owner)
    assert before == (
        active_users(brain),
        groups_in(brain),
        *(provider.send("GET", of) for of in ("/Users", "/Groups")),
    )


def test_the_provider_leaves_alone_what_is_not_its_own(brain, provider):
    for client in (brain.user("ben", admin="/acme"), brain.token(agent=True), brain.token(spaces=["/acme"])):
        assert Provider(client).send("GET", "/Users", status=[403])["status"] == "403"
    assert httpx2.get(f"{provider.url}/Users").status_code == 401
    for login, status in (("Owner", 409), ("", 400), ("a\0", 400), ("a" * 9000, 400)):
        provider.send("POST", "/Users", person(login), status=[status])
    assert provider.find("Users") == []

    ana = provider.add_user(ANA)
    assert provider.send("POST", "/Users", person(ANA.upper()), status=[409])["scimType"] == "uniqueness"
    brain.edit("add_group", name="admins")
    assert "BRAIN_OIDC_GROUPS" in provider.send("POST", "/Groups", group("admins", ana), status=[409])["detail"]
    temps, unused = provider.add_group("temps", ana), provider.add_group("everyone", ana)
    brain.edit("add_member", group="temps", member="user:ben")
    provider.send("PUT", temps, group("temps"))
    for path in (temps, unused):
        provider.send("DELETE", path)
    assert groups_in(brain) == {"admins": set(), "temps": {"ben"}}

    brain.edit("set_user", name=ANA, disabled=True)
    for operation in (OKTA_LEAVES, OKTA_RETURNS):
        provider.patch(ana, operation)
    assert active_users(brain) == {"ben"}

    brain.edit("set_user", name=ANA, disabled=False)
    brain.allow(f"user:{ANA}", "admin", "/")
    last_admin = Provider(token := brain.token(user=ANA))
    brain.edit("revoke", token, subject="user:owner", action="admin", space="/")
    assert "last admin" in last_admin.patch(ana, OKTA_LEAVES, status=[400])["detail"]
    assert last_admin.send("GET", ana)["active"]


def test_a_name_that_passes_to_another_person_brings_nothing_with_it(brain, provider):
    def address_of(user):
        with reading(Caller("owner")) as view:
            return view.rights.mirror.find_address(user)

    first = provider.add_user(ANA, externalId="1")
    team = provider.add_group("team", first)
    assert address_of(ANA) == ANA
    provider.patch(first, {"op": "Replace", "path": "userName", "value": "ana.elm@oak.test"})
    assert address_of(ANA) == "ana.elm@oak.test"
    with signing_in(oidc_domains="oak.test") as sign_in:
        with pytest.raises(Unauthenticated, match="another identity"):
            sign_in(sub="2", email=ANA)
        second = provider.add_user(ANA, externalId="2")
        assert address_of(f"{ANA} (2)") == ANA
        assert whoami(sign_in(sub="1", email="ana.elm@oak.test", groups=[])).groups == ["everyone", "team"]
        newcomer = whoami(sign_in(sub="2", email=ANA, groups=["team"], iat=int(time.time())))
        assert (newcomer.user, newcomer.groups) == (f"{ANA} (2)", ["everyone"])

        provider.patch(team, {"op": "add", "path": "members", "value": members(second)})
        provider.patch(second, OKTA_LEAVES)
        provider.patch(second, OKTA_RETURNS)
        provider.send("PUT", second, person(ANA, externalId="3"))
        assert sign_in(sub="3", email=ANA).user == f"{ANA} (3)"
        assert (active_users(brain), groups_in(brain)) == ({ANA, f"{ANA} (3)"}, {"team": {ANA}})

        brain.allow("group:everyone", "read", "/acme")
        brain.edit("deny", subject="group:team", action="read", space="/acme")
        provider.add_user("b17@oak.test", emails=[{"value": "Ben@oak.test", "type": "work", "primary": True}])
        ben = sign_in(sub="4", email="ben@oak.test", hasgroups=True)
        assert (ben.user, ben.denies) == ("b17@oak.test", frozenset())


def test_a_group_that_the_settings_map_is_taken_over_with_its_rules(brain):
    brain.edit("add_group", name="hr")
    brain.allow("group:hr", "read", "/acme/hr")
    caller = Caller("owner")
    with configured(oidc_groups='{"People team": "hr"}'):
        ana = Provider(brain.owner).add_user(ANA)
        body = json.dumps(group("People team", ana)).encode()
        assert serve_request(caller, ScimRequest("POST", brain.url, "/Groups", body=body)).status == 201
    assert groups_in(brain) == {"hr": {ANA}}
