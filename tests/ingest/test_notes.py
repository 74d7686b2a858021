import pytest

from brain.errors import Conflict, Forbidden
from brain.ingest.notes.files import read
from brain.ingest.notes.migration import follow_edits
from brain.parsers.tasks import Origin
from brain.store import tables as t
from brain.store.postgres import transaction
from connectors.base import Unreadable
from tests.connectors.fake_secrets import TOKEN

INSTRUCTIONS = """# Billing

@docs/style.md

## Commands

- Run `pytest -x` before each commit.
- Build the image:
  ```
  make image
  ```

## Never

- Edit the café's [ledger](ledger.md) by **hand**
  - unless finance has asked
"""
NOTE = """---
description: Feedback: be brief
type: feedback
tags: style, replies
date: 2026-03-04
---

Keep answers short, with no summary at the end.

**Why:** the diff is enough.
"""
FACTS = """{"Text": "Staging is in Frankfurt.", "created_at": "2026-03-05T09:00:00Z"}

{"type": "entity", "name": "Ledger", "observations": ["Written in Go"]}
{"from": "Billing", "relationType": "depends_on", "to": "Ledger"}
{"role": "user", "content": "Hello"}
{"text": "Cut sho"""


def notes_in(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return [(note.lines[0], note.skipped or note.statement) for note in read(Origin((folder / name).as_uri()))]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_each_kind_of_file_gives_its_notes_however_it_was_saved(tmp_path, encoding, newline):
    def notes(name, text):
        return notes_in(tmp_path, name, text.replace("\n", newline), encoding)

    assert notes("CLAUDE.md", INSTRUCTIONS) == [
        (3, "it only includes another file"),
        (7, "Commands: Run `pytest -x` before each commit."),
        (9, "Commands: Build the image: `make image`"),
        (15, "Never: Edit the café's ledger by hand"),
        (16, "Never: Edit the café's ledger by hand: unless finance has asked"),
    ]
    assert notes("brief.md", NOTE) == [(8, "Keep answers short, with no summary at the end.")]
    assert notes("bare.md", "---\ndescription: Invoices go out monthly.\n---\n") == [(1, "Invoices go out monthly.")]
    assert notes("facts.jsonl", FACTS) == [
        (1, "Staging is in Frankfurt."),
        (3, "Ledger: Written in Go"),
        (4, "Billing depends on Ledger"),
        (5, "it is a message; `brain register` reads conversations"),
        (6, "it is not one whole JSON object, ended by LF or CRLF"),
    ]


def test_what_cannot_be_a_note_is_named(tmp_path):
    found = notes_in(tmp_path, "AGENTS.md", f"- Log in with {TOKEN}\n- {'word ' * 300}\n- Be kind.")
    assert found == [(1, "it holds a credential"), (2, "it is longer than 1,000 characters"), (3, "Be kind.")]
    for name, text, cause in [("a.md", "", "no note"), ("a.txt", "A", "only from"), ("a.md", "- a\n" * 2001, "limit")]:
        with pytest.raises(Unreadable, match=cause):
            notes_in(tmp_path, name, text)


def test_notes_become_cited_candidates_once_and_outlast_understanding(brain):
    instructions = brain.write(
        "repo/CLAUDE.md", INSTRUCTIONS + "\n## Rules\n\n- We decided that refunds take 30 days.\n"
    )
    brain.write("repo/memory/brief.md", NOTE)
    brain.write("repo/facts.jsonl", FACTS)
    brain.write("repo/README.md", "- Not a memory file.")
    brain.log("repo/talk.jsonl", ("Ana", "Nor is this."))
    assert "Found 9 notes, skipped 3" in brain.cli("migrate", "repo", "--dry-run").stdout
    assert brain.owner.get("/artifacts")["artifacts"] == []

    reader = brain.user("ana", read="/acme")

    def memories():
        return {memory["statement"]: memory for memory in reader.get("/memories")["memories"]}

    files = brain.cli_json("migrate", "repo", "--space", "/acme")["files"]
    first, ids = memories(), {file["uri"].rpartition("/")[2]: file["id"] for file in files}
    assert sum("30 days" in statement for statement in first) == 1
    assert {(memory["lifecycle"], memory["authority"]) for memory in first.values()} == {("candidate", "document")}
    brief = first["Keep answers short, with no summary at the end."]
    assert (brief["type"], brief["tags"], brief["time"][:10]) == ("preference", ["replies", "style"], "2026-03-04")
    assert brief["statement"] in brief["evidence"][0]["quote"]
    assert first["Staging is in Frankfurt."]["evidence"][0]["locator"] == {"lines": [1, 1]}
    with pytest.raises(Forbidden):
        reader.post(f"/artifacts/{ids['CLAUDE.md']}/migrate")
    brain.understand(ids=list(ids.values()))
    assert memories() == first

    command = "Commands: Run `pytest -x` before each commit."
    brain.owner.post("/memories/review", ids=[first[command]["id"]], verdict="approve")
    instructions.write_text(instructions.read_text().replace("- Build", "- Lint with ruff.\n- Build"))
    with pytest.raises(Conflict, match="brain understand"):
        brain.owner.post(f"/artifacts/{ids['CLAUDE.md']}/migrate")
    assert "Added 1 note, 9 known" in brain.cli("migrate", "repo").stdout
    second = memories()
    assert second.keys() - first.keys() == {"Commands: Lint with ruff."}
    assert (second[command]["id"], second[command]["lifecycle"]) == (first[command]["id"], "active")

    instructions.write_text(instructions.read_text().replace("- Lint with ruff.\n", "- Sign your commits.\n"))
    brain.understand()
    with transaction() as db:
        follow_edits(db, db.get(t.Artifact, ids["CLAUDE.md"]))
    assert memories().keys() == first.keys()
