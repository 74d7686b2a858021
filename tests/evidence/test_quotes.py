"""Reference first, and every quote is checked."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from brain.demo.company import write_company
from brain.errors import Conflict, Invalid, NotFound
from brain.runtime import databases
from brain.settings import settings
from tests.connectors import fake_secrets
from tests.harness import quotes

HERON = "The heron stood by the quiet lake at dawn while marmots whistled on the scree."
RULE = "We decided that refunds take 30 days."
LONG = " ".join(f"Sentence {number} tells of the {number}th kestrel over the estuary." for number in range(70))


def dump():
    command = [databases.installed_programs() / "pg_dump", settings().database_url]
    return subprocess.run(command, capture_output=True, check=True).stdout


def everything_kept(brain):
    """The dump, and every file under BRAIN_HOME: the logs, and PostgreSQL's own files."""
    kept = [dump()]
    for path in filter(Path.is_file, brain.home.path.rglob("*")):
        with suppress(FileNotFoundError):
            kept.append(path.read_bytes())
    return kept


def test_no_sentence_is_kept_unless_it_became_a_memory(brain):
    brain.write("notes.md", f"# Notes\n\n{HERON}\n\n{RULE}\n")
    brain.workbook("birds.xlsx", Birds=[("Bird", "Note"), ("Heron", HERON)])
    brain.log("walk.jsonl", ("Ana", "Tell me about the walk."), ("assistant", "It was long."), ("Ana", HERON))
    brain.load(brain.folder)
    assert sum(HERON in quote for quote in quotes(brain.search("heron at the lake"))) == 3
    assert HERON in brain.pack("Where did the heron stand?")["text"]
    kept = everything_kept(brain)
    assert RULE.encode() in kept[0]
    assert not any(b"quiet lake at dawn while marmots" in content for content in kept)


def test_a_secret_is_in_no_term_memory_or_quote(brain):
    secret = fake_secrets.TOKEN
    brain.log("deploy.jsonl", ("Ana", f"We decided to deploy with the token {secret} from now on."))
    brain.load(brain.folder)
    pack = brain.pack(f"which token do we deploy with? Is it {secret}?")
    assert "deploy with the token" in pack["text"]
    assert secret not in json.dumps([pack, brain.owner.get("/memories"), brain.owner.get("/episodes")])
    assert not any(secret.encode() in content for content in everything_kept(brain))


def test_every_locator_resolves_to_its_quote(brain):
    write_company(brain.folder)
    brain.write("long.txt", LONG)
    brain.write("prices.csv", "Item;Price\nKafka mug;4\nKafka poster;9\n")
    brain.log("long.jsonl", ("Ana", "What of the kestrel?"), ("assistant", LONG), ("Ana", "Thanks."))
    brain.load(brain.folder)
    citations = brain.search("kafka kestrel", limit=100)
    for task in ("what does Kafka for billing cost?", "kestrel over the estuary"):
        citations += brain.pack(task, tokens=8000)["evidence"]
    citations += [citation for memory in brain.owner.get("/memories")["memories"] for citation in memory["evidence"]]
    assert {key for citation in citations for key in citation["locator"]} == {
        "lines",
        "pages",
        "rows",
        "sheet",
        "range",
        "chars",
    }
    for citation in citations:
        opened = brain.owner.post("/inspect", artifact_id=citation["artifact_id"], locator=citation["locator"])
        assert opened == citation | {"score": None}


def test_a_wide_locator_gives_the_source_as_it_is(brain):
    id = brain.load(brain.write("long.txt", f"{LONG}\n\n{HERON}\n"))
    assert brain.cli_json("inspect", id, "--locator", '{"lines":[1,99]}')["quote"].split() == f"{LONG} {HERON}".split()


@pytest.mark.parametrize(
    "locator", [{}, {"lines": [0, 1]}, {"lines": [3, 2]}, {"lines": "1"}, {"sheet": "A", "range": "?"}]
)
def test_a_bad_locator_is_refused_with_the_right_form(brain, locator):
    [artifact] = brain.register(brain.write("a.md", HERON))
    with pytest.raises(Invalid, match="such as"):
        brain.owner.post("/inspect", artifact_id=artifact["id"], locator=locator)


