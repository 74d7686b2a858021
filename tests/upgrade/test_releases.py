"""Brains and bundles that the released programs made open whole, and give up the secrets that those stored."""

import hashlib
import json
import subprocess
from contextlib import contextmanager
from zipfile import ZipFile

import pytest

from brain.errors import NotFound
from brain.home import Home
from brain.runtime import databases, stack
from brain.text.terms import terms_of
from connectors.secrets import MASK
from tests.harness import Brain, configured, eventually, quotes
from tests.ingest.states import sql
from tests.memory.review.memories import conflicts, explain
from tests.operations.test_bundles import imported, rewritten
from tests.upgrade.upgrades import RELEASES, ROOT, TOKEN, all_memories, picked, tables_holding

FACTS = {
    "how many desks are in Tallinn": "12",
    "where is the status page hosted": "Frankfurt",
    "the travel budget of sales": "9000",
    "days of paid holiday": "27 days",
    "when are laptops replaced": "three years",
    "heron dashboard": f"opens with {MASK} on",
    "otter report": f"fetched with {MASK} each",
}
UNFINISHED = "SELECT 1 FROM artifacts WHERE root != 'brain://' AND (reader = '' OR status != 'ready')"


class Release:
    """What a released program left, as if its sources had been in `folder`."""

    def __init__(self, revision, folder):
        with ZipFile(RELEASES / f"{revision}.zip") as archive:
            archive.extractall(folder)
        self.folder, self.sources = folder, folder / "sources"
        self.answers = json.loads(
            self.relocated((folder / "answers.json").read_bytes()).replace(TOKEN.encode(), MASK.encode())
        )

    def relocated(self, data):
        return data.replace(ROOT.as_uri().encode(), self.sources.as_uri().encode())

    def bundle(self):
        def relocate(manifest, members):
            for table in manifest["tables"]:
                name = f"tables/{table['name']}.tsv"
                members[name] = self.relocated(members[name])
                table["sha256"] = hashlib.sha256(members[name]).hexdigest()

        return rewritten((self.folder / "bundle.zip").read_bytes(), relocate)

    @contextmanager
    def upgraded(self):
        """Restore its database into a new home, and start today's program on that. Gives the brain and the database."""
        home = Home(self.folder / "home")
        try:
            url = databases.start_postgres(home)
            dump = b"CREATE ROLE brain_reader;\n" + self.relocated((self.folder / "dump.sql").read_bytes())
            psql = [databases.installed_programs() / "psql", "--quiet", "--set=ON_ERROR_STOP=1", url]
            subprocess.run(psql, input=dump, check=True)
            assert tables_holding(TOKEN, url) >= {"artifacts", "assertions", "episodes", "links", "packs"}
            with configured(rate_limit=1_000_000, watch_seconds=1):
                api = stack.up(home).url
            yield Brain(home, api, self.sources), url
        finally:
            stack.down(home)


@pytest.fixture(params=["0002", "0003"])
def release(request, tmp_path):
    return Release(request.param, tmp_path.resolve())


def assert_holds_no_secret(url):
    assert tables_holding(TOKEN, url) == set()
    own_text = "SELECT data FROM chunks JOIN artifacts ON id = artifact_id WHERE root = 'brain://'"
    assert not any(TOKEN.encode() in data for (data,) in sql(own_text, url))


def assert_is_whole(brain, said, url=None):
    owner, memories = brain.owner, all_memories(brain)
    assert_holds_no_secret(url)
    assert sql(f"SELECT 1 FROM postings WHERE {next(iter(terms_of(TOKEN)))} = ANY (terms)", url) == []
    for name, fields in (("artifacts", ("uri", "title", "status")), ("episodes", ("locator", "started_at"))):
        assert picked(owner.get(f"/{name}")[name], *fields) == picked(said[name], *fields)
    fields = "statement", "lifecycle", "authority", "space", "time"
    assert picked(memories, *fields).items() >= picked(said["memories"], *fields).items()
    assert all(memory["evidence"] for memory in memories)
    assert [conflict["id"] for conflict in conflicts(owner)] == [conflict["id"] for conflict in said["conflicts"]]
    assert f"I tried {MASK} myself" in json.dumps(explain(owner, {"id": said["linked"]}))
    [link] = [link for link in owner.get("/graph", node=said["linked"])["links"] if link["author"]]
    assert link["target"]["id"] == said["episodes"][0]["id"]
    assert f"nightly export with {MASK}" in link["citation"]["quote"]
    for question, answer in FACTS.items():
        assert answer in " ".join(quotes(brain.search(question)))
    assert owner.get("/audit/verify")["intact"]
    ana = brain.token(user="ana")
    assert "November" in quotes(brain.search("salary review"))[0]
    assert "November" not in " ".join(quotes(brain.search("salary review", ana)))


def test_a_released_bundle_opens_whole(brain, release):
    imported(brain.owner, release.bundle())
    assert_holds_no_secret(None)
    eventually(lambda: not sql(UNFINISHED))
    assert_is_whole(brain, release.answers)
    with pytest.raises(NotFound):
        brain.owner.get(f"/packs/{release.answers['pack']['id']}")


def test_a_released_brain_keeps_everything_while_its_sources_are_offline_and_opens_whole_when_they_return(release):
    said, away = release.answers, release.sources.rename(release.folder / "away")
    with release.upgraded() as (brain, url):
        assert_holds_no_secret(url)
        eventually(lambda: not sql("SELECT 1 FROM jobs WHERE state != 'done'", url))
        assert picked(all_memories(brain), "statement") == picked(said["memories"], "statement")
        assert FACTS["otter report"] in quotes(brain.search("otter report"))[0]
        vectors = set(sql("SELECT passage_id, xmin::text FROM vectors", url))
        eventually(lambda: not sql("SELECT 1 FROM jobs WHERE state != 'done'", url))

        away.rename(release.sources)
        eventually(lambda: not sql(UNFINISHED, url))
        assert_is_whole(brain, said, url)
        pack = brain.owner.get(f"/packs/{said['pack']['id']}")
        assert pack["task"] == said["pack"]["task"]
        assert pack["warnings"] == []
        assert quotes(pack["evidence"]) == quotes(said["pack"]["evidence"])
        embedded_again = set(sql("SELECT passage_id, xmin::text FROM vectors", url)) - vectors
        assert len(embedded_again) == 3  # a paragraph and a turn with the token, and a paragraph under it as a title
