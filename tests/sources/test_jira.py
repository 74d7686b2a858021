import re
from functools import partial

import pytest

from connectors.sources.errors import BadCredentials, Misconfigured, Missing
from connectors.sources.jira.documents import write_document
from tests.sources.mirror import Mirror, count_calls
from tests.sources.servers import Reply

API = "/rest/api/3"
LONG_AGO, LATER = "2020-03-01T09:00:00.000+0100", "2999-03-01T09:00:00.000+0100"
GROUPS = {"licensed": ["ann", "bob", "cy"], "hr": ["bob", "cy", "dee"]}
LICENSED = {"type": "applicationRole"}


class Site:
    """One project, with two issues to a page unless only their ids are asked for."""

    def __init__(self, fake):
        self.routes, self.issues, self.browsers, self.level = fake.routes, {}, [LICENSED], []
        project = f"{API}/project/PAY"
        self.routes |= {
            "/rest/api/2/serverInfo": {"deploymentType": "Cloud", "baseUrl": "https://oak.test"},
            f"{API}/myself": {},
            f"{API}/project/search": lambda call: page_of(
                call, [{"id": "1", "key": "PAY", "name": "Pay", "lead": user("cy")}]
            ),
            f"{API}/search/jql": self.search,
            f"{API}/search/approximate-count": lambda _: {"count": len(self.issues)},
            f"{API}/users/search": lambda call: (
                [] if "startAt" in call.query else [user(name) for name in GROUPS["hr"]]
            ),
            f"{API}/applicationrole": [{"key": "jira-software", "groupDetails": [{"groupId": "licensed"}]}],
            f"{API}/group/member": lambda call: page_of(call, [user(name) for name in GROUPS[call.query["groupId"]]]),
            f"{project}/permissionscheme": self.read_scheme,
            f"{project}/role": {"Admins": f"https://elsewhere.test{project}/role/5"},
            f"{project}/role/5": {"actors": [{"actorUser": {"accountId": "ann"}}, {"actorUser": {"accountId": "cy"}}]},
            f"{project}/issuesecuritylevelscheme": {"id": 9},
            f"{API}/issuesecurityschemes/9/members": lambda call: page_of(
                call, [{"issueSecurityLevelId": 3, "holder": holder} for holder in self.level]
            ),
        }

    def put(self, number, text, comments=(), **fields):
        given = {
            "summary": "Raises",
            "description": paragraph(text),
            "created": LONG_AGO,
            "updated": LONG_AGO,
            "reporter": user("ann"),
        }
        given["comment"] = {"comments": list(comments[:1]), "total": len(comments)}
        self.issues[number] = issue = {"id": str(number), "key": f"PAY-{number}", "fields": given | fields}
        self.routes[f"{API}/issue/{number}"] = issue
        self.routes[f"{API}/issue/{number}/comment"] = lambda call: page_of(call, comments, "comments")
        self.routes |= {f"{API}/issue/{number}/comment/{one['id']}": one for one in comments}

    def read_scheme(self, _):
        grants = [{"permission": "BROWSE_PROJECTS", "holder": holder} for holder in self.browsers]
        return {"permissions": [*grants, {"permission": "CREATE_ISSUES", "holder": {"type": "anyone"}}]}

    def search(self, call):
        issues, names = list(self.issues.values()), call.query["fields"].split(",")
        if re.search(r"updated >= \d{13} ", call.query["jql"]):
            issues = [issue for issue in issues if issue["fields"]["updated"] == LATER]
        if "level is not EMPTY" in call.query["jql"]:
            issues = [issue for issue in issues if "security" in issue["fields"]]
        if names == ["id"]:
            return {"issues": [{"id": issue["id"]} for issue in issues]}
        start = int(call.query.get("nextPageToken", 0))
        shown = [
            issue | {"fields": {name: issue["fields"].get(name) for name in names}}
            for issue in issues[start : start + 2]
        ]
        return {"issues": shown, "nextPageToken": str(start + 2) if start + 2 < len(issues) else None}


def user(name):
    return {
        "accountId": name,
        "accountType": "atlassian",
        "displayName": name.title(),
        "emailAddress": f"{name}@oak.test",
    }


