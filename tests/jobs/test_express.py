import os
import signal

from brain.jobs.queue import FEW_SOURCES
from brain.runtime import worker
from tests.ingest.states import HERON, sql

BACKLOG = 4 * FEW_SOURCES


def test_a_request_for_one_file_is_finished_ahead_of_an_earlier_backlog(brain):
    for number in range(BACKLOG):
        brain.write(f"bulk/{number}.md", f"Item {number}")
    brain.register(brain.folder / "bulk", "/bulk")
    [note] = brain.register(brain.write("note.md", HERON))
    os.killpg(workers := worker.daemon(brain.home).pid, signal.SIGSTOP)
    try:
        brain.owner.post("/understand", space="/bulk")
        brain.owner.post("/understand", ids=[note["id"]])
    finally:
        os.killpg(workers, signal.SIGCONT)
    brain.understand()
    [(first,)] = sql("SELECT id::text FROM jobs ORDER BY updated_at LIMIT 1")
    assert first == note["id"]
