"""Files that a folder leaves out, and files that turn up under another name."""

import pytest

from brain.client.uploads import Upload, Uploader
from brain.ingest.sync.rescan import sync_watched
from brain.store.volatile import redis
from tests.ingest.states import HERON, RULE, content, memories, sources, sql, sync

DEPOT = "We decided to close the depot."


def outcomes(results):
    return {result["uri"].rpartition("/")[2]: result["outcome"] for result in results}


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_a_later_rule_withdraws_files_with_all_that_came_from_them(brain):
    brain.write("a.md", RULE)
    brain.load(brain.folder)
    before = content()
    copied = brain.write("drafts/b.md", DEPOT)
    id = brain.load(copied, snapshot=True)
    brain.search("depot")
    copied.unlink()
    brain.write(".brainignore", "drafts/")
    assert "b.md: withdrawn" in brain.cli("sync").stderr
    assert (content(), sql("SELECT * FROM chunks"), redis().keys(f"quote:{id}:*")) == (before, [], [])
    assert brain.owner.get("/audit/verify")["intact"]

    sql("UPDATE folders SET watched = true")
    brain.write(".gitignore", "a.md")
    sync_watched()
    assert (sources(brain), memories(brain)) == ({}, [])


def test_an_exclusion_lasts_until_it_is_taken_back_and_nothing_returns_to_more_readers(brain):
    ana = brain.user("ana", read="/acme")
    for name, text in {"a.md": RULE, "b.txt": DEPOT, "c.txt": HERON, "d.txt": "Salaries rise."}.items():
        brain.write(f"docs/{name}", text)
    brain.load(docs := brain.folder / "docs")
    for name in ("b.txt", "c.txt", "d.txt"):
        brain.owner.post(f"/artifacts/{sources(brain)[name]['id']}/move", classification="restricted")
    assert outcomes(brain.register(docs, exclude=["*.txt"]))["b.txt"] == "withdrawn"
    brain.register(docs)
    brain.register(brain.folder)
    assert list(sources(brain)) == ["a.md"]
    append((docs / "c.txt").rename(docs / "c.md"), "\nIt flew off.")
    brain.register(docs / "d.txt")
    brain.register(docs, exclude=["!*.txt"])
    assert (list(sources(brain)), list(sources(brain, ana))) == (["a.md", "b.txt", "c.md", "d.txt"], ["a.md"])


def test_an_exclusion_erases_nothing_that_its_author_could_not_forget(brain):
    ana = brain.user("ana", read="/acme", write="/acme")
    brain.edit("bind_root", uri=str(brain.folder), space="/acme")
    brain.write("a.md", RULE)
    [artifact] = brain.register(brain.folder, client=ana)
    brain.owner.post(f"/artifacts/{artifact['id']}/move", space="/hr")
    assert brain.register(brain.folder, client=ana, exclude=["*"]) == []
    assert list(sources(brain)) == ["a.md"]


def test_an_unreadable_ignore_file_retires_nothing_and_lets_nothing_in(brain):
    brain.write("a.md", RULE)
    brain.write("b.md", DEPOT)
    brain.write(".brainignore", "b.md")
    brain.load(brain.folder)
    before = content()
    brain.write(".brainignore", bytes(range(256)))
    [failure] = sync(brain)["failures"]
    assert ".brainignore cannot be read" in failure["reason"]
    assert content() == before


def test_private_files_of_an_open_folder_are_shared_only_by_name(brain):
    named, later = brain.write("docs/named.md", RULE), brain.write("docs/later.md", HERON)
    docs = named.parent
    docs.chmod(0o755)
    later.chmod(0o644)
    named.chmod(0o600)
    brain.write("docs/hr/pay.md", DEPOT).parent.chmod(0o700)
    reply = brain.cli_json("register", docs, "--space", "/acme")
    assert outcomes(reply["artifacts"]) == {"hr": "skipped", "later.md": "added", "named.md": "skipped"}
    brain.load(named)
    later.chmod(0o600)
    assert outcomes(sync(brain)["left_out"]) == {"hr": "skipped", "later.md": "withdrawn"}
    docs.chmod(0o700)
    sync(brain)
    assert list(sources(brain)) == ["named.md"]


