"""The second stage of understanding: a vector for every passage but tool output.

If a part's model cannot be downloaded, or its server is down, the part is marked and understanding goes on. It is found
by its words until `brain.operations.reindex.resume_embedding` queues it again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from uuid import UUID

from pgvector import HalfVector
from sqlalchemy import ColumnElement, Select, delete, exists, or_, select, update
from sqlalchemy.orm import Session

from brain.errors import Unavailable
from brain.evidence.origins import managed_passage, origin_of
from brain.index import sketches
from brain.index.embedders import load_embedder, may_be_absent
from brain.index.model_input import embedder_input
from brain.inference import Vector
from brain.inference.downloads import obtain
from brain.jobs.pacing import give_way
from brain.parsers import sandbox, tasks
from brain.settings import DEFAULT_RERANKER, ENGLISH, MULTILINGUAL_RERANKER, settings
from brain.store import embedding_models
from brain.store import tables as t
from brain.store.locks import lock_artifact
from brain.store.postgres import among, copy_rows, transaction
from connectors.base import Passage, Place, Role
from connectors.locators import Locator

SLICE = 300
TEXTS_PER_THREAD = 4  # between two chances to give way
MOST_SLICES = 200
MOST_SLICES_WITHOUT_SEEK = 3
# A vector is handed over in its own binary form, which is many times quicker to write and read than its digits.
VECTOR_COLUMNS = {"passage_id": "uuid", "part_id": "int4", "scope_id": "int4", "model": "text", "embedding": "bytea"}


class SourceChanged(Exception):
    """The source no longer matches its index."""


class ModelAbsent(Exception):
    """A model that the brain can do without for a while cannot be used now."""


def embed_next_slice(id: UUID) -> bool:
    """Embed one slice, so that a large file cannot hold up small ones. Returns whether there was anything to do."""
    with transaction() as db:
        models = embedding_models.models_by_part(db, id)
        has_foreign_part = db.scalar(select(exists().where(t.Part.artifact_id == id, t.Part.language != ENGLISH)))
    done, waiting = [], []
    for name in dict.fromkeys(chain(*models.values())):
        part_ids = [part_id for part_id, names in models.items() if name in names]
        try:
            done.append(_embed_slice(id, name, part_ids))
        except ModelAbsent:
            waiting += part_ids
    if any(done):
        return True
    _mark_waiting(id, waiting)
    if has_foreign_part and settings().reranker == DEFAULT_RERANKER:
        obtain(MULTILINGUAL_RERANKER, patience=None)  # now, so that the first search does not wait for it
    return False


def needs_vector(model: str | ColumnElement[str]) -> ColumnElement[bool]:
    is_embeddable = or_(t.Passage.role.is_(None), t.Passage.role != Role.TOOL)
    has_vector = exists().where(t.Vector.passage_id == t.Passage.id, t.Vector.model == model).correlate_except(t.Vector)
    return is_embeddable & ~has_vector


def _mark_waiting(artifact_id: UUID, part_ids: list[int]) -> None:
    is_waiting = among(t.Part.id, part_ids)
    changed = update(t.Part).where(t.Part.artifact_id == artifact_id, t.Part.awaits_vectors != is_waiting)
    with transaction() as db:
        lock_artifact(db, artifact_id)
        db.execute(changed.values(awaits_vectors=is_waiting))


def _embed_slice(id: UUID, model: str, part_ids: list[int]) -> bool:
    with transaction() as db:
        if (artifact := db.get(t.Artifact, id)) is None:
            return False
        rows = db.execute(_select_unembedded(part_ids, model).limit(_slice_size(db, artifact))).all()
        sizes = {part.name: part.size for part in artifact.parts}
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
            texts |= dict.fromkeys(ids, embedder_input(passage, artifact, sizes.get(passage.part, 0)))
        if len(texts) >= SLICE:
            _save_vectors(id, model, _embed_texts(model, texts))
            texts.clear()
        if not wanted and _should_stream(places):
            break
    _save_vectors(id, model, _embed_texts(model, texts))
    if wanted:
        raise SourceChanged
    return True


def _embed_texts(model: str, texts: dict[UUID, str]) -> dict[UUID, Vector]:
    distinct = list(dict.fromkeys(texts.values()))
    step = SLICE if embedding_models.is_endpoint(model) else TEXTS_PER_THREAD * settings().workers
    vectors: dict[str, Vector] = {}
    try:
        for start in range(0, len(distinct), step):
            give_way()
            batch = distinct[start : start + step]
            vectors |= zip(batch, load_embedder(model, patience=None).embed_passages(batch), strict=True)
    except Unavailable as error:
        if may_be_absent(model):
            raise ModelAbsent from error
        raise
    return {id: vectors[text] for id, text in texts.items()}


def _slice_size(db: Session, artifact: t.Artifact) -> int:
    """A format that cannot seek is parsed from the top for each slice, so it gets few of them."""
    if (size := sum(part.size for part in artifact.parts)) <= SLICE:
        return SLICE
    first = select(t.Passage.offset).where(t.Passage.part_id == artifact.parts[0].id, t.Passage.ordinal == 0)
    slices = MOST_SLICES_WITHOUT_SEEK if db.scalar(first) is None else MOST_SLICES
    return max(SLICE, size // slices + 1)


def _select_unembedded(part_ids: list[int], model: str) -> Select[UUID, bytes, Locator, int | None]:
    query = select(t.Passage.id, t.Passage.digest, t.Passage.locator, t.Passage.offset).where(
        among(t.Passage.part_id, part_ids), needs_vector(model)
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


def _save_vectors(artifact_id: UUID, model: str, vectors: dict[UUID, Vector]) -> None:
    with transaction() as db:
        lock_artifact(db, artifact_id)
        wanted = embedding_models.models_by_part(db, artifact_id)
        current = select(t.Passage.id, t.Passage.part_id, t.Passage.scope_id, t.Passage.ordinal)
        current = current.where(among(t.Passage.id, vectors), needs_vector(model))
        rows, ordinals = [], defaultdict(list)
        for id, part_id, scope_id, ordinal in db.execute(current):
            rows.append((id, part_id, scope_id, model, HalfVector(vectors[id]).to_binary()))
            ordinals[part_id].append(ordinal)
        copy_rows(db, t.Vector, VECTOR_COLUMNS, rows)
        for part_id, changed in ordinals.items():
            # Those from when the part had another language or classification.
            replaced = (t.Vector.part_id == part_id) & t.Vector.model.not_in(wanted.get(part_id, []))
            db.execute(delete(t.Vector).where(among(t.Vector.passage_id, vectors), replaced))
            sketches.update_blocks(db, part_id, changed)
