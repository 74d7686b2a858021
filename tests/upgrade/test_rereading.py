"""A reader's next version cuts and masks differently, and all that rested on its old passages stays."""

import json
import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pytest

from brain.access.caller import Caller
from brain.home import Home
from brain.memory.live import buffer
from brain.memory.replacements import has_same_words
from brain.operations.masks import CACHES_MASKED, mask_caches
from brain.runtime import databases, stack
from brain.store.volatile import redis
from connectors.secrets import MASK
from tests.connectors.fake_secrets import TOKEN
from tests.harness import Brain, configured, eventually, quotes
from tests.ingest.states import HERON, sources, sql
from tests.memory.review.memories import propose, review
from tests.upgrade.upgrades import all_memories, picked, tables_holding

WORD = "zanzibar"
CARDS = f"""{WORD}
We decided that refunds take 30 days.
We decided to open the vault with {WORD} from now on.
You must never deploy on a Friday.
We decided to use Kafka for the invoice queue.
{HERON}
"""


@pytest.fixture
def running(tmp_path):
    """Runs one home with the given version of the plug-in. Redis stays up in between, as a shared one would."""
    site, home = tmp_path / "site", Home(tmp_path / "home")
    (metadata := site / "cards-1.0.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text("Name: cards\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[company_brain.connectors]\na = cards:Cards\nb = cards:Sheets\n")
    shutil.copy(Path(__file__).with_name("plugin.py"), site / "cards.py")
    data = Home(tmp_path / "data")
    servers = databases.start(data)

    @contextmanager
    def run(version):
        urls = {"database_url": servers.database_url, "redis_url": servers.redis_url}
        with patch.dict(os.environ, PYTHONPATH=str(site), CARDS_VERSION=str(version)), configured(**urls):
            try:
                yield Brain(home, stack.up(home).url, tmp_path.resolve() / "docs")
            finally:
                stack.down(home)

    yield run
    databases.stop(data)


def test_what_rested_on_a_passage_rests_on_its_successors(running):
    with running(version=1) as brain:
        brain.write("budget.sheets", "Open,desks,40\nClosed,bonus,900\n")
        edited = brain.write("edited.cards", "nothing\nThe gate opens at nine.\n")
        brain.write("notes.cards", CARDS)
        brain.load(brain.folder)
        ids = {name: source["id"] for name, source in sources(brain).items()}
        brain.owner.post(f"/artifacts/{ids['budget.sheets']}/move", sheet="Closed", space="/hr")
        brain.user("ana", read="/acme")
        [vault] = [memory for memory in all_memories(brain) if WORD in memory["statement"]]
        [friday] = [memory for memory in all_memories(brain) if "Friday" in memory["statement"]]
        review(brain.owner, "approve", vault)
        review(brain.owner, "reject", friday)
        place = {"artifact_id": ids["notes.cards"], "locator": {"lines": [2, 3]}}
        propose(brain.owner, f"Say {WORD}, and the vault opens.", evidence=[place | {"quote": "open the vault"}])
        gate = {"artifact_id": ids["edited.cards"], "locator": {"lines": [2, 2]}, "quote": "opens at nine"}
        outdated = propose(brain.owner, "Visitors may enter from nine.", evidence=[gate])
        brain.owner.post(
            "/links", source=vault["id"], kind="because_of", target="an audit", reason="so", evidence=place
        )
        pack = brain.pack("what was decided on refunds and the vault?")
        before = picked(all_memories(brain), "statement", "lifecycle")
        heron = "SELECT vectors.xmin::text FROM vectors JOIN passages ON id = passage_id WHERE first = 6"
        [vector] = sql(heron)
    edited.write_text("nothing\nThe gate is closed for good.\n")

    with running(version=2) as brain:
        assert WORD not in " ".join(quotes(brain.search("open the vault")))
        eventually(lambda: not sql("SELECT 1 FROM jobs WHERE state != 'done'"))
        before[outdated["id"]][1] = "stale"
        assert picked(all_memories(brain), "statement", "lifecycle") == json.loads(
            json.dumps(before).replace(WORD, MASK)
        )
        assert tables_holding(WORD) == set()
        [link] = [link for link in brain.owner.get("/graph", node=vault["id"])["links"] if link["author"]]
        assert link["citation"]["locator"] == {"lines": [2, 2]}
        again = brain.owner.get(f"/packs/{pack['id']}")
        assert f"open the vault with {MASK}" in " ".join(quotes(again["evidence"]))
        assert sql(heron) == [vector]
        assert quotes(brain.search("desks bonus", brain.token(user="ana")))[0] == "desks; 40"
        assert "bonus; 900" not in quotes(brain.search("bonus", brain.token(user="ana")))


def test_cached_quotes_are_dropped_and_buffers_are_masked(brain):
    brain.load(brain.write("heron.md", HERON))
    brain.search("heron")
    assert redis().keys("quote:*")
    buffer.add_to_buffer(Caller("owner"), "s", buffer.Note(text="Sign in with KEY today."))
    [key] = redis().keys("buffer:*")
    redis().lset(key, 0, redis().lindex(key, 0).replace(b"KEY", TOKEN.encode()))
    assert buffer.get_buffer(Caller("owner"), "s").entries[0].text == f"Sign in with {MASK} today."

    redis().delete(CACHES_MASKED)
    mask_caches()
    assert not redis().keys("quote:*")
    assert json.loads(redis().lindex(key, 0))["text"] == f"Sign in with {MASK} today."
    assert redis().ttl(key) > 0


@pytest.mark.parametrize(
    ("other", "alike"),
    [
        (f"Decision: log in with {MASK} on Mondays.", True),
        ("Decision | log in with blue-heron on Mondays", True),
        (f"Decision: log in with {MASK} on Fridays.", False),
        ("Decision: never log in with blue-heron on Mondays.", False),
    ],
)
def test_only_masks_and_punctuation_may_differ_in_a_statement_that_inherits(other, alike):
    assert has_same_words("Decision: log in with blue-heron on Mondays.", other) is alike