@pytest.mark.parametrize(("mode", "space"), [(0o700, "/acme"), (0o755, None)])
def test_private_files_are_read_from_a_private_folder_or_into_a_private_space(brain, mode, space):
    log = brain.log("logs/a.jsonl", ("Ana", RULE))
    log.chmod(0o600)
    log.parent.chmod(mode)
    assert outcomes(brain.register(log.parent, space)) == {"a.jsonl": "added"}
    assert sync(brain)["left_out"] == []
    assert outcomes(Uploader(brain.owner).send([Upload(str(log.parent), {"space": space})])) == {"a.jsonl": "added"}


def test_a_laptop_skips_and_withdraws_as_the_server_does(brain):
    ana = brain.user("ana", read="/acme", write="/acme")
    paths = {name: brain.write(f"docs/{name}.md", f"{HERON} {name}") for name in ("a", "b", "named", "private")}
    for name, path in paths.items():
        path.chmod(0o644 if name in ("a", "b") else 0o600)
    (docs := brain.folder / "docs").chmod(0o755)
    uploader, folder = Uploader(ana), [Upload(str(docs), {"space": "/acme"})]
    assert outcomes(uploader.send(folder))["private.md"] == "skipped"
    list(uploader.send([Upload(str(paths["named"]), {"space": "/acme"})]))
    ignore = brain.write("docs/.brainignore", "a.md")
    paths["b"].chmod(0o600)
    assert outcomes(uploader.send(folder)).items() >= {("a.md", "withdrawn"), ("b.md", "withdrawn")}
    assert list(sources(brain, ana)) == ["named.md"]
    ignore.unlink()
    assert outcomes(uploader.send(folder))["a.md"] == "added"


def test_a_short_note_that_is_moved_and_added_to_stays_sealed(brain):
    ana, public = brain.user("ana", read="/acme"), brain.write("open/stays.md", HERON).parent
    notes = {"kept": "Buy Initech\n", "saved": "Sack Bob\n", "upgraded": "Close Leeds\n", "deleted": "Sell Hull\n"}
    paths = {name: brain.write(f"hr/{name}.md", text) for name, text in notes.items()}
    brain.write("hr/.brainignore")
    brain.register(public)
    brain.load(brain.folder / "hr", "/hr")
    line = "Seven more unrelated words follow along here today.\n"
    append(paths["kept"].rename(public / "a.md"), line * 20)
    brain.write("open/b.md", notes["saved"] + line)
    paths["saved"].unlink()
    paths["upgraded"].rename(public / "c.md").write_text(line + notes["upgraded"])
    sql("UPDATE artifacts SET inode = split_part(inode, ':', 1) || ':' WHERE name = 'upgraded.md'")
    paths["deleted"].unlink()
    number = brain.write("open/unrelated.md", RULE).stat().st_ino
    sql(f"UPDATE artifacts SET inode = '{number}:' WHERE name = 'deleted.md'")
    sql(f"UPDATE artifacts SET inode = '{number}:1' WHERE name = 'saved.md'")
    sync(brain)
    assert set(sources(brain, ana)) == {"stays.md", "unrelated.md"}
    assert {sources(brain)[name]["space"] for name in ("a.md", "b.md", "c.md")} == {"/hr"}


def test_a_forgotten_file_stays_forgotten_when_it_is_renamed_and_edited(brain):
    report = "".join(f"# Part {number}\n\nThe audit found {number} faults.\n\n" for number in range(6))
    texts = {"kept": RULE, "saved": DEPOT, "edited": report}
    paths = {name: brain.write(f"{name}.md", text) for name, text in texts.items()}
    brain.load(brain.folder)
    brain.register(unread := brain.write("unread.md", HERON))
    for artifact in sources(brain).values():
        brain.owner.delete(f"/artifacts/{artifact['id']}")
    append(paths["kept"].rename(brain.folder / "a.md"), "\n")
    saved = brain.write("b.md", f"{DEPOT}\n")
    brain.write("c.md", report.replace("0 faults", "no faults"))
    brain.write("d.md", f"{HERON}\n")
    brain.write("next-audit.md", report.replace("faults", "gaps"))
    for path in (paths["saved"], paths["edited"], unread):
        path.unlink()
    sync(brain)
    append(saved := saved.rename(brain.folder / "e.md"), "\n")
    sync(brain)
    assert list(sources(brain)) == ["next-audit.md"]

    brain.load(saved)
    append(saved.rename(brain.folder / "f.md"), "\n")
    sync(brain)
    assert "f.md" in sources(brain)
