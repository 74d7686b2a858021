"""What a caller cannot read has no effect on anything that they see."""

import json
import random
from uuid import uuid4

import pytest

from tests.access.probes import answers

SPACES = ["/a", "/a/x", "/a/x/y", "/b", "/b/z", "/a-b"]
LEVELS = ["public", "internal", "confidential", "restricted"]
FOR_ADMINS = ("/policy/", "/audit", "/connections")
SENTENCES = [
    "We decided that refunds take 30 days.",
    "We decided that refunds take 14 days.",
    "Refunds are slow because the Kafka queue is full.",
    "The Kafka queue is full due to the heron salary export.",
    "We decided to fund Kafka from budget.xlsx this year.",
    "The refund backfill is not done.",
    "The heron stood by the lake.",
]


class World:
    """A random brain and policy, and random changes to what `reader` cannot read."""

    def __init__(self, brain, seed, slack):
        self.slack = slack
        self.brain, self.random, self.hidden_files = brain, random.Random(seed), {}
        self.reader = brain.user("reader", self.random.choice(LEVELS[1:3]), read="/a", write="/a", review="/a/x")
        brain.edit("add_group", name="team")
        brain.edit("add_member", group="team", member="user:reader")
        for space in SPACES:
            brain.edit("set_space", space=space, sealed=self.random.random() < 0.3 and space != "/a")
            for action in ("read", "write", "review"):
                brain.allow("user:owner", action, space)
            if space not in ("/a", "/b") and self.random.random() < 0.5:
                brain.edit(self.random.choice(["allow", "deny"]), subject="group:team", action="read", space=space)
        scopes = [{"space": space, "classification": level} for space in SPACES for level in LEVELS]
        self.visible = [scope for scope in scopes if self._casbin_allows(**scope)]
        self.hidden = [scope for scope in scopes if scope not in self.visible]

    def fill(self):
        self._register(self._write("a-notes.md", SENTENCES[2:5]), [{"space": "/a"}])
        self._register(self._write("talk.jsonl", SENTENCES[:1] + SENTENCES[2:]), self.visible)
        book = self.brain.workbook(
            "a-book.xlsx", Open=[("Item", "Days"), ("Refund", 30)], Secret=[("Who", "Salary"), ("Ana", 9)]
        )
        self._hide(self._register(book, [{"space": "/a"}]), sheet="Secret")
        self.slack.add_channel("open", ["reader", "ann"], *SENTENCES[1:3])
        connection = self.slack.connect(self.brain, "/a")
        self.brain.owner.post("/sync")
        self.brain.owner.post(f"/connections/{connection}/accounts", account="reader", user="reader")
        self.brain.understand()

    def add_hidden(self):
        self.hidden_files |= self._add(self.hidden)
        fork = self._write("hidden/fork.jsonl", SENTENCES[:1] + SENTENCES[2:] + SENTENCES[1:2])
        self._register(fork, [{"space": "/b"}])
        self._register(self.brain.workbook("hidden/budget.xlsx", Costs=[("Kafka", 4200)]), self.hidden)
        self._register(self.brain.write("hidden/terms.md", "The heron export runs overnight now (HERON)."), self.hidden)
        self._register(self.brain.write("hidden/de.md", "Eine Erstattung dauert bei uns dreißig Tage."), self.hidden)
        self._register(self.brain.write("hidden/broken.pdf", "torn"), self.hidden)
        self.slack.add_channel("closed", ["ann"], *SENTENCES)
        self.brain.owner.post("/sync")
        self.brain.understand()
        self.brain.owner.post("/links", source="slow refunds", kind="mentions", target="budget.xlsx", space="/b")
        other = self.brain.user("other", read="/", write="/a")
        for statement in SENTENCES[:2]:
            self.brain.owner.post("/memories", statement=statement, **self.random.choice(self.hidden))
            other.as_agent("helper", write=True).post("/memories", statement=statement, space="/a")
        self.brain.edit("set_space", space="/b/new")
        self.brain.owner.post("/glossary", entries=["heron = refund"], **self.random.choice(self.hidden))

    def change_hidden(self):
        """Files also pass through the reader's own scopes, and must leave nothing there."""
        passing = self._add(self.visible)
        self.slack.add_channel("passing", ["reader", "ann"], *SENTENCES[:3])
        self.brain.owner.post("/sync")
        self.brain.understand()
        self.slack.members["passing"].remove("reader")
        self.brain.owner.post("/sync")
        forgotten, *moved = passing
        self.brain.owner.delete(f"/artifacts/{forgotten}")
        for id in [*moved, *self.hidden_files]:
            self._hide(id)
        edited, deleted, *_ = self.hidden_files.values()
        self._write(edited.relative_to(self.brain.folder), self.random.sample(SENTENCES, 3))
        deleted.unlink()
        self.brain.understand()
        self._register(self._write("hidden/pending.md", SENTENCES), self.hidden)

    def _casbin_allows(self, space, classification):
        asked = self.brain.owner.get("/policy/explain", user="reader", target=space, classification=classification)
        return asked["decisions"][0]["allowed"]

    def _hide(self, id, **which):
        self.brain.owner.post(f"/artifacts/{id}/move", **which, **self.random.choice(self.hidden))

    def _add(self, scopes):
        names = [f"hidden/{self.random.random()}.{kind}" for kind in ("md", "jsonl", "md")]
        paths = [self._write(name, self.random.sample(SENTENCES, 5)) for name in names]
        return {self._register(path, scopes): path for path in paths}

    def _write(self, name, sentences):
        if str(name).endswith(".jsonl"):
            return self.brain.log(name, *((["Ana", "Ben"][n % 2], text) for n, text in enumerate(sentences)))
        return self.brain.write(name, "".join(f"# Part {n}\n\n{text}\n\n" for n, text in enumerate(sentences)))

    def _register(self, path, scopes):
        return self.brain.register(path, **self.random.choice(scopes))[0]["id"]


def one_id_of_each_kind(client, space=None):
    lists = {"artifacts": 2, "memories": 1, "episodes": 1, "sessions": 1}
    ids = [item["id"] for name, count in lists.items() for item in client.get(f"/{name}", space=space)[name][:count]]
    return [*ids, client.post("/context", task="refunds", space=space)["id"]]


@pytest.mark.parametrize("seed", [1, 2])
def test_hidden_things_have_no_effect_on_any_read(brain, slack, seed):
    world = World(brain, seed, slack)
    world.fill()
    ids = one_id_of_each_kind(world.reader)
    assert len(ids) > 3
    before = answers(brain, world.reader, ids)
    answered = {name for (name, *_), reply in before.items() if "error" not in reply}
    assert {"/context", "/search", "brain_context"} <= answered
    assert {name for name, *_ in before if name not in answered and not name.startswith(FOR_ADMINS)} == set()

    for step in (world.add_hidden, world.change_hidden):
        step()
        assert answers(brain, world.reader, ids) == before

    def answers_for(id):
        return json.dumps(list(answers(brain, world.reader, [id], only=id).values())).replace(id, "ID")

    unknown = answers_for(str(uuid4()))
    hidden_ids = one_id_of_each_kind(brain.owner, "/b")
    assert len(hidden_ids) > 3
    ann = brain.user("ann@oak.test", read="/a")
    hidden_ids.append(ann.get("/artifacts", name="#closed")["artifacts"][0]["id"])
    assert all(answers_for(id) == unknown for id in hidden_ids)
