"""Which models the index is made with. The database decides, so that no change of settings can mix vectors.

BRAIN_EMBEDDER chooses the first model. From then on only `brain reindex` changes it: passages get vectors from both
models while the new one is built, and search uses the old one until it is complete.
"""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import column, func, select, table, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from brain.settings import settings
from brain.store import tables as t
from brain.store.postgres import transaction


class Models(NamedTuple):
    embedder: str
    building: str | None
    stemmers: list[str]


_INDEXED_WITH = table("indexed_with", *map(column, Models._fields))


def current(db: Session) -> Models:
    row = db.execute(select(_INDEXED_WITH)).first()
    return Models(*row) if row else Models(settings().embedder, None, [settings().stemmer])


def active(db: Session) -> str:
    """The model that search uses."""
    return current(db).embedder


def wanted(db: Session) -> list[str]:
    """The models that every passage needs a vector from."""
    models = current(db)
    return [models.embedder, *filter(None, [models.building])]


def wanted_for_writing(db: Session) -> list[str]:
    """Like `wanted`, but holds off any reindex until this transaction ends, so that none misses its passages."""
    pin(db)
    db.execute(select(t.Indexing.only).with_for_update(read=True, key_share=True))
    return wanted(db)


def pin(db: Session) -> None:
    """Record the first model, and any new stemmer. That is committed apart, since `db` may stay open for long."""
    stemmer = settings().stemmer
    if stemmer not in (db.scalar(select(t.Indexing.stemmers)) or []):
        with transaction() as own:
            own.execute(insert(t.Indexing).values(embedder=settings().embedder, stemmers=[]).on_conflict_do_nothing())
            noted = update(t.Indexing).values(stemmers=func.array_append(t.Indexing.stemmers, stemmer))
            own.execute(noted.where(~t.Indexing.stemmers.contains([stemmer])))


def configured_embedder() -> str | None:
    """BRAIN_EMBEDDER, if the user set it. Its default must not override a model that `brain reindex` chose."""
    return settings().embedder if "embedder" in settings().model_fields_set else None


def mismatches(db: Session) -> Iterator[str]:
    """Where this process's settings differ from the index. `brain reindex` mends each."""
    if configured_embedder() not in (None, *wanted(db)):
        yield f"BRAIN_EMBEDDER is {settings().embedder}, but search still uses {active(db)}, which made the vectors"
    if others := sorted(set(current(db).stemmers) - {settings().stemmer}):
        yield f"BRAIN_STEMMER is {settings().stemmer}, so search misses words that were indexed as {', '.join(others)}"


def warnings(db: Session) -> list[str]:
    return [f"{mismatch}; run `brain reindex`." for mismatch in mismatches(db)]
