from sqlalchemy import func, select

from brain.demo.company import write_company
from brain.store import tables as t
from brain.store.postgres import transaction
from tests.harness import eventually


def row_counts():
    """Sealing changes ledger rows, and never their number."""
    with transaction() as db:
        return {
            table.name: db.scalar(select(func.count()).select_from(table)) for table in t.Base.metadata.sorted_tables
        }


def test_a_dry_run_shows_what_is_then_built_and_writes_nothing(brain):
    write_company(brain.folder)
    brain.register(brain.folder)
    before = row_counts()
    preview = brain.cli_json("understand", "--dry-run")
    assert row_counts() == before
    assert min(preview["built"].values()) > 0
    assert brain.cli_json("understand")["built"] == preview["built"]


def test_ids_choose_what_is_understood(brain):
    first, _ = (brain.register(brain.write(name, "Some words."))[0] for name in ("a.md", "b.md"))
    assert "Understood 1 file" in brain.cli("understand", first["id"]).stdout
    assert [artifact["status"] for artifact in brain.owner.get("/artifacts")["artifacts"]] == ["ready", "pending"]


def test_without_waiting_the_workers_still_finish(brain):
    brain.register(brain.write("a.md", "Some words."))
    assert brain.cli_json("understand", "--no-wait")["queued"] == 1
    assert eventually(lambda: brain.owner.get("/artifacts", status="ready")["artifacts"])


def test_a_forked_log_adds_no_evidence(brain):
    said = [("Ana", "Where do the queues go?"), ("Ben", "We decided to run the queues on Kafka.")]
    brain.log("first.jsonl", *said)
    brain.log("fork.jsonl", *said, ("Ana", "Thanks."))
    brain.load(brain.folder)
    [memory] = brain.owner.get("/memories", type="decision")["memories"]
    assert len(memory["evidence"]) == 1
    assert [result["quote"] for result in brain.search("queues")].count(said[1][1]) == 1


def test_a_statement_made_twice_is_one_memory_with_two_citations(brain):
    for name in ("a.md", "b.md"):
        brain.write(name, f"# {name}\n\nWe decided to run the queues on Kafka.")
    brain.load(brain.folder)
    [memory] = brain.cli_json("memory", "list")["memories"]
    assert (memory["lifecycle"], memory["authority"], len(memory["evidence"])) == ("candidate", "document", 2)