def test_a_locator_past_the_end_says_so(brain):
    id = brain.load(brain.write("a.md", HERON))
    with pytest.raises(NotFound, match="nothing indexed at page 3"):
        brain.owner.post("/inspect", artifact_id=id, locator={"pages": [3, 3]})


def test_an_edit_that_keeps_size_and_time_is_never_quoted_with_old_text(brain):
    path = brain.write("refunds.md", RULE)
    id = brain.load(path)
    assert quotes(brain.search("refunds")) == [RULE]  # and so it is cached
    before = path.stat()
    path.write_text(RULE.replace("30", "14"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert brain.search("refunds") == []
    assert brain.owner.get("/memories")["memories"] == []
    assert brain.owner.get(f"/artifacts/{id}")["availability"] == "changed"
    with pytest.raises(Conflict, match="changed"):
        brain.owner.post("/inspect", artifact_id=id, locator={"lines": [1, 1]})
    pack = brain.pack("how long do refunds take?")
    assert "30 days" not in json.dumps(pack)
    assert "refunds.md" in pack["warnings"][0]

    brain.understand()
    assert quotes(brain.search("refunds")) == [RULE.replace("30", "14")]


def test_a_changed_heading_is_a_changed_quote(brain):
    path = brain.write("a.md", f"# Approved\n\n{RULE}\n")
    brain.load(path)
    assert quotes(brain.search("refunds")) == [RULE]
    path.write_text(f"# Rejected\n\n{RULE}\n")
    assert brain.search("refunds") == []


def test_a_passage_that_moves_keeps_its_memory(brain):
    path = brain.write("a.md", f"# Refunds\n\n{RULE}\n")
    brain.load(path)
    [before] = brain.owner.get("/memories")["memories"]
    path.write_text(f"# Birds\n\n{HERON}\n\n# Refunds\n\n{RULE}\n")
    brain.understand()
    [after] = brain.owner.get("/memories")["memories"]
    assert after["id"] == before["id"]
    assert after["evidence"][0]["locator"] == {"lines": [7, 7]}


def test_a_deleted_file_leaves_the_results_and_comes_back(brain):
    path = brain.write("a.md", RULE)
    brain.load(path)
    path.unlink()
    assert brain.search("refunds") == []
    assert [artifact["availability"] for artifact in brain.understand()["artifacts"]] == ["missing"]
    path.write_text(RULE)
    brain.understand()
    assert quotes(brain.search("refunds")) == [RULE]


def test_half_a_line_is_taken_once_it_is_whole(brain):
    first, second = (json.dumps({"role": "user", "content": text}) for text in (HERON, RULE))
    path = brain.write("a.jsonl", f"{first}\n{second[:20]}")
    brain.load(path)
    path.write_text(f"{first}\n{second}\n")
    brain.understand()
    assert sorted(quotes(brain.search("heron refunds"))) == [HERON, RULE]


def test_a_citation_has_the_typed_cells_of_its_rows_also_from_the_cache(brain):
    id = brain.load(brain.write("rents.md", "# Rents\n\n| Depot | Rent |\n|-|-|\n| Gdansk | $9,200 |\n| Bern | 5% |\n"))
    read, cached = (brain.owner.post("/inspect", artifact_id=id, locator={"lines": [5, 5]}) for _ in range(2))
    [packed] = brain.owner.post("/context", task="What is the rent of the Gdansk depot?")["evidence"]
    assert read["cells"] == cached["cells"] == packed["cells"]
    assert [(cell["row"], cell["header"], cell["type"], cell["value"]) for cell in read["cells"]] == [
        (1, ["Depot"], "text", "Gdansk"),
        (1, ["Rent"], "money", 9200),
        (2, ["Depot"], "text", "Bern"),
        (2, ["Rent"], "percent", 0.05),
    ]
