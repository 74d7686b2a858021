"""Files are appended to, moved and deleted, and folders come and go."""

import json
import os
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest

from brain.access.caller import Caller
from brain.errors import Conflict, Forbidden, NotFound, Unavailable
from brain.evidence import quotes as quoting
from brain.ingest.embed import embed_next_slice
from brain.ingest.read import revisions
from brain.jobs.queue import refresh
from brain.lookup.inspection import InspectRequest, inspect
from brain.parsers import sandbox, tasks
from tests.harness import eventually, quotes
from tests.ingest.states import HERON, RULE, content, memories, sources, sql, sync


@pytest.fixture
def parsed(monkeypatch):
    """The parser's functions that this process runs. A test may add what is to happen after one of them."""
    run, calls, after = sandbox.run, [], {}

    def watched(task, *arguments):
        calls.append(task)
        yield from run(task, *arguments)
        after.pop(task, lambda: None)()

    monkeypatch.setattr(sandbox, "run", watched)
    return calls, after


def append(path, *lines):
    with path.open("a") as log:
        log.writelines(json.dumps(line) + "\n" for line in lines)


def said(role, text, minute):
    return {"role": role, "content": text, "timestamp": f"2026-03-05T10:{minute:02}:00Z"}


def test_a_log_is_read_from_where_it_stopped_with_the_result_of_a_whole_reading(brain, parsed):
    calls, _ = parsed
    path = brain.write("a.jsonl")
    append(path, said("user", RULE, 0), *(said("tool", f"step {n} passed", 1) for n in range(250)))
    append(path, said("user", "Where did the heron stand?", 2))
    id = UUID(brain.load(path))
    [before] = memories(brain)
    append(path, said("assistant", HERON, 3), *(said("tool", f"check {n} passed", 4) for n in range(9)))
    assert revisions.index(id)
    assert calls
    assert tasks.read not in calls
    refresh([id])
    brain.understand()
    grown = content()
    assert (memories(brain)[0]["id"], quotes(brain.search("quiet lake", limit=1))) == (before["id"], [HERON])
    brain.understand(ids=[id])
    assert content() == grown

    append(path, said("tool", "step 100 passed", 1))  # a repeat of a message from long before
    brain.understand()
    assert content()["passages"] == grown["passages"]
    path.write_text(path.read_text().replace("30 days", "14 days"))
    append(path, said("user", "Thanks.", 5))
    brain.understand()
    assert quotes(brain.search("refunds", limit=1)) == [RULE.replace("30", "14")]


def test_a_touch_or_a_row_inserted_above_keeps_vectors_and_memories(brain):
    note, table = brain.write("a.md", RULE), brain.write("b.csv", "Item,Price\nKettle,40\nToaster,55\n")
    brain.load(brain.folder)
    sql("UPDATE memories SET lifecycle = 'active'")
    before, vectors = memories(brain), sql("SELECT passage_id, xmin::text FROM vectors")
    note.touch()
    table.write_text("Item,Price\nMixer,90\nKettle,40\nToaster,55\n")
    sync(brain)
    assert memories(brain) == before
    assert set(vectors) < set(sql("SELECT passage_id, xmin::text FROM vectors"))
    assert brain.search("toaster")[0]["locator"] == {"rows": [4, 4]}


def test_sync_finds_new_moved_and_missing_files(brain):
    moving, going = brain.write("a.md", RULE), brain.write("b.md", "We decided to close the depot.")
    id = brain.load(brain.folder)
    kept = next(memory["id"] for memory in memories(brain) if "refunds" in memory["statement"])
    moving.rename(moved := brain.write("policies/returns.md"))
    going.unlink()
    brain.understand()  # which takes the moved file for a missing one
    brain.write("c.md", HERON)
    assert "Found 1 new, 1 moved" in brain.cli("sync").stdout
    found = sources(brain)
    assert {name: artifact["availability"] for name, artifact in found.items()} == {
        "b.md": "missing",
        "c.md": "available",
        "returns.md": "available",
    }
    assert (found["returns.md"]["id"], brain.search("refunds")[0]["uri"]) == (id, moved.as_uri())
    assert [memory["id"] for memory in memories(brain)] == [kept]
    assert brain.owner.post("/sync")["queued"] == 0


