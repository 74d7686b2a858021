"""OpenCode's database. Each session is read as the file that `opencode export` would make of it.

The database also holds the user's credentials, in tables that are never looked at.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from connectors.base import About, Connector, Conversation, Item, Place, Source, Unreadable
from connectors.containers.members import Member, Members
from connectors.conversations.json_values import embedded
from connectors.conversations.records import Record

_SIGNATURE = b"SQLite format 3\0"
_JOURNAL_MODE = slice(18, 20)


class OpenCodeConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        members = Members(source)
        with _open(source) as database:
            for session in _list_sessions(database, members):
                yield from members.read(session)
        yield from members.notes()
        yield About("OpenCode sessions", kind="conversation", conversation=Conversation("opencode"))

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Item]:
        members = Members(source)
        with _open(source) as database:
            for session in _list_sessions(database, members):
                yield from members.read(session, places)


@contextmanager
def _open(source: Source) -> Iterator[sqlite3.Connection]:
    image = bytearray(source.stream.read())
    if not image.startswith(_SIGNATURE):
        raise Unreadable("it is not a SQLite database")
    image[_JOURNAL_MODE] = b"\1\1"  # a database in memory can have no write-ahead log
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.deserialize(image)
            del image
            database.row_factory, database.text_factory = sqlite3.Row, partial(str, errors="replace")
            if not {"session", "message", "part"} <= _list_tables(database):
                raise Unreadable("it is not OpenCode's database, which has sessions, messages and parts")
            yield database
    except sqlite3.Error:
        raise Unreadable("the database is damaged, or is of a version of OpenCode that is not known") from None


def _list_tables(database: sqlite3.Connection) -> set[str]:
    return {row["name"] for row in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _list_sessions(database: sqlite3.Connection, members: Members) -> Iterator[Member]:
    """Without titles, which OpenCode changes later, and with them every passage would change."""
    tables = sorted({"message", "session_message"} & _list_tables(database))
    used = " UNION ".join(f"SELECT session_id FROM {table}" for table in tables)
    for session in database.execute(f"SELECT * FROM session WHERE id IN ({used}) ORDER BY time_created, id"):
        yield Member(members.name(f"{session['id']}.json"), "", 0, partial(_export, database, session))


def _export(database: sqlite3.Connection, session: sqlite3.Row) -> bytes:
    info = {"id": session["id"], "projectID": session["project_id"], "parentID": session["parent_id"]}
    info |= {"directory": session["directory"], "revert": embedded(session["revert"])}
    messages = _load_messages(database, session["id"]) or _load_newer_messages(database, session["id"])
    return json.dumps({"info": info, "messages": messages}).encode()


def _load_messages(database: sqlite3.Connection, session: str) -> list[Record]:
    parts = defaultdict(list)
    for part in database.execute("SELECT * FROM part WHERE session_id = ? ORDER BY id", [session]):
        parts[part["message_id"]].append(embedded(part["data"]))
    rows = database.execute("SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id", [session])
    return [{"info": embedded(row["data"]) | {"id": row["id"]}, "parts": parts[row["id"]]} for row in rows]


def _load_newer_messages(database: sqlite3.Connection, session: str) -> list[Record]:
    rows = database.execute("SELECT * FROM session_message WHERE session_id = ? ORDER BY seq", [session])
    return [embedded(row["data"]) | {"id": row["id"], "type": row["type"]} for row in rows]