def node(kind, *content, **attrs):
    return {
        "type": kind,
        "content": [{"type": "text", "text": part} if isinstance(part, str) else part for part in content],
        "attrs": attrs,
    }


def paragraph(text):
    return node("doc", node("paragraph", text))


def comment(number, text, **fields):
    return {"id": str(number), "author": user("bob"), "created": LONG_AGO, "body": paragraph(text), **fields}


def page_of(call, everything, key="values"):
    start = int(call.query.get("startAt", 0))
    return {key: everything[start : start + 2], "startAt": start, "total": len(everything)}


@pytest.fixture
def site(fake):
    return Site(fake)


@pytest.fixture
def mirror(fake):
    return Mirror("jira", fake.url)


@pytest.mark.parametrize(
    ("browsers", "level", "readers"),
    [
        ([LICENSED], None, {"ann", "bob", "cy"}),
        ([{"type": "group", "parameter": "People", "value": "hr"}], None, {"bob", "cy"}),
        ([{"type": "projectRole", "parameter": "5"}], [{"type": "group", "value": "hr"}], {"cy"}),
        ([LICENSED], [{"type": "reporter"}, {"type": "assignee"}, {"type": "projectLead"}], {"ann", "cy"}),
        ([{"type": "userCustomField", "parameter": "customfield_1"}, {"type": "reporter"}], None, {"ann", "bob"}),
        ([{"type": "sd.customer.portal.only"}, {"type": "wizard"}, {"type": "user", "value": "bob"}], None, {"bob"}),
        ([LICENSED], [], set()),
    ],
)
def test_a_reader_has_a_licence_and_may_browse_and_is_in_the_level(site, mirror, browsers, level, readers):
    site.browsers, site.level = browsers, level
    site.put(1, "In May.", customfield_1=[user("bob")], **({} if level is None else {"security": {"id": "3"}}))
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readers_of("In May.") == readers


@pytest.mark.parametrize("path", ["project/PAY/permissionscheme", "issuesecurityschemes/9/members", "group/member"])
@pytest.mark.parametrize("status", [403, 404])
def test_a_scheme_that_cannot_be_read_grants_nothing(site, mirror, path, status):
    site.level = [LICENSED]
    site.put(1, "In May.", security={"id": "3"})
    site.routes[f"{API}/{path}"] = Reply({}, status)
    mirror.sync()
    mirror.read_permissions()
    assert mirror.list_problems()
    assert mirror.readers_of("In May.") == set()


def test_a_role_that_is_refused_is_asked_for_once(fake, site, mirror):
    site.browsers = [{"type": "projectRole", "parameter": "5"}]
    site.routes[f"{API}/project/PAY/role/5"] = Reply({}, 403)
    for number in range(3):
        site.put(number, "In May.")
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readable_by("ann@oak.test") == []
    assert sum(call.path.endswith("role/5") for call in fake.calls) == 1


def test_a_restricted_comment_is_an_item_with_its_own_readers(site, mirror):
    by_group, by_role = {"type": "group", "value": "People", "identifier": "hr"}, {"type": "role", "value": "Admins"}
    site.put(
        1,
        "In May.",
        [comment(7, "Fine."), comment(8, "Not Bob.", visibility=by_role), comment(9, "Not Ann.", visibility=by_group)],
    )
    mirror.sync()
    mirror.read_permissions()
    readers = [mirror.readers_of(words) for words in ("Fine.", "Not Bob.", "Not Ann.")]
    assert readers == [{"ann", "bob", "cy"}, {"ann", "cy"}, {"bob", "cy"}]
    entry, passage, link = mirror.find("Fine.")
    assert (entry.path, passage.turn.speaker, passage.turn.time.hour) == ("PAY/PAY-1 Raises.jsonl", "Bob", 8)
    assert link == "https://oak.test/browse/PAY-1?focusedCommentId=7"


def test_a_sync_with_nothing_changed_does_not_grow_with_the_issues(fake, site, mirror):
    calls = []
    for total in (1, 9):
        for number in range(total):
            site.put(number, "Old.")
        mirror.sync(thorough=True)
        calls.append(count_calls(fake, mirror.sync) + count_calls(fake, mirror.read_permissions))
    assert calls[0] == calls[1]
    site.put(0, "New.", updated=LATER)
    del site.issues[1]
    mirror.sync()
    mirror.read_permissions()
    assert (len(mirror.entries), len(mirror.readable_by("ann@oak.test")), mirror.text().count("New.")) == (9, 8, 1)
    mirror.sync(thorough=True)
    assert len(mirror.entries) == 8


