import os

import pytest

from brain.errors import Invalid
from tests.harness import quotes

HERON = "The heron stood by the quiet lake at dawn."


def names(artifacts):
    return [artifact["uri"].rpartition("/")[2] for artifact in artifacts]


def listed(brain, **filters):
    return brain.owner.get("/artifacts", **filters)["artifacts"]


def test_a_folder_is_registered_recursively_without_its_litter(brain):
    for name in ("a.md", "deep/er/b.txt", "~$lock.xlsx", ".git/config", "drafts/c.md", "d.tmp.md"):
        brain.write(name, HERON)
    brain.write(".brainignore", "drafts/\n")
    (brain.folder / "loop").symlink_to(brain.folder)
    assert names(brain.register(brain.folder, exclude=["*.tmp.md"])) == ["a.md", "b.txt"]


@pytest.mark.parametrize("name", ["Report (final) #2 100%.MD", "résumé.txt", os.fsdecode(b"caf\xe9.txt")])
def test_any_file_name_can_be_cited(brain, name):
    path = brain.write(name, HERON)
    brain.load(brain.folder)
    [result] = brain.search("heron")
    assert (result["uri"], result["quote"]) == (path.as_uri(), HERON)


def test_registering_again_changes_nothing(brain):
    brain.write("a.md", HERON)
    id = brain.load(brain.folder)
    before, entries = listed(brain), brain.owner.get("/audit")["entries"]
    [again] = brain.register(brain.folder)
    assert (again["id"], again["outcome"]) == (id, "unchanged")
    assert brain.understand()["total"] == 0
    assert (listed(brain), brain.owner.get("/audit")["entries"]) == (before, entries)


def test_with_no_space_a_file_is_private_until_it_is_moved(brain):
    reader = brain.user("ana", read="/")
    id = brain.load(brain.write("a.md", HERON), space=None)
    assert listed(brain)[0]["space"] == "/users/owner"
    assert brain.search("heron", reader) == []
    brain.cli("move", id, "/acme")
    assert quotes(brain.search("heron", reader)) == [HERON]


@pytest.mark.parametrize("inner_first", [True, False])
def test_the_deepest_registered_folder_decides(brain, inner_first):
    brain.write("a.md", HERON)
    brain.write("hr/b.md", HERON)
    steps = [(brain.folder / "hr", "/acme/hr"), (brain.folder, "/acme")]
    for folder, space in steps if inner_first else reversed(steps):
        brain.register(folder, space)
    brain.write("hr/c.md", HERON)
    brain.register(brain.folder, "/acme")
    assert [artifact["space"] for artifact in listed(brain)] == ["/acme", "/acme/hr", "/acme/hr"]


def test_registering_again_never_widens(brain):
    path = brain.write("a.md", HERON)
    brain.register(path, "/hr", classification="confidential")
    brain.user("ana", "restricted", read="/hr/open")
    for space in ("/public", "/", "/hr/open"):
        [again] = brain.register(path, space, classification="public")
        assert "brain move" in again["reason"]
    assert [(artifact["space"], artifact["classification"]) for artifact in listed(brain)] == [("/hr", "confidential")]
    brain.register(path, "/hr", classification="restricted")
    assert listed(brain)[0]["classification"] == "restricted"


def test_the_artifact_type_overrides_the_detected_one(brain):
    path = brain.write("prices.txt", "Item,Price\nKettle,40\nToaster,55\n")
    brain.load(path)
    assert listed(brain)[0]["kind"] == "document"
    brain.load(path, artifact_type="worksheet")
    assert listed(brain)[0]["kind"] == "worksheet"
    assert brain.search("toaster")[0]["locator"] == {"rows": [3, 3]}
    with pytest.raises(Invalid, match="use one of"):
        brain.register(path, artifact_type="spreadsheet")


def test_sources_filter_by_name_kind_status_and_space(brain):
    brain.write("in/Budget 100%.csv", "Item,Price\nKettle,40\n")
    brain.write("in/notes.md", HERON)
    brain.load(brain.folder / "in")
    brain.register(brain.write("later.md", HERON), "/acme-labs")
    assert names(listed(brain, name="budget")) == names(listed(brain, name="%")) == ["Budget%20100%25.csv"]
    assert names(listed(brain, kind="document")) == ["notes.md", "later.md"]
    assert names(listed(brain, status="pending")) == ["later.md"]
    assert len(listed(brain, space="/acme")) == 2


def test_lists_page_by_cursor(brain):
    for number in range(5):
        brain.write(f"{number}.md", HERON)
    brain.register(brain.folder)
    first = brain.owner.get("/artifacts", limit=3)
    second = brain.owner.get("/artifacts", limit=3, cursor=first["cursor"])
    assert names(first["artifacts"] + second["artifacts"]) == [f"{number}.md" for number in range(5)]
    assert second["cursor"] is None
    with pytest.raises(Invalid, match="cursor"):
        listed(brain, cursor="nonsense")


def test_the_brains_own_files_are_never_sources(brain):
    [refused] = brain.register(brain.home.token_file, artifact_type="document")
    assert (refused["id"], refused["outcome"]) == (None, "refused")


def test_bad_files_are_named_with_their_cause_and_stop_nothing(brain):
    brain.write("good.md", HERON)
    brain.write("corrupt.xlsx", b"PK\x03\x04 torn")
    brain.write("corrupt.pdf", b"%PDF-1.7 torn")
    brain.write("empty.txt")
    brain.write("floor-plan.dwg", b"\x00\x01")
    registered = brain.cli("register", brain.folder, "absent.md", status=1)
    assert "absent.md: there is no such file" in registered.stderr
    understood = brain.cli("understand", status=1)
    sources = {artifact["name"]: artifact for artifact in brain.cli_json("sources")["artifacts"]}
    assert sources.pop("good.md")["status"] == "ready"
    assert sources["empty.txt"]["reason"] == "the file is empty"
    assert [artifact["status"] for artifact in sources.values()] == ["failed", "failed", "failed", "unsupported"]
    assert understood.stderr.splitlines() == [
        f"{brain.folder / name}: {artifact['reason']}" for name, artifact in sources.items()
    ]
    assert quotes(brain.search("heron", limit=1)) == [HERON]
    assert quotes(brain.search("floor plan", limit=1)) == ["floor-plan.dwg"]
    assert brain.cli("understand").stdout == "Nothing is new or changed.\n"
