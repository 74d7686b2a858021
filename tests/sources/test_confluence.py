import io

import pytest

from connectors import registry
from connectors.base import Source
from connectors.sources.atlassian import AtlassianClient
from connectors.sources.confluence.storage import write_page
from connectors.sources.errors import BadCredentials, Misconfigured, Missing
from connectors.sources.permissions import Account
from tests.sources.mirror import Mirror, count_calls
from tests.sources.servers import Reply, run_fake

GROUPS = {"staff": ["ann", "bob", "cy"], "hr": ["bob", "cy", "dee"], "all": ["ann", "bob", "dee"]}


class Site:
    """One space that the group `staff` may view, in either edition. Lists come two to a page."""

    def __init__(self, fake, edition):
        self.routes, self.is_cloud, self.pages, self.changed = fake.routes, edition == "cloud", {}, []
        self.children = []
        space = {"id": "7", "key": "HR", "name": "People"}
        self.routes["/rest/api/search"] = lambda call: page_of(call, self.changed)
        for name, members in GROUPS.items():
            users = [self.user(member) for member in members]
            path = f"/rest/api/group/{name}/{'membersByGroupId' if self.is_cloud else 'member'}"
            self.routes[path] = lambda call, users=users: page_of(call, users) | {"_links": {}}
        if self.is_cloud:
            self.grants = [
                {"principal": {"type": "group", "id": "staff"}, "operation": {"key": "read", "targetType": "space"}}
            ]
            self.routes |= {
                "/api/v2/spaces": {"results": [space]},
                "/api/v2/spaces/7/pages": lambda call: page_of(call, self.list_pages()),
                "/api/v2/spaces/7/blogposts": {"results": []},
                "/api/v2/spaces/7/permissions": lambda call: page_of(call, self.grants),
                "/api/v2/users-bulk": {"results": [self.user("ann")]},
                "/rest/api/content/search": self.search,
            }
        else:
            self.grants = [{"subject": {"type": "group", "name": "staff"}, "operation": {"operationKey": "read"}}]
            self.routes |= {
                "/rest/api/space": {"results": [space]},
                "/rest/api/content": lambda call: page_of(
                    call, self.list_pages() if call.query["type"] == "page" else []
                ),
                "/rest/api/space/HR/permissions": lambda _: self.grants,
            }

    def user(self, name):
        return {
            "accountId" if self.is_cloud else "userKey": name,
            "displayName": name.title(),
            "email": f"{name}@oak.test",
        }

    def list_pages(self):
        return [page for page in self.pages.values() if page["type"] == "page"]

    def search(self, call):
        query = call.query["cql"]
        found = [one for one in (*self.pages.values(), *self.children) if one["type"] in query]
        return page_of(call, found)

    def add_child(self, page, key, text, name=None, by="bob"):
        """A comment, or with a name an attachment."""
        kind, history = "attachment" if name else "comment", {"createdBy": self.user(by), "createdDate": "2026-03-01"}
        child = {"id": key, "type": kind, "title": name, "container": {"id": page}, "version": {"number": 1}}
        child |= {"history": history, "extensions": {}, "body": {"storage": {"value": text}}}
        self.children.append(child)
        download = f"/rest/api/content/{page}/child/attachment/{key}/download"
        self.routes[download if self.is_cloud else f"/download/attachments/{page}/{name}"] = text.encode()
        for listed in () if self.is_cloud else ("comment", "attachment"):
            self.routes[f"/rest/api/content/{page}/child/{listed}"] = lambda call, listed=listed: page_of(
                call, [one for one in self.children if (one["type"], one["container"]["id"]) == (listed, page)]
            )
        return child

    def put(self, key, text="", above=(), users=(), groups=(), kind="page", version=1):
        lists = {"user": [self.user(name) for name in users], "group": [{"id": name, "name": name} for name in groups]}

        def list_restrictions(start=0):
            return {
                name: {"results": found[start : start + 2], "start": start, "limit": 2} for name, found in lists.items()
            }

        self.pages[key] = page = {
            **{"id": key, "type": kind, "status": "current", "title": key.title(), "version": {"number": version}},
            **{
                "authorId": "ann",
                "history": {"createdBy": self.user("ann")},
                "_links": {"webui": f"/spaces/HR/pages/{key}"},
            },
            **{"parentId": above[-1] if above else None, "ancestors": [{"id": name} for name in above]},
            "body": {"storage": {"value": f"<p>{text}</p>"}},
            "restrictions": {"read": {"restrictions": list_restrictions()}},
        }
        restrictions = f"/rest/api/content/{key}/restriction/byOperation"
        self.routes |= {
            f"/api/v2/pages/{key}" if self.is_cloud else f"/rest/api/content/{key}": page,
            f"/api/v2/{kind}s/{key}/ancestors": {
                "results": [{"id": name, "type": self.pages[name]["type"]} for name in above[-1:]]
            },
            restrictions: page["restrictions"],
            f"{restrictions}/read": lambda call: {"restrictions": list_restrictions(int(call.query.get("start", 0)))},
        }


