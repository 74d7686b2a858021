"""Against a real Gitea, and against a fake for what only GitHub does."""

import base64
import json
from datetime import timedelta

import pytest

from connectors.sources.client import Client
from connectors.sources.errors import BadCredentials, Missing
from connectors.sources.github import source as module
from tests.sources.mirror import Mirror
from tests.sources.servers import Reply


@pytest.fixture(scope="session")
def people(gitea):
    for name in ("ann", "bob", "cy", "dee"):
        gitea.add_user(name)


def add_repository(gitea, owner, **options):
    gitea.call("POST", "orgs", username=owner)
    gitea.call("POST", f"orgs/{owner}/repos", name="vault", **{"private": True, **options})
    return f"repos/{owner}/vault", Mirror("github", gitea.url, gitea.token, only=(owner,))


def test_issues_and_pull_requests_follow_with_their_readers(gitea, people):
    repo, mirror = add_repository(gitea, "oak", auto_init=True)
    gitea.call("PUT", f"{repo}/collaborators/ann", permission="write")
    for name, unit in [("bob", "repo.issues"), ("cy", "repo.code")]:
        team = gitea.call("POST", "orgs/oak/teams", name=name, units_map={unit: "read"}, includes_all_repositories=True)
        gitea.call("PUT", f"teams/{team['id']}/members/{name}")
    gitea.call("POST", f"{repo}/issues", title="Slow", body="It takes 9 s.")
    gitea.call("POST", f"{repo}/issues", title="Doomed")
    reply = gitea.call("POST", f"{repo}/issues/1/comments", sudo="bob", body="Add an index.")
    gitea.call("POST", f"{repo}/contents/a.py", content=base64.b64encode(b"x = 1\n").decode(), new_branch="fix")
    gitea.call("POST", f"{repo}/pulls", title="Add the index", head="fix", base="main")
    for event, words in [("APPROVED", "Name it."), ("PENDING", "A draft.")]:
        remarks = [{"path": "a.py", "new_position": 1, "body": words}]
        gitea.call("POST", f"{repo}/pulls/3/reviews", sudo="ann", event=event, body=f"{event}!", comments=remarks)

    listing = mirror.sync()
    assert (listing.problems, listing.failures) == ([], {})
    entry, passage, link = mirror.find("Add an index.")
    assert (entry.path, passage.turn.speaker, link) == ("oak/vault/1 Slow.jsonl", "bob", reply["html_url"])
    assert (
        mirror.find("Approved. APPROVED!")[1].turn.speaker == mirror.find("On a.py: Name it.")[1].turn.speaker == "ann"
    )
    assert "draft" not in mirror.text()
    assert "PENDING" not in mirror.text()
    mirror.read_permissions()
    assert [mirror.readers_of(words) for words in ("9 s", "Name it.")] == [{"ann", "bob"}, {"ann"}]

    doomed, _, _ = mirror.find("Doomed")
    gitea.call("DELETE", f"{repo}/collaborators/ann")
    gitea.call("DELETE", f"{repo}/issues/2")
    gitea.call("POST", f"{repo}/issues", title="Newer")
    with mirror.open() as source, pytest.raises(Missing):
        source.read_stamp(doomed.address)
    mirror.sync(thorough=True)
    assert [words in mirror.text() for words in ("Doomed", "Newer")] == [False, True]
    ids = set(mirror.entries)
    gitea.call("PATCH", repo, name="safe")
    gitea.call("PATCH", "admin/users/bob", login_name="bob", prohibit_login=True)
    mirror.sync()
    mirror.read_permissions()
    assert (set(mirror.entries), mirror.find("9 s")[0].path) == (ids, "oak/safe/1 Slow.jsonl")
    assert mirror.readers_of("9 s") == set()
    with pytest.raises(BadCredentials):
        Mirror("github", gitea.url, "0" * 40).sync()


def test_a_comment_that_is_edited_or_deleted_changes_the_stamp(gitea, monkeypatch):
    monkeypatch.setattr("connectors.sources.github.client.PAGE", {"limit": 2})
    repo, mirror = add_repository(gitea, "fir")
    gitea.call("POST", f"{repo}/issues", title="Slow")
    comments = [gitea.call("POST", f"{repo}/issues/1/comments", body=words) for words in ("One.", "Two.", "Three.")]
    [before] = mirror.sync().entries.values()
    gitea.call("PATCH", f"{repo}/issues/comments/{comments[2]['id']}", body="Four.")
    with mirror.open() as source:
        assert source.read_stamp(before.address) != before.stamp
    monkeypatch.setattr(module, "OVERLAP", timedelta(seconds=-5))  # so that nothing is recent any more
    mirror.sync()
    assert mirror.text().endswith("One.\nTwo.\nFour.")
    gitea.call("DELETE", f"{repo}/issues/comments/{comments[0]['id']}")
    mirror.sync(thorough=True)
    assert mirror.text().endswith("open.\nTwo.\nFour.")


def test_a_repository_is_public_only_if_a_stranger_can_read_it(gitea, people):
    repo, mirror = add_repository(gitea, "elm", private=False)
    gitea.call("POST", f"{repo}/issues", title="Open")
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readable_by(None)
    gitea.call("PATCH", "orgs/elm", visibility="limited")
    mirror.read_permissions()
    assert not mirror.readable_by(None)


