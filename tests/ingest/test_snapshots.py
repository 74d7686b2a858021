"""Copies on request, and forgetting."""

import json
import os
import subprocess
from dataclasses import dataclass, field

import pytest

from brain.client import Client
from brain.client.uploads import Upload, Uploader, host
from brain.errors import Forbidden, NotFound
from brain.store.volatile import redis
from tests.connectors import fake_secrets
from tests.harness import BRAIN, eventually, quotes
from tests.ingest.states import HERON, RULE, content, memories, sources, sql, sync

# Not the usual one, since a snapshot leaves it in the database's files, which other tests scan.
SECRET = fake_secrets.TOKEN.replace("a1", "z9")


@dataclass(frozen=True)
class Metered(Client):
    sent: list = field(default_factory=list)

    def request(self, method, path, body=None):
        self.sent.append(len(json.dumps(body, default=str)))
        return super().request(method, path, body)


def test_a_snapshot_keeps_citations_whatever_becomes_of_the_file(brain):
    path = brain.write("a.md", f"{RULE}\n\nDeploy with {SECRET} today.")
    id = brain.load(path)
    before = brain.search("refunds"), memories(brain)
    assert all(before)
    assert "[secret]" in json.dumps(before)
    assert sql("SELECT * FROM chunks") == []
    with pytest.raises(Forbidden):
        brain.user("ana", read="/acme").post(f"/artifacts/{id}/snapshot")
    assert brain.cli_json("snapshot", id)["snapshot"]
    path.write_text(HERON)
    assert sync(brain)["queued"] == 0
    assert (brain.search("refunds"), memories(brain)) == before
    assert SECRET not in json.dumps(before)
    assert "changed since its snapshot" in sources(brain)["a.md"]["reason"]
    brain.owner.post(f"/artifacts/{id}/snapshot")
    path.unlink()
    sync(brain)
    assert quotes(brain.search("heron")) == [HERON]
    assert sql("SELECT data FROM chunks") == [(HERON.encode(),)]


def test_a_folder_of_agent_logs_outlives_its_clean_up(brain):
    log = brain.log(".claude/projects/app/a.jsonl", ("Ana", RULE))
    assert "--snapshot" in brain.cli("register", log.parent).stderr
    brain.register(log.parent, None, snapshot=True)
    brain.log(".claude/projects/app/a.jsonl", ("Ana", RULE), ("Ben", HERON))
    book = brain.workbook(".claude/projects/app/b.xlsx", Prices=[("Item", "Price"), ("Kettle", 40)])
    sync(brain)
    log.unlink()
    book.unlink()
    assert sync(brain)["failures"] == []
    assert {RULE, HERON, "Item: Kettle | Price: 40"} <= set(quotes(brain.search("heron refunds kettle")))


def test_a_laptop_sends_only_what_was_appended(brain):
    ana, ben = brain.user("ana"), brain.user("ben")
    log = brain.log("logs/a b.jsonl", ("Ana", RULE))
    with log.open("a") as file:
        file.writelines(" " * 1000 + "\n" for _ in range(1500))
    laptop = {"BRAIN_URL": brain.url, "BRAIN_TOKEN": ana.token}
    [sent] = brain.cli_json("register", "logs", "--snapshot", **laptop)["artifacts"]
    assert sent["uri"] == log.as_uri().replace("file://", f"snapshot://ana/{host()}")
    assert (sent["outcome"], sent["space"]) == ("added", "/users/ana")
    brain.understand(ana)

    with log.open("a") as file:
        print(json.dumps({"role": "user", "content": HERON}), file=file)
    metered, folder = Metered(ana.url, ana.token), [Upload(str(log.parent))]
    assert [result["outcome"] for result in Uploader(metered).send(folder)] == ["updated"]
    assert sum(metered.sent) < 2000
    brain.understand(ana)
    assert sorted(quotes(brain.search("heron refunds", ana))) == [HERON, RULE]

    metered = Metered(ben.url, ben.token)
    [theirs] = Uploader(metered).send(folder)
    assert theirs["id"] != sent["id"]
    assert sum(metered.sent) > log.stat().st_size  # nothing tells him that she has the same bytes
    with pytest.raises(NotFound):
        ben.post(f"/uploads/{sent['id']}/chunks", data="")
    ana.delete(f"/artifacts/{sent['id']}")
    assert [result["outcome"] for result in Uploader(ana).send(folder)] == ["forgotten"]


def test_a_laptop_keeps_sending_until_it_is_told_to_stop(brain):
    ana = brain.user("ana")
    laptop = {"BRAIN_URL": brain.url, "BRAIN_TOKEN": ana.token, "BRAIN_HOME": str(brain.folder / "home")}
    folder = brain.write("notes/a.md", RULE).parent
    command = [*BRAIN, "watch", folder, "--snapshot", "--seconds", "0.1"]
    with subprocess.Popen(command, env=os.environ | laptop, stderr=subprocess.DEVNULL) as watcher:
        try:
            eventually(lambda: sources(brain, ana))
            brain.write("notes/b.md", HERON)
            eventually(lambda: len(ana.get("/artifacts", status="ready")["artifacts"]) == 2)
            brain.cli("watch", folder, "--stop", **laptop)
            assert watcher.wait(60) == 0
        finally:
            watcher.kill()
    assert brain.cli_json("watch", folder)["watched"]
    assert str(folder) in brain.cli("watch").stdout


def test_the_demo_works_on_a_server_that_cannot_see_it(brain):
    laptop = {"BRAIN_URL": brain.url, "BRAIN_TOKEN": brain.user("ana").token, "BRAIN_HOME": str(brain.folder / "home")}
    evidence = brain.cli_json("demo", **laptop)["evidence"]
    assert {"budget.xlsx", "billing-review.pdf"} <= {result["uri"].rpartition("/")[2] for result in evidence}


def test_forgetting_removes_all_that_came_only_from_the_file(brain):
    brain.write("b.md", RULE)
    brain.load(brain.folder)
    before = content()
    path = brain.log("a.jsonl", ("Ana", RULE), ("Ben", "We decided to close the depot."))
    id, text = brain.load(path, snapshot=True), path.read_text()
    brain.search("depot")
    assert redis().keys(f"quote:{id}:*")
    with pytest.raises(Forbidden):
        brain.user("ana", read="/acme").delete(f"/artifacts/{id}")
    with pytest.raises(NotFound):
        brain.user("ben", read="/other", write="/other").delete(f"/artifacts/{id}")
    brain.cli("forget", id, status=2, stdin="")
    assert brain.cli_json("forget", id, "--yes")["memories"] == 1
    assert (content(), path.read_text(), redis().keys(f"quote:{id}:*")) == (before, text, [])
    assert sql("SELECT (SELECT count(*) FROM chunks), (SELECT count(*) FROM memories)") == [(0, 1)]
    assert brain.owner.get("/audit/verify")["intact"]

    sync(brain)
    path = path.rename(brain.folder / "renamed.jsonl")
    sync(brain)
    assert content() == before
    brain.load(path)
    assert "renamed.jsonl" in sources(brain)