def page_of(call, everything):
    start = int(call.query.get("start", 0))
    links = {"next": f"/wiki{call.path}?start={start + 2}"} if start + 2 < len(everything) else {}
    return {"results": everything[start : start + 2], "start": start, "_links": links}


@pytest.fixture(params=["cloud", "data center"])
def site(request, fake):
    return Site(fake, request.param)


@pytest.fixture
def mirror(fake):
    return Mirror("confluence", fake.url)


def test_a_reader_passes_the_space_and_the_restriction_of_the_page_and_of_every_ancestor(site, mirror):
    site.put("open", "Open.")
    site.put("top", "Top.", groups=["hr"])
    site.put("between", "Between.", ["top"], users=["ann", "dee", "cy"], kind="folder" if site.is_cloud else "page")
    site.put("below", "Below.", ["top", "between"])
    site.put("own", "Own.", ["top"], users=["ann"], groups=["all"])
    mirror.sync()
    mirror.read_permissions()
    readers = [mirror.readers_of(words) for words in ("Open.", "Top.", "Below.", "Own.")]
    assert readers == [{"ann", "bob", "cy"}, {"bob", "cy"}, {"cy"}, {"bob"}]


@pytest.mark.parametrize("path", ["content/top/restriction/byOperation", "group/hr/member"])
def test_a_restriction_that_cannot_be_read_grants_nothing(site, mirror, path):
    site.put("top", "Top.", groups=["hr"])
    site.put("below", "Below.", ["top"])
    site.put("open", "Open.")
    del site.pages["top"]["restrictions"]
    site.routes |= {route: Reply({}, 403) for route in site.routes if path in route}
    mirror.sync()
    mirror.read_permissions()
    assert mirror.list_problems()
    assert [mirror.readers_of(words) for words in ("Below.", "Open.")] == [set(), {"ann", "bob", "cy"}]


def test_a_grant_that_is_not_understood_grants_nothing(site, mirror):
    site.put("open", "Open.")
    site.grants[0] |= {"principal": {"type": "role", "id": "staff"}, "subject": {"type": "role", "name": "staff"}}
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readers_of("Open.") == set()


def test_a_reader_must_be_allowed_to_use_a_data_center(fake, mirror):
    Site(fake, "data center").put("open", "Open.")
    fake.routes["/rest/api/permissions"] = [
        {"subject": {"type": "group", "name": "all"}, "operation": {"operationKey": "use"}}
    ]
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readers_of("Open.") == {"ann", "bob"}


def test_an_account_whose_email_is_hidden_has_a_name_to_link_it_by(fake, mirror):
    site = Site(fake, "cloud")
    site.put("open", "Open.")
    site.grants[0]["principal"] = {"type": "user", "id": "7:a"}
    fake.routes["/api/v2/users-bulk"] = {"results": [{"accountId": "7:a", "displayName": "Ann", "email": ""}]}
    mirror.sync()
    assert mirror.read_permissions().accounts == [Account("7:a", "Ann", None)]
    assert mirror.readable_by(None, linked=["7:a"])


def test_a_reader_must_have_a_licence_for_the_cloud(fake, mirror):
    site = Site(fake, "cloud")
    site.put("open", "Open.")
    site.grants[0]["principal"] = {"type": "access-class", "id": "ALL_LICENSED_USERS"}
    fake.routes["/rest/api/search/user"] = lambda call: page_of(
        call, [{"user": site.user(name)} for name in GROUPS["all"]]
    )
    fake.routes["/api/v2/user/access/check-access-by-email"] = {"emailsWithoutAccess": ["bob@oak.test"]}
    mirror.sync()
    mirror.read_permissions()
    assert mirror.readers_of("Open.") == {"ann", "dee"}


def test_only_spaces_that_have_changed_are_listed_until_a_sync_is_thorough(fake, site, mirror):
    site.put("a", "Old.")
    mirror.sync()
    calls = count_calls(fake, mirror.sync)
    for key in "bcdefg":
        site.put(key, "More.")
    mirror.sync(thorough=True)
    assert count_calls(fake, mirror.sync) == calls
    site.put("a", "New.", version=2)
    site.changed = [{"content": {"space": {"key": "HR"}}}]
    mirror.sync()
    entry, passage, link = mirror.find("New.")
    assert (entry.path, entry.author, passage.heading, link) == (
        "HR/A.html",
        "Ann",
        "A",
        f"{fake.url}/spaces/HR/pages/a",
    )
    site.changed, site.pages = [], {"a": site.pages["a"]}
    mirror.sync(thorough=True)
    assert list(mirror.entries) == ["a"]