def test_the_owner_of_a_personal_repository_reads_it(gitea, people):
    gitea.call("POST", "user/repos", sudo="dee", name="diary", private=True)
    gitea.call("POST", "repos/dee/diary/issues", title="Mine")
    mirror = Mirror("github", gitea.url, gitea.token, only=("dee/diary",))
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readers_of("Mine") == {"dee"}


def test_a_thorough_sync_with_nothing_changed_does_not_grow_with_the_issues(gitea, monkeypatch):
    repo, mirror = add_repository(gitea, "ash")
    paths, send, calls = [], Client.send, []
    monkeypatch.setattr(Client, "send", lambda client, path, *rest: paths.append(path) or send(client, path, *rest))
    monkeypatch.setattr("connectors.sources.github.client.PAGE", {"limit": 2})
    monkeypatch.setattr(module, "OVERLAP", timedelta(seconds=-5))
    for more in (1, 4):
        for _ in range(more):
            number = gitea.call("POST", f"{repo}/issues", title="One more")["number"]
            gitea.call("POST", f"{repo}/issues/{number}/comments", body="Yes.")
        mirror.sync(thorough=True)
        paths.clear()
        mirror.sync(thorough=True)
        calls.append(len(paths))
    assert (len(mirror.entries), calls[0]) == (5, calls[1])


@pytest.fixture
def github(fake):
    times = {"created_at": "2026-03-01T09:00:00Z", "updated_at": "2026-03-01T09:00:00Z"}
    issue = {
        "id": 50,
        "number": 1,
        "title": "Slow",
        "body": None,
        "state": "open",
        "comments": 1,
        "html_url": "https://oak.test/1",
        **times,
    }
    owner = {"login": "oak", "type": "Organization"}
    fake.routes |= {
        "/api/v3/user/repos": [{"id": 5, "name": "vault", "full_name": "oak/vault", "private": True, "owner": owner}],
        "/api/v3/repos/oak/vault/issues": [issue],
        "/api/v3/repos/oak/vault/issues/1": issue,
        "/api/v3/repos/oak/vault/issues/1/comments": [
            {"body": "We decided to close it.", "user": {"login": "stale", "type": "Bot"}, **times}
        ],
        "/api/v3/repos/oak/vault/collaborators": [
            {"id": number, "login": name} for number, name in enumerate(["ann", "bob", "cy"])
        ],
    }
    mirror = Mirror("github", f"{fake.url}/api/v3")
    mirror.sync()
    return mirror


def test_collaborators_are_matched_by_their_verified_emails_and_never_by_login(fake, github):
    def list_members(call):
        after = json.loads(call.body)["variables"].get("after")
        member = {"databaseId": 0, "email": "ann@home.test", "organizationVerifiedDomainEmails": ["Ann@oak.test"]}
        if after:
            member = {"databaseId": 1, "email": "dee@oak.test", "organizationVerifiedDomainEmails": []}
        members = {"nodes": [member], "pageInfo": {"hasNextPage": not after, "endCursor": "next"}}
        return {"data": {"organization": {"membersWithRole": members}}}

    fake.routes["/api/graphql"] = list_members
    github.read_permissions()
    assert github.readers_of("Slow") == {"ann", "dee"}
    assert github.find("close it")[1].turn.role == "harness"


@pytest.mark.parametrize("is_counted", [True, False])
def test_a_thorough_sync_lists_everything_only_if_the_count_is_not_as_expected(fake, github, is_counted):
    path = "/api/v3/repos/oak/vault/issues"
    issues = fake.routes[path]
    fake.routes[path] = lambda call: [] if "since" in call.query else issues
    if is_counted:
        fake.routes["/api/graphql"] = lambda _: {
            "data": {"repository": {"issues": {"totalCount": len(issues)}, "pullRequests": {"totalCount": 0}}}
        }
    fake.calls.clear()
    github.sync(thorough=True)
    assert all("since" in call.query for call in fake.calls if call.path == path) == is_counted
    assert github.entries
    issues.clear()
    github.sync(thorough=True)
    assert not github.entries


def test_a_list_that_single_sign_on_has_cut_short_retires_nothing(fake, github):
    others = [fake.routes["/api/v3/user/repos"][0] | {"id": 6, "full_name": "ann/own"}]
    fake.routes["/api/v3/user/repos"] = Reply(others, headers={"X-GitHub-SSO": "partial-results; organizations=1"})
    with pytest.raises(BadCredentials, match="single sign-on"):
        github.sync()


def test_a_name_that_passes_to_another_repository_widens_nothing(fake, github):
    [entry] = github.entries.values()
    fake.routes["/api/v3/user/repos"][0] |= {"id": 6, "private": False}
    fake.routes["/api/v3/repos/oak/vault/issues/1"] = Reply({}, 301, {"Location": "/api/v3/elsewhere"})
    fake.routes["/api/v3/elsewhere"] = {"id": 51, "number": 1}
    github.read_permissions()
    assert github.readable_by(None) == []
    with github.open() as source, pytest.raises(Missing):
        source.read(entry.address)
