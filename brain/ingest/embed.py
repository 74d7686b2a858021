"""The second stage of understanding: a vector for every passage but tool output."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from pgvector import HalfVector
from sqlalchemy import ColumnElement, Select, exists, or_, select
from sqlalchemy.orm import Session

from brain import inference
from brain.evidence.origins import managed_passage, origin_of
from brain.index import sketches
from brain.index.model_input import model_input
from brain.parsers import sandbox, tasks
from brain.settings import settings
from brain.store import embedding_models
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import among, copy_rows, transaction
from connectors.base import Passage, Place, Role
from connectors.locators import Locator

SLICE = 300
MOST_SLICES = 200
MOST_SLICES_WITHOUT_SEEK = 3
# A vector is handed over in its own binary form, which is many times quicker to write and read than its digits.
VECTOR_COLUMNS = {"passage_id": "uuid", "part_id": "int4", "scope_id": "int4", "model": "text", "embedding": "bytea"}


class SourceChanged(Exception):
    """The source no longer matches its index."""


def embed_next_slice(id: UUID) -> bool:
    """Embed one slice, so that a large file cannot hold up small ones. Returns whether there was anything to do."""
    with transaction() as db:
        names = embedding_models.wanted_for_writing(db)
    done = [_embed_slice(id, inference.embedder(name)) for name in names]
    return any(done)


def needs_vector(model: str) -> ColumnElement[bool]:
    is_embeddable = or_(t.Passage.role.is_(None), t.Passage.role != Role.TOOL)
    return is_embeddable & ~exists().where(t.Vector.passage_id == t.Passage.id, t.Vector.model == model)


def _embed_slice(id: UUID, model: "inference.Embedder") -> bool:
    with transaction() as db:
        if (artifact := db.get(t.Artifact, id)) is None:
            return False
        rows = db.execute(_select_unembedded(artifact, model.name).limit(_slice_size(db, artifact))).all()
        managed = [managed_passage(db, artifact)] if artifact.is_managed else []
    if not rows:
        return False
    places = [Place(row.locator, row.offset) for row in rows]
    wanted = defaultdict(list)
    for row in rows:
        wanted[row.digest].append(row.id)
    texts: dict[UUID, str] = {}
    for passage in managed or _read_passages(artifact, places):
        if ids := wanted.pop(passage.digest, None):
            texts |= dict.fromkeys(ids, model_input(passage, artifact))
        if len(texts) >= SLICE:
            _save_vectors(id, model.name, _embed_texts(model, texts))
            texts.clear()
        if not wanted and _should_stream(places):
            break
    _save_vectors(id, model.name, _embed_texts(model, texts))
    if wanted:
        raise SourceChanged
    return True


def _embed_texts(model: "inference.Embedder", texts: dict[UUID, str]) -> "dict[UUID, inference.Vector]":
    """Uses several threads, so that one large file is not held to one core while the other workers are idle."""
    distinct = list(dict.fromkeys(texts.values()))
    with ThreadPoolExecutor(settings().workers) as threads:
        vectors = dict(zip(distinct, threads.map(model.embed_passage, distinct), strict=True))
    return {id: vectors[text] for id, text in texts.items()}


def _slice_size(db: Session, artifact: t.Artifact) -> int:
    """A format that cannot seek is parsed from the top for each slice, so it gets few of them."""
    if (size := sum(part.size for part in artifact.parts)) <= SLICE:
        return SLICE
    first = select(t.Passage.offset).where(t.Passage.part_id == artifact.parts[0].id, t.Passage.ordinal == 0)
    slices = MOST_SLICES_WITHOUT_SEEK if db.scalar(first) is None else MOST_SLICES
    return max(SLICE, size // slices + 1)


def _select_unembedded(artifact: t.Artifact, model: str) -> Select[UUID, bytes, Locator, int | None]:
    query = select(t.Passage.id, t.Passage.digest, t.Passage.locator, t.Passage.offset).where(
        among(t.Passage.part_id, (part.id for part in artifact.parts if part.size)), needs_vector(model)
    )
    return query.order_by(t.Passage.part_id, t.Passage.ordinal)


def _should_stream(places: Sequence[Place]) -> bool:
    """Picking many rows out of a table costs more than streaming all of it."""
    return len(places) > SLICE and places[0].offset is None


def _read_passages(artifact: t.Artifact, places: Sequence[Place]) -> Iterator[Passage]:
    """The passages at `places`, and perhaps others."""
    if not _should_stream(places):
        return sandbox.run(tasks.reread, origin_of(artifact), places)
    return (item for item in sandbox.run(tasks.read, origin_of(artifact)) if isinstance(item, Passage))


def _save_vectors(artifact_id: UUID, model: str, vectors: "dict[UUID, inference.Vector]") -> None:
    with transaction() as db:
        lock_artifact(db, artifact_id)
        current = select(t.Passage.id, t.Passage.part_id, t.Passage.scope_id, t.Passage.ordinal)
        current = current.where(among(t.Passage.id, vectors), needs_vector(model))
        rows, ordinals = [], defaultdict(list)
        for id, part_id, scope_id, ordinal in db.execute(current):
            rows.append((id, part_id, scope_id, model, HalfVector(vectors[id]).to_binary()))
            ordinals[part_id].append(ordinal)
        copy_rows(db, t.Vector, VECTOR_COLUMNS, rows)
        for part_id, changed in ordinals.items():
            sketches.update_blocks(db, part_id, changed)
