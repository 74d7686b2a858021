"""Generated people and items in backlot. What it shows to each person's own token is the measure."""

import random
import re

import pytest

from connectors.sources.base import Config
from connectors.sources.errors import BadCredentials, Misconfigured, Unreachable
from connectors.sources.kinds import load_kind
from tests.sources.mirror import Mirror
from tests.sources.servers import BACKLOT_PATHS, BACKLOT_TOKEN, Backlot

MARCH = 1772355600
PEOPLE = [f"{name}@oak.test" for name in ("ann", "bob", "cy", "dee", "eve", "fay")]
GROUPS = ("hr", "ops", "law")
MARK = re.compile(r"\bmark\d+")
CONTAINERS = {"slack": "channel", "drive": "folder", "github": "repo", "confluence": "space", "jira": "project"}
EXTRAS = {
    "slack": [{}, {"replies": [{"content": "Agreed.", "author_email": PEOPLE[0], "created": MARCH + 10**6}]}],
    "drive": [{"subtype": subtype} for subtype in ("document", "spreadsheet", "presentation")],
    "github": [{"state": "open"}, {"state": "open", "subtype": "pull_request"}],
    "confluence": [{}, {"subtype": "blogpost"}],
    "jira": [{"status": "Open", "issuetype": "Task"}],
}


def generate(seed):
    """Where a service permits by container, so does the corpus. Drive and Confluence permit item by item."""
    chance, records = random.Random(seed), []
    people = chance.sample(PEOPLE, len(PEOPLE))
    departments = {name: people[index::3] for index, name in enumerate(GROUPS)}

    def choose_readers(kind):
        group = chance.choice(GROUPS)
        ways = [
            {"group": group, "visibility": "group"},
            {"visibility": "public"},
            {"readers": chance.sample(PEOPLE, 2)},
        ]
        way = ways[0] if kind == "jira" else chance.choice(ways)
        return way | {"author_email": way.get("readers", departments[group])[0]}

    for kind, container in CONTAINERS.items():
        for place in range(4):
            shared = choose_readers(kind)
            for index in chance.sample(range(4), 3):
                record = {
                    "source_type": "google_drive" if kind == "drive" else kind,
                    "doc_id": f"{kind}-{place}-{index}",
                    container: f"place{place}",
                    "content": f"The figure is mark{chance.randrange(10**9)} today.",
                    "created": MARCH + index * 86400,
                    **(choose_readers(kind) if kind in ("drive", "confluence") else shared),
                    **EXTRAS[kind][index % len(EXTRAS[kind])],
                }
                if kind != "slack":
                    record |= {"title": f"Item {place}{index}", "updated": MARCH + 10**6 + seed}
                for reply in record.get("replies", []):
                    record["replies"] = [
                        reply | {"author_email": record["author_email"], "created": reply["created"] + index}
                    ]
                if (kind, place) == ("confluence", 3):
                    comment = {"content": "Noted.", "author_email": record["author_email"]}
                    record["comments"] = [comment | {"created_ts": record["created"] + 60}]
                records.append(record)
    return records, departments


def find_shown(backlot, mirror, email):
    """The marks in the items that this person's own token lists."""
    with mirror.kind(Config(mirror.config.url, backlot.tokens[email])) as source:
        try:
            ids = source.list_entries().entries
        except BadCredentials:  # they see no project at all
            ids = {}
    return set(MARK.findall(mirror.text(mirror.entries[key] for key in ids)))


def find_listed(kind, records):
    """The marks of the items whose readers backlot lists. It names no members for Drive, nor groups for a space."""
    unlisted = {"drive": "group", "confluence": "public"}.get(kind, "")
    return {MARK.search(record["content"])[0] for record in records if record.get("visibility") != unlisted}


@pytest.fixture(scope="module")
def backlot(tmp_path_factory):
    with Backlot(tmp_path_factory.mktemp("backlot")) as server:
        yield server


def test_people_find_what_backlot_shows_them_before_and_after_revokes_edits_and_deletions(backlot):
    mirrors = {kind: Mirror(kind, backlot.url(kind), BACKLOT_TOKEN) for kind in BACKLOT_PATHS}
    for seed in (1, 2):
        records, departments = generate(seed)
        backlot.load(records, departments)
        for kind, mirror in mirrors.items():
            own = [record for record in records if record["doc_id"].startswith(kind)]
            with mirror.open() as source:
                source.check()
            listing = mirror.sync(thorough=True)
            assert (listing.problems, listing.failures) == ([], {})
            assert sorted(MARK.findall(mirror.text())) == sorted(MARK.search(record["content"])[0] for record in own)
            assert all(entry.url and entry.author and entry.modified for entry in mirror.entries.values())
            accounts = mirror.read_permissions().accounts
            for email in PEOPLE:
                # It gives no emails for GitHub, and for Jira only those of reporters, so an admin would link these.
                linked = [one.id for one in accounts if not one.email and one.name.lower() == email.partition("@")[0]]
                found, shown = (
                    set(MARK.findall(mirror.text(mirror.readable_by(email, linked)))),
                    find_shown(backlot, mirror, email),
                )
                assert found <= shown, (kind, email)
                assert found >= shown & find_listed(kind, own), (kind, email)
    assert mirrors["confluence"].text().count("Noted.") == 3
    _check_failures(backlot, mirrors)


def _check_failures(backlot, mirrors):
    for kind, mirror in mirrors.items():
        address = next(iter(mirror.entries.values())).address
        for user in (None, PEOPLE[0]) if kind in ("jira", "confluence") else (None,):
            with load_kind(kind)(Config(backlot.url(kind), "expired", user)) as source:
                for call in (source.check, source.list_entries, lambda: source.read_permissions([address])):  # noqa: B023
                    with pytest.raises(BadCredentials):
                        call()
        with (
            Mirror(kind, backlot.url(kind), BACKLOT_TOKEN, only=("nowhere",)).open() as source,
            pytest.raises(Misconfigured, match="nowhere"),
        ):
            source.check()
        with Mirror(kind, backlot.base + "/wrong", BACKLOT_TOKEN).open() as source, pytest.raises(Misconfigured):
            source.check()
        narrowed = Mirror(kind, backlot.url(kind), BACKLOT_TOKEN, only=("place1",))
        assert len(narrowed.sync().entries) == 3
    for kind, path in [("confluence", "/rest/api"), ("jira", "/rest/api/3/")]:
        assert Mirror(kind, backlot.url(kind) + path, BACKLOT_TOKEN).sync().entries == mirrors[kind].entries
    backlot.stop()
    for mirror in mirrors.values():
        with pytest.raises(Unreachable, match="cannot be reached"):
            mirror.sync()