def test_comments_and_attachments_have_the_readers_of_their_page(fake, site, mirror):
    site.put("open", "Open.")
    site.put("pay", "Bands.", groups=["hr"])
    site.add_child("pay", "1", "<p>Is it <s>June</s> May &amp; July?</p><p>Tell me.</p>")
    reply = site.add_child("pay", "2", "<p>It is May.</p>", by="cy")
    file = site.add_child("pay", "att3", "Band,Pay\nFour,9000\n", "bands.csv")
    site.add_child("pay", "att4", "...", "demo.mov")
    mirror.sync()
    mirror.read_permissions()
    assert [entry.path for entry in mirror.entries.values()][2:] == ["HR/Pay/Comments.jsonl", "HR/Pay/bands.csv"]
    assert [mirror.readers_of(words) for words in ("It is May.", "9000")] == [{"bob", "cy"}] * 2
    assert mirror.find("July")[1].text == "Is it ~~June~~ May & July?\nTell me."
    _, passage, link = mirror.find("It is May.")
    assert (passage.turn.speaker, link) == ("Cy", f"{fake.url}/spaces/HR/pages/pay?focusedCommentId=2")

    address = mirror.entries["att3"].address
    fake.calls.clear()
    with mirror.open() as source:
        assert source.read_stamp(address) == mirror.entries["att3"].stamp
        assert not any("download" in call.path for call in fake.calls)
        file["container"]["id"] = "open"
        with pytest.raises(Missing):
            source.read(address)
    site.children.remove(file)
    reply |= {"version": {"number": 2}, "body": {"storage": {"value": "It is April."}}}
    mirror.sync(thorough=True)
    assert ("April" in mirror.text(), "9000" in mirror.text()) == (True, False)


def test_a_download_is_followed_only_to_the_media_host_and_without_the_token(fake, mirror, monkeypatch):
    site = Site(fake, "cloud")
    site.put("pay", "Bands.")
    site.add_child("pay", "att1", "", "bands.txt")
    with run_fake({"/file": b"Band four."}) as media:
        redirect = Reply(b"", 302, {"Location": f"{media.url}/file"})
        fake.routes["/rest/api/content/pay/child/attachment/att1/download"] = redirect
        with pytest.raises(Misconfigured, match="another host"):
            mirror.sync()
        assert media.calls == []
        monkeypatch.setattr(AtlassianClient, "serves_files", lambda _, url: str(url).startswith(media.url))
        mirror.sync()
    assert "Band four." in mirror.text()
    assert [call.headers.get("Authorization") for call in media.calls] == [None]


def test_a_token_that_sees_no_space_retires_nothing(site, mirror):
    site.routes["/api/v2/spaces" if site.is_cloud else "/rest/api/space"] = {"results": []}
    with pytest.raises(BadCredentials):
        mirror.sync()


@pytest.mark.parametrize(
    ("storage", "texts"),
    [
        (
            '<ac:structured-macro ac:name="code"><ac:parameter ac:name="language">sh</ac:parameter>'
            "<ac:plain-text-body><![CDATA[a <b> && c]]></ac:plain-text-body></ac:structured-macro>",
            ["a <b> && c"],
        ),
        (
            '<p>See <ac:link><ri:page ri:content-title="Pay &amp; leave" /></ac:link> by '
            '<time datetime="2026-03-01" />,<br />or '
            '<ac:link><ri:page ri:content-title="X" /><ac:link-body>this</ac:link-body></ac:link>.</p>',
            ["See Pay & leave by 2026-03-01,\nor this."],
        ),
        (
            "<ac:task-list><ac:task><ac:task-id>4</ac:task-id><ac:task-status>complete</ac:task-status>"
            "<ac:task-body>Ship it</ac:task-body></ac:task></ac:task-list>",
            ["- [x] Ship it"],
        ),
        (
            '<ac:structured-macro ac:name="include"><ac:parameter ac:name="">'
            '<ac:link><ri:page ri:content-title="Secret" /></ac:link></ac:parameter></ac:structured-macro>'
            "<p><ac:placeholder>Type here</ac:placeholder>Kept.</p>",
            ["Kept."],
        ),
    ],
)
def test_the_storage_format_is_read_as_it_is_shown(storage, texts):
    blocks = registry.read_blocks(Source("page.html", io.BytesIO(write_page("<Title>", storage))))
    assert [block.text for block in blocks] == ["<Title>", *texts]
