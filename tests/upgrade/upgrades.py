"""Where the released brains are kept, and ways to compare a brain with what it was."""

from pathlib import Path

from brain.store.tables import Lifecycle
from tests.ingest.states import sql
from tests.memory.review.memories import listed

RELEASES = Path(__file__).parent / "releases"
ROOT = Path("/tmp/acme-sources")
# Formats 0002 and 0003 stored this as it is.
TOKEN = "brain_" + "Zq7Lm2Xv9RtK4wYb8NcP1sHd6JfG3aUe5ViO0xTkWnB"


def all_memories(brain):
    return [memory for lifecycle in Lifecycle for memory in listed(brain.owner, lifecycle=str(lifecycle))]


def tables_holding(text, url=None):
    tables = sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'", url)
    return {name for (name,) in tables if sql(f"SELECT 1 FROM {name} x WHERE strpos(x::text, '{text}') > 0", url)}


def picked(items, *fields):
    return {item["id"]: [item[field] for field in fields] for item in items}
