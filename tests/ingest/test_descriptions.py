"""A document's date and status, as they are read from it."""

import io
import os
import subprocess
from datetime import UTC, datetime

import docx
import pytest

from brain.evidence.statuses import StatedStatus, read_status
from brain.ingest.read.dating import find_date
from connectors import registry
from connectors.base import About, Passage, Source
from connectors.sources.files.commits import find_last_commit

DAY = datetime(2025, 2, 25, tzinfo=UTC)


def read(text):
    items = list(registry.read(Source("a.md", io.BytesIO(text.encode()))))
    [about] = [item for item in items if isinstance(item, About)]
    return about, [item for item in items if isinstance(item, Passage)]


@pytest.mark.parametrize(
    ("path", "text", "dated"),
    [
        ("2025-02-25.md", "Notes.", (DAY, "name")),
        ("20250225_minutes.md", "Notes.", (DAY, "name")),
        ("board/2025/02/25/notes.md", "Notes.", (DAY, "name")),
        ("Protokoll 25.02.2025.md", "Notes.", (DAY, "name")),
        ("minutes_25-Feb-2025.md", "Notes.", (DAY, "name")),
        ("minutes 2025-02.md", "Notes.", (DAY.replace(day=1), "name")),
        ("2025-02-25.md", "# Board, 2024-01-01\n\nNotes.", (DAY, "name")),
        ("2024-01-01/a.md", "# Board, February 25th, 2025\n\nNotes.", (DAY, "title")),
        ("a.md", "# 議事録 2025年2月25日\n\nNotes.", (DAY, "title")),
        ("2024-01-01.md", "---\ndate: 2025-02-25\n---\nNotes.", (DAY, "content")),
        ("a.md", "# Board\n\nDate: 25/02/2025, 10:00\n", (DAY, "content")),
        ("a.md", "# Board\n\n**Tuesday 25 February 2025**\n\nNotes.", (DAY, "content")),
        ("budget-2025.md", "# Budget 2025\n\nDeadline: 25 February 2025", None),
        ("minutes 03-04-2025.md", "Notes.", None),
        ("2025/03-hiring.md", "Notes.", None),
        ("invoice-20251399.md", "1740441600", None),
    ],
)
def test_a_date_comes_from_the_best_place_that_has_one(path, text, dated):
    about, passages = read(text)
    assert find_date(about, path, passages) == dated


def test_a_name_comes_before_the_time_of_saving():
    saved = About(time=DAY.replace(year=2026), time_is_property=True)
    assert find_date(saved, "2025-02-25.pdf", []) == (DAY, "name")
    assert find_date(saved, "plan.pdf", []) == (saved.time, "properties")


def test_a_word_document_tells_its_author():
    document, saved = docx.Document(), io.BytesIO()
    document.core_properties.author = "Ana Silva"
    document.add_paragraph("Ship it.")
    document.save(saved)
    [about] = [item for item in registry.read(Source("a.docx", saved)) if isinstance(item, About)]
    assert (about.author, about.time_is_property) == ("Ana Silva", True)


def test_git_dates_a_file_only_as_it_was_committed(tmp_path):
    def git(*arguments):
        identity = ("-c", "user.name=Ana", "-c", "user.email=ana@example.com")
        environment = {"PATH": os.environ["PATH"], "GIT_AUTHOR_DATE": DAY.isoformat()}
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, env=environment, check=True, capture_output=True)

    plan = tmp_path / "-plan [a].md"
    plan.write_text("Ship it.")
    git("init")
    git("add", ".")
    assert find_last_commit(plan) is None
    git("commit", "-m", "Plan")
    assert find_last_commit(plan) == (DAY, "Ana")
    git("clone", "--depth=1", tmp_path.as_uri(), "shallow")
    assert find_last_commit(tmp_path / "shallow" / plan.name) is None
    plan.write_text("Do not ship it.")
    assert find_last_commit(plan) is None


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("## Status\n\n❌ Rejected (see [19](19-b.md))", StatedStatus("rejected")),
        ("## Status\n\nReverted by a later vote.", StatedStatus("superseded")),
        ("* **Status:** Draft", StatedStatus("draft")),
        ("| Field | Value |\n|-|-|\n| Status | Proposed |", StatedStatus("proposed")),
        ("## Status\n\nAccepted. Supersedes ADR 0011 and ADR-12.", StatedStatus("accepted", ["ADR 11", "ADR 12"])),
        (
            "## Status\n\nAccepted\n\nSupersedes [4. Solr](../adr/0004-solr.md)",
            StatedStatus("accepted", ["0004-solr.md"]),
        ),
        ("Status: Final\nReplaces: 333, 334", StatedStatus("accepted", ["333", "334"])),
        ("## Decision\n\nThis decision supersedes ADR 4.", StatedStatus(None, ["ADR 4"])),
        ("This record partially supersedes ADR 4.", StatedStatus(supersedes_in_part=["ADR 4"])),
        ("## Status\n\nAccepted\n\nSuperseded by ADR046", StatedStatus("superseded", superseded_by=["ADR 46"])),
        ("Status: Partly superseded by ADR 7", StatedStatus("partly_superseded", superseded_by=["ADR 7"])),
        ("## Status\n\n~~Accepted~~ Deprecated", StatedStatus("superseded")),
        ("ADR 7 supersedes ADR 4. Solr was replaced by ADR 9. This replaces 3 servers.", StatedStatus()),
        ("Status: proposed | accepted | rejected | superseded by ADR 5", StatedStatus()),
        ("## Status\n\nThe vendor rejected our offer.", StatedStatus()),
        ("## A\n\nStatus: rejected\n\n## B\n\nStatus: accepted", StatedStatus()),
        ("| Status | Task |\n|-|-|\n| Rejected | Move |", StatedStatus()),
    ],
)
def test_a_status_is_what_a_document_says_of_itself(text, stated):
    assert read_status(read(f"# Search\n\n{text}\n")[1]) == stated