def test_a_thorough_sync_lists_a_project_only_if_an_issue_may_have_gone(fake, site, mirror):
    sync = partial(mirror.sync, thorough=True)
    calls = []
    for total in (1, 9):
        for number in range(total):
            site.put(number, "Old.")
        sync()
        calls.append(count_calls(fake, sync))
    assert calls[0] == calls[1]

    del site.issues[0]
    site.put(9, "New.", updated=LATER)  # which leaves the count as it was
    mirror.sync()
    site.put(9, "New.")  # as if its change were now some time ago
    sync()
    assert sorted(mirror.entries) == list("123456789")

    del site.issues[1], site.routes[f"{API}/search/approximate-count"]
    sync()
    assert "1" not in mirror.entries


def test_an_attachment_has_its_issues_readers_unless_a_comment_may_restrict_it(site, mirror):
    files = [
        {"id": "5", "filename": "bands.csv", "author": user("bob"), "created": LONG_AGO},
        {"id": "6", "filename": "screen.png", "mimeType": "image/png"},
    ]
    site.routes[f"{API}/attachment/content/5"] = b"Band,Pay\nFour,9000\n"
    site.level = [{"type": "group", "value": "hr"}]
    site.put(1, "Bands.", attachment=files, security={"id": "3"})
    mirror.sync()
    mirror.read_permissions()
    entry, _, link = mirror.find("9000")
    assert (len(mirror.entries), entry.path, link) == (2, "PAY/PAY-1/bands.csv", "https://oak.test/browse/PAY-1")
    assert mirror.readers_of("9000") == {"bob", "cy"}

    restricted = comment(7, "See the file.", visibility={"type": "role", "value": "Admins"})
    site.put(1, "Bands.", [restricted], attachment=files, updated=LATER)
    with mirror.open() as source, pytest.raises(Missing):
        source.read_stamp(entry.address)
    mirror.sync()
    assert "9000" not in mirror.text()


def test_one_bad_issue_is_kept_and_stops_nothing(site, mirror):
    site.put(1, "One.")
    mirror.sync()
    site.issues[1]["fields"]["reporter"] = 7
    site.put(2, "Two.")
    assert len(mirror.sync(thorough=True).failures) == 1
    assert list(mirror.entries) == ["1", "2"]


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("search/jql", Reply({"issues": [], "isLast": True}, headers={"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"})),
        ("project/search", {"values": [], "startAt": 0, "isLast": True}),
        ("myself", Reply({}, 401)),
    ],
)
def test_an_expired_token_is_not_taken_for_an_empty_site(site, mirror, path, reply):
    site.routes[f"{API}/{path}"] = reply
    with pytest.raises(BadCredentials):
        mirror.sync()


def test_an_expired_token_is_not_taken_for_a_deleted_issue(site, mirror):
    site.routes[f"{API}/myself"] = Reply({}, 401)
    with mirror.open() as source, pytest.raises(BadCredentials):
        source.read("1/1")


def test_a_data_center_is_refused(site, mirror):
    site.routes["/rest/api/2/serverInfo"] = {"deploymentType": "Server"}
    with mirror.open() as source, pytest.raises(Misconfigured, match="only Jira Cloud"):
        source.check()


def test_a_document_keeps_its_lists_tables_dates_and_strikes():
    struck = {"type": "text", "text": "June", "marks": [{"type": "strike"}]}
    document = node(
        "doc",
        node(
            "paragraph",
            node("mention", text="@Ann"),
            " pays in ",
            struck,
            " on ",
            node("date", timestamp="1772355600000"),
        ),
        node(
            "orderedList",
            node("listItem", node("paragraph", "One"), node("bulletList", node("listItem", "Two"))),
            order=3,
        ),
        node("table", node("tableRow", node("tableCell", "Band"), node("tableCell", "4"))),
        node("newKind", node("paragraph", "Kept")),
    )
    assert write_document(document) == "@Ann pays in ~~June~~ on 2026-03-01\n\n3. One\n  - Two\n\n| Band | 4 |\n\nKept"