def test_no_move_widens_who_can_read(brain):
    ana = brain.user("ana", read="/acme", write="/acme")
    for name in ("open/in.md", "open/stays.md", "hr/out.md", "hr/twin.md", "hr/stays.txt"):
        brain.write(name, f"{HERON} {name}")
    brain.register(brain.folder / "open", "/acme")
    brain.load(brain.folder / "hr", "/hr")
    brain.register(brain.write("hr/unread.md", "Salaries."), "/hr")
    for old, new in [("open/in", "hr/in"), *((f"hr/{name}", f"open/{name}") for name in ("out", "twin", "unread"))]:
        (brain.folder / f"{old}.md").rename(brain.folder / f"{new}.md")
    brain.write("open/twin-copy.md", (brain.folder / "open/twin.md").read_text())
    assert sync(brain, ana)["arrivals"] == []
    sync(brain)
    assert list(sources(brain, ana)) == ["stays.md"]
    assert {artifact["space"] for name, artifact in sources(brain).items() if name != "stays.md"} == {"/hr"}


def test_a_file_that_is_moved_and_edited_gains_no_readers(brain):
    ana, (hr, public) = brain.user("ana", read="/acme"), (brain.folder / "hr", brain.folder / "open")
    texts = {
        "hr/pay.md": "The director earns 90,000 euros a year.",
        "hr/leave.md": "Two engineers are on sick leave until June.",
        "hr/cuts.md": "The depot closes in autumn, and twelve drivers lose their jobs.",
        "hr/bonus.csv": "Team,Bonus\nSales,700\nSupport,300\n",
        "hr/saving.md": "A complaint was upheld.",
        "hr/README.md": "Personnel records are kept here.",
        "open/stays.md": HERON,
    }
    for name, text in texts.items():
        brain.write(name, text)
    brain.register(public, "/acme")
    brain.register(hr, "/hr")
    brain.load(brain.write("board/deal.md", "We will buy the rival bakery in May.").parent, classification="restricted")

    (hr / "cuts.md").rename(brain.folder / "desktop.md")
    brain.understand()  # which finds it missing, long before it turns up
    for old, new, edited in [
        ("hr/pay.md", "pay.md", texts["hr/pay.md"].replace("90", "95")),
        ("hr/leave.md", "absences.txt", f"{texts['hr/leave.md']} {RULE}"),
        ("desktop.md", "plans.md", "Twelve drivers lose their jobs."),
        ("hr/bonus.csv", "teams.csv", "Team,Bonus,Paid\nSales,700,yes\nSupport,300,no\n"),
        ("hr/saving.md", "saving.md", ""),
        ("board/deal.md", "deal.md", "We will buy the rival bakery in July."),
    ]:
        moved = (brain.folder / old).rename(public / new)
        if moved.stem == "pay":
            moved.write_text(edited)
        else:
            brain.write("draft", edited).replace(moved)  # as editors save, which changes the inode
    (hr / "README.md").rename(brain.folder / "trash.md")
    brain.write("open/README.md", "Anyone may add a page here.")
    brain.write("open/pay-day.md", "Everyone is paid in euros.")
    brain.write("hr/.brainignore")
    sync(brain)
    assert set(sources(brain, ana)) == {"stays.md", "README.md", "pay-day.md"}
    assert brain.search("director earns euros")[0]["uri"] == (public / "pay.md").as_uri()
    assert (sources(brain)["teams.csv"]["space"], sources(brain)["deal.md"]["classification"]) == ("/hr", "restricted")


def test_a_lookalike_is_no_moved_file_if_the_other_is_still_there_or_it_is_older(brain):
    ana = brain.user("ana", read="/acme")
    brain.write("hr/stays.md", RULE)
    gone = brain.write("hr/gone.md", HERON)
    brain.load(gone.parent, "/hr")
    gone.unlink()
    brain.write("open/copy.md", RULE.replace("30", "14"))
    os.utime(brain.write("open/old.md", HERON.replace("dawn", "dusk")), (0, 0))
    brain.write("open/new.md", HERON.replace("dawn", "midnight"))
    brain.register(brain.folder / "open", "/acme")
    assert set(sources(brain, ana)) == {"copy.md", "old.md"}


def test_an_unreachable_folder_is_a_failure_that_retires_nothing(brain):
    folder = brain.write("mount/a.md", RULE).parent
    brain.load(folder)
    before = memories(brain), content()
    assert before[0]
    away = folder.rename(brain.folder / "away")
    assert "cannot be reached" in brain.cli("sync", status=1).stderr
    folder.mkdir()
    [failure] = sync(brain)["failures"]
    assert "not mounted" in failure["reason"] == brain.owner.get("/folders")["folders"][0]["trouble"]
    assert (sources(brain)["a.md"]["status"], sources(brain)["a.md"]["availability"]) == ("ready", "unreachable")
    away.rename(folder)
    assert sync(brain)["failures"] == []
    assert (memories(brain), content()) == before

    (folder / "a.md").unlink()  # the same folder, with its only file deleted
    assert sync(brain)["failures"] == []
    assert sources(brain)["a.md"]["availability"] == "missing"


