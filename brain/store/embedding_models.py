"""Which models the index is made with. The database decides, so that no change of settings can mix vectors.

BRAIN_EMBEDDER chooses the first model. From then on only `brain reindex` changes it: passages get vectors from both
models while the new one is built, and search uses the old one until it is complete.

Each passage has one vector for an embedder, but not always from that very model. What is above BRAIN_LLM_CEILING gets
the default embedder in place of a server's, and what is not English gets the multilingual one in place of the default.
"""

from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, case, column, func, literal, select, table, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from brain.settings import DEFAULT_EMBEDDER, ENDPOINT_PREFIX, ENGLISH, MULTILINGUAL_EMBEDDER, settings
from brain.store import tables as t
from brain.store.postgres import transaction


class Models(NamedTuple):
    embedder: str
    building: str | None
    stemmers: list[str]


_INDEXED_WITH = select(table("indexed_with", *map(column, Models._fields)))


def current(db: Session) -> Models:
    row = db.execute(_INDEXED_WITH).first()
    return Models(*row) if row else Models(_first_embedder(), None, [settings().stemmer])


def active(db: Session) -> str:
    """The model that search uses."""
    return current(db).embedder


def wanted(db: Session) -> list[str]:
    """The models that every passage needs a vector from."""
    models = current(db)
    return [models.embedder, *filter(None, [models.building])]


def is_endpoint(model: str) -> bool:
    return model.startswith(ENDPOINT_PREFIX)


def local_model(embedder: str) -> str:
    """The embedder itself, or what stands in for it where a server may not be used."""
    return DEFAULT_EMBEDDER if is_endpoint(embedder) else embedder


def model_of_part(embedder: str) -> ColumnElement[str]:
    """The model that makes a part's vectors for this embedder."""
    model: ColumnElement[str] = literal(local_model(embedder))
    if local_model(embedder) == DEFAULT_EMBEDDER:
        model = case((t.Part.language != ENGLISH, MULTILINGUAL_EMBEDDER), else_=model)
    if is_endpoint(embedder):
        sendable = select(t.Scope.id).where(t.Scope.classification.in_(settings().sendable))
        model = case((t.Part.scope_id.in_(sendable), embedder), else_=model)
    return model


def models_by_part(db: Session, artifact_id: UUID) -> dict[int, list[str]]:
    """The models that each part needs vectors from. Holds off any reindex, as `wanted_for_writing` does."""
    models = map(model_of_part, wanted_for_writing(db))
    rows = db.execute(select(t.Part.id, *models).where(t.Part.artifact_id == artifact_id, t.Part.size > 0))
    return {part_id: list(dict.fromkeys(names)) for part_id, *names in rows}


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
            own.execute(insert(t.Indexing).values(embedder=_first_embedder(), stemmers=[]).on_conflict_do_nothing())
            noted = update(t.Indexing).values(stemmers=func.array_append(t.Indexing.stemmers, stemmer))
            own.execute(noted.where(~t.Indexing.stemmers.contains([stemmer])))


def configured_embedder() -> str | None:
    """The embedder that the user set, if any. The default must not override a model that `brain reindex` chose."""
    if served := settings().embedding_model:
        return ENDPOINT_PREFIX + served
    return settings().embedder if "embedder" in settings().model_fields_set else None


def _first_embedder() -> str:
    return configured_embedder() or settings().embedder


def mismatches(db: Session) -> Iterator[str]:
    """Where this process's settings differ from the index. `brain reindex` mends each."""
    if configured_embedder() not in (None, *wanted(db)):
        setting = "BRAIN_EMBEDDING_MODEL" if settings().embedding_model else "BRAIN_EMBEDDER"
        value = settings().embedding_model or settings().embedder
        yield f"{setting} is {value}, but search still uses {active(db)}, which made the vectors"
    if is_endpoint(active(db)) and not settings().embedding_url:
        yield f"BRAIN_EMBEDDING_URL is not set, so search cannot use the vectors of {active(db)}"
    if others := sorted(set(current(db).stemmers) - {settings().stemmer}):
        yield f"BRAIN_STEMMER is {settings().stemmer}, so search misses words that were indexed as {', '.join(others)}"


def warnings(db: Session) -> list[str]:
    return [f"{mismatch}; run `brain reindex`." for mismatch in mismatches(db)]
