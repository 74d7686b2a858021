"""Look at what a brain holds."""

import psycopg

from brain.ingest.interpret.storage import interpret
from brain.settings import settings
from tests.harness import eventually

HERON = "The heron stood by the quiet lake at dawn."
RULE = "We decided that refunds take 30 days."

_OF_FILE = "JOIN parts ON parts.id = x.part_id JOIN artifacts ON artifacts.id = parts.artifact_id"
_CONTENT = {
    "artifacts": "SELECT path, title, kind, status, availability, reason, notes, revision, time FROM artifacts",
    "parts": "SELECT path, parts.name, size, length FROM parts JOIN artifacts ON artifacts.id = artifact_id",
    "passages": f'SELECT path, ordinal, locator::text, "offset", digest, answers FROM passages x {_OF_FILE}',
    "postings": f"SELECT path, parts.name, block, page, terms, entries FROM postings x {_OF_FILE}",
    "vectors": f"SELECT path, digest, embedding::text FROM vectors x {_OF_FILE} JOIN passages p ON p.id = passage_id",
    "sketches": f"SELECT path, parts.name, block, centre, entries FROM sketches x {_OF_FILE}",
    "episodes": f"SELECT path, x.title, first, last, x.status FROM episodes x {_OF_FILE}",
    "memories": f"SELECT array_agg(path || statement ORDER BY path, statement)"
    f" FROM assertions x {_OF_FILE} GROUP BY memory_id",
}


def sql(query, url=None):
    with psycopg.connect(url or settings().database_url) as db:
        cursor = db.execute(query)
        return cursor.fetchall() if cursor.description else None


def interpret_again(id, appended_from="NULL"):
    sql(f"UPDATE artifacts SET status = 'indexed', appended_from = {appended_from} WHERE id = '{id}'")
    interpret(id)


def content(url=None):
    """All that was derived, without its ids."""
    return {name: sorted(sql(query, url), key=repr) for name, query in _CONTENT.items()}


def sources(brain, client=None):
    return {artifact["name"]: artifact for artifact in (client or brain.owner).get("/artifacts")["artifacts"]}


def memories(brain):
    return brain.owner.get("/memories")["memories"]


def sync(brain, client=None):
    client = client or brain.owner
    report = client.post("/sync")
    eventually(lambda: client.post("/understand/progress", since=report["since"])["built"])
    return report