def test_a_path_that_the_database_cannot_hold_stops_no_other_file(brain):
    chance = random.Random(0)
    steps = ["".join(chr(chance.randrange(0x4E00, 0x9FFF)) for _ in range(80)) for _ in range(14)]
    brain.write("/".join([*steps, "deep.md"]), HERON)
    brain.write("a.md", RULE)
    added, refused = sorted(brain.register(brain.folder), key=lambda result: result["outcome"])
    assert (added["outcome"], refused["outcome"]) == ("added", "refused")
    assert "too long" in refused["reason"]


def test_relinking_follows_a_moved_root(brain):
    old = brain.write("old/deep/a.md", RULE).parents[1]
    id = brain.load(old)
    [before] = memories(brain)
    old.symlink_to(new := old.rename(brain.folder / "new"))
    assert brain.cli("relink", old, new).stdout == "Relinked 1 file.\n"
    brain.write("new/b.md", HERON)
    assert [arrival["uri"] for arrival in sync(brain)["arrivals"]] == [(new / "b.md").as_uri()]
    [after] = memories(brain)
    assert (after["id"], after["evidence"][0]["artifact_id"]) == (before["id"], id)
    assert after["evidence"][0]["uri"] == (new / "deep/a.md").as_uri()


def test_syncing_and_relinking_take_the_rights_that_registering_does(brain):
    ana = brain.user("ana", read="/acme", write="/acme")
    mine, hidden = brain.write("root/mine/a.md", HERON), brain.write("root/hr/b.md", RULE)
    brain.edit("bind_root", uri=str(brain.folder / "root"), space="/acme")
    brain.register(mine.parent, client=ana)
    brain.register(hidden.parent, "/hr")
    for target in (brain.write("outside.md", RULE), brain.write("root/hr/unregistered.md", RULE)):
        with pytest.raises(Forbidden):
            ana.post("/relink", old=str(mine), new=str(target))
    with pytest.raises(NotFound):
        ana.post("/relink", old=str(hidden), new=str(brain.write("root/mine/c.md", RULE)))
    assert [folder["uri"] for folder in ana.get("/folders")["folders"]] == [f"{mine.parent.as_uri()}/"]
    brain.edit("revoke", subject="user:ana", action="write", space="/acme")
    [failure] = sync(brain)["failures"]
    assert "registered by ana" in failure["reason"]
    assert "c.md" not in sources(brain)


def test_a_file_that_is_deleted_while_it_is_read_leaves_the_results(brain, parsed):
    _, after = parsed
    id = UUID(brain.load(path := brain.write("a.md", RULE)))
    path.write_text(f"{RULE}\n\n# Birds\n\n{HERON}")
    after[tasks.read] = path.unlink
    assert not revisions.index(id)
    assert (brain.search("heron refunds"), memories(brain)) == ([], [])
    assert sources(brain)["a.md"]["availability"] == "missing"


def test_the_same_job_twice_at_once_gives_the_rows_of_one_run(brain):
    def work(id):
        revisions.index(id)
        embed_next_slice(id)
        refresh([id])

    [artifact] = brain.register(brain.log("a.jsonl", ("Ana", "How long do refunds take?"), ("Ben", RULE)))
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, [UUID(artifact["id"])] * 2))
    brain.understand()
    twice = content()
    sql("DELETE FROM artifacts; DELETE FROM memories")
    brain.load(brain.folder)
    assert content() == twice


def test_a_slow_source_holds_up_no_request_and_is_parsed_once(brain, parsed, monkeypatch):
    (calls, after), finished = parsed, threading.Event()
    id = brain.load(brain.workbook("a.xlsx", Birds=[("Bird", "Note"), ("Heron", HERON)]))
    request = InspectRequest(artifact_id=id, locator={"sheet": "Birds", "range": "A2:B2"})
    monkeypatch.setattr(quoting, "PATIENCE_SECONDS", 0.01)
    after[tasks.reread] = finished.wait
    for _ in range(2):
        with pytest.raises(Unavailable, match="still being read"):
            inspect(Caller("owner"), request)
    finished.set()
    eventually(lambda: not quoting._overdue)
    assert HERON in inspect(Caller("owner"), request).quote
    assert calls == [tasks.reread]


def test_a_document_is_parsed_once_for_all_of_its_quotes_until_it_changes(brain, parsed):
    calls, _ = parsed
    id = brain.load(brain.write("a.md", f"# Birds\n\n{HERON}\n\n# Refunds\n\n{RULE}\n"))

    def quote(line):
        return inspect(Caller("owner"), InspectRequest(artifact_id=id, locator={"lines": [line, line]})).quote

    assert (quote(3), quote(7)) == (HERON, RULE)
    assert calls == [tasks.reread]
    brain.write("a.md", f"# Birds\n\n{HERON}\n\n# Refunds\n\nThere are none.\n")
    with pytest.raises(Conflict):
        quote(7)
