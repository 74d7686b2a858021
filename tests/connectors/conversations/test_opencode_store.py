import json
import sqlite3
from contextlib import closing

import pytest

from brain.errors import Conflict
from brain.parsers import tasks
from connectors.base import Passage, Unreadable
from tests.connectors.reading import read
from tests.harness import quotes

SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA cache_size = 1;
    CREATE TABLE session (id, project_id, parent_id, directory, title, revert, time_created);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, session_id, data);
    CREATE TABLE session_message (id, session_id, type, seq, data);
    CREATE TABLE account (access_token);
    INSERT INTO account VALUES ('unseen');
    INSERT INTO session VALUES ('ses_1', 'p', NULL, '/shop', 'Queues', NULL, 1);
    INSERT INTO session VALUES ('ses_2', 'p', NULL, '/shop', '', NULL, 2);
"""


@pytest.fixture
def store(tmp_path):
    """As a running OpenCode has it, with everything still in the write-ahead log."""
    (tmp_path / "opencode").mkdir()
    with closing(sqlite3.connect(tmp_path / "opencode/opencode.db")) as database:
        database.executescript(SCHEMA)
        yield database, tmp_path / "opencode/opencode.db"


def say(database, number, role, text):
    info = json.dumps({"role": role, "time": {"created": 1772442000000 + number}})
    database.execute("INSERT INTO message VALUES (?, 'ses_1', ?, ?)", [f"m{number}", number, info])
    part = json.dumps({"type": "text", "text": text})
    database.execute("INSERT INTO part VALUES (?, ?, 'ses_1', ?)", [f"p{number}", f"m{number}", part])


def list_said(path):
    passages = [item for item in tasks.read(tasks.Origin(path.as_uri())) if isinstance(item, Passage)]
    return [(passage.locator["file"], passage.turn.role, passage.text) for passage in passages]


def test_what_is_committed_is_read_and_nothing_is_written(store):
    database, path = store
    say(database, 1, "user", "Run the tests.")
    database.execute("""INSERT INTO session_message VALUES ('n1', 'ses_2', 'user', 1, '{"text": "Newer."}')""")
    database.commit()
    database.execute("PRAGMA wal_checkpoint(RESTART)")
    say(database, 2, "assistant", "They pass.")
    database.commit()
    say(database, 3, "user", "Not committed. " * 5000)
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    expected = [("ses_1.json", "human", "Run the tests."), ("ses_1.json", "assistant", "They pass.")]
    assert list_said(path) == [*expected, ("ses_2.json", "human", "Newer.")]
    assert {file: file.read_bytes() for file in path.parent.iterdir()} == before


def test_a_half_written_commit_is_passed_over(store):
    database, path = store
    for number, text in enumerate(["Whole.", "Torn."]):
        say(database, number, "user", text)
        database.commit()
    log = path.with_name("opencode.db-wal")
    log.write_bytes(log.read_bytes()[:-8] + b"........")
    assert [text for _, _, text in list_said(path)] == ["Whole."]


def test_a_bad_database_names_its_cause():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE notes (text)")
        other = database.serialize()
    for content, cause in [(b"text", "not a SQLite"), (other, "not OpenCode's"), (other[:300], "damaged")]:
        with pytest.raises(Unreadable, match=cause):
            read("opencode.db", content)


def test_a_live_database_is_followed_and_never_copied(brain, store):
    database, path = store
    say(database, 1, "user", "We decided to run the queues on Kafka.")
    database.commit()
    id = brain.load(path)
    say(database, 2, "user", "The backups go to Oslo.")
    database.commit()
    brain.understand()
    assert quotes(brain.search("backups"))[0] == "The backups go to Oslo."
    assert any("Kafka" in memory["statement"] for memory in brain.owner.get("/memories")["memories"])
    with pytest.raises(Conflict, match="credentials"):
        brain.owner.post(f"/artifacts/{id}/snapshot")
