"""The second stage of understanding: a vector for every passage but tool output.

If a part's model cannot be downloaded, or its server is down, the part is marked and understanding goes on. It is found
by its words until `brain.operations.reindex.resume_embedding` queues it again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from uuid import UUID

from pgvector import HalfVector
from sqlalchemy import ColumnElement, Row, Select, delete, exists, or_, select, update
from sqlalchemy.orm import Session

from brain import inference
from brain.errors import Unavailable
from brain.evidence.origins import managed_passage, origin_of
from brain.index import sketches
from brain.index.embedders import load_embedder, may_be_absent
from brain.index.model_input import embedder_input
from brain.inference import Vector
from brain.inference.downloads import obtain
from brain.inference.endpoints import EndpointEmbedder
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
TABLE_SLICE = 1500  # a long table's row has about a fifth of the tokens of prose
REMEMBERED_VECTORS = 4096
MOST_SLICES = 200
MOST_SLICES_WITHOUT_SEEK = 3
# A vector is handed over in its own binary form, which is many times quicker to write and read than its digits.
VECTOR_COLUMNS = {"passage_id": "uuid", "part_id": "int4", "scope_id": "int4", "model": "text", "embedding": "bytea"}


class SourceChanged(Exception):
    """The source no longer matches its index."""


class ModelAbsent(Exception):
    """A model that the brain can do without for a while cannot be used now."""


@dataclass(frozen=True, slots=True)
class Slice:
    """Passages of one source that lack a vector from `model`. `part_ids` are all its parts that use the model."""

    model: str
    part_ids: list[int]
    rows: Sequence[Row[UUID, bytes, Locator, int | None]]


def embed_next_slice(id: UUID) -> int:
    """Embed one slice, so that a large file cannot hold up small ones.

    Returns how many passages that was. If they were fewer than SLICE, none is left that can be embedded now.
    """
    with transaction() as db:
        if (artifact := db.get(t.Artifact, id)) is None:
            return 0
        slices = list(_find_slices(db, artifact))
        managed = [managed_passage(db, artifact)] if artifact.is_managed else []
    embedded, waiting = 0, set[int]()
    for due in slices:
        try:
            _embed_slice(artifact, due, managed)
            embedded += len(due.rows)
        except ModelAbsent:
            waiting.update(due.part_ids)
    if waiting != {part.id for part in artifact.parts if part.awaits_vectors}:
        _mark_waiting(id, waiting)
    if settings().reranker == DEFAULT_RERANKER and any(part.language != ENGLISH for part in artifact.parts):
        obtain(MULTILINGUAL_RERANKER, patience=None)  # now, so that the first search does not wait for it
    return embedded


def needs_vector(model: str | ColumnElement[str]) -> ColumnElement[bool]:
    is_embeddable = or_(t.Passage.role.is_(None), t.Passage.role != Role.TOOL)
    has_vector = exists().where(t.Vector.passage_id == t.Passage.id, t.Vector.model == model).correlate_except(t.Vector)
    return is_embeddable & ~has_vector


def _mark_waiting(artifact_id: UUID, part_ids: set[int]) -> None:
    is_waiting = among(t.Part.id, part_ids)
    changed = update(t.Part).where(t.Part.artifact_id == artifact_id, t.Part.awaits_vectors != is_waiting)
    with transaction() as db:
        lock_artifact(db, artifact_id)
        db.execute(changed.values(awaits_vectors=is_waiting))


def _find_slices(db: Session, artifact: t.Artifact) -> Iterator[Slice]:
    size = _slice_size(db, artifact)
    models = embedding_models.models_by_part(db, artifact.id)
    for model in dict.fromkeys(chain(*models.values())):
        part_ids = [part_id for part_id, names in models.items() if model in names]
        if rows := db.execute(_select_unembedded(part_ids, model).limit(size)).all():
            yield Slice(model, part_ids, rows)


def _embed_slice(artifact: t.Artifact, due: Slice, managed: list[Passage]) -> None:
    sizes = {part.name: part.size for part in artifact.parts}
    places = [Place(row.locator, row.offset) for row in due.rows]
    wanted = defaultdict(list)
    for row in due.rows:
        wanted[row.digest].append(row.id)
    texts: dict[UUID, str] = {}
    for passage in managed or _read_passages(artifact, places):
        if ids := wanted.pop(passage.digest, None):
            texts |= dict.fromkeys(ids, embedder_input(passage, artifact, sizes.get(passage.part, 0)))
        if len(texts) >= SLICE:
            _save_vectors(artifact.id, due.model, _embed_texts(due.model, artifact, texts))
            texts.clear()
    if texts:
        _save_vectors(artifact.id, due.model, _embed_texts(due.model, artifact, texts))
    if wanted:
        raise SourceChanged


def _embed_texts(model: str, artifact: t.Artifact, texts: dict[UUID, str]) -> dict[UUID, Vector]:
    distinct = list(dict.fromkeys(texts.values()))
    try:
        embedder = load_embedder(model, patience=None)
        if isinstance(embedder, EndpointEmbedder):
            vectors = embedder.embed_passages(distinct)
        else:
            # Several threads, so that one large file is not held to one core while the other workers are idle.
            with ThreadPoolExecutor(settings().workers) as threads:
                vectors = list(threads.map(partial(_embed_once, model, artifact.scope_ids), distinct))
    except Unavailable as error:
        if may_be_absent(model):
            raise ModelAbsent from error
        raise
    by_text = dict(zip(distinct, vectors, strict=True))
    return {id: by_text[text] for id, text in texts.items()}


@lru_cache(maxsize=REMEMBERED_VECTORS)
def _embed_once(model: str, scope_ids: frozenset[int], text: str) -> Vector:
    """Tables repeat their labels, and a resumed log its history. Scopes share nothing, not even the time saved."""
    give_way()
    return inference.embedder(model).embed_passage(text)


def _slice_size(db: Session, artifact: t.Artifact) -> int:
    """A format that cannot seek is parsed from the top for each slice, so it gets few of them."""
    least = TABLE_SLICE if artifact.kind == "worksheet" else SLICE
    if (size := sum(part.size for part in artifact.parts)) <= least:
        return least
    first = select(t.Passage.offset).where(t.Passage.part_id == artifact.parts[0].id, t.Passage.ordinal == 0)
    slices = MOST_SLICES_WITHOUT_SEEK if db.scalar(first) is None else MOST_SLICES
    return max(least, size // slices + 1)


def _select_unembedded(part_ids: list[int], model: str) -> Select[UUID, bytes, Locator, int | None]:
    query = select(t.Passage.id, t.Passage.digest, t.Passage.locator, t.Passage.offset).where(
        among(t.Passage.part_id, part_ids), needs_vector(model)
    )
    return query.order_by(t.Passage.part_id, t.Passage.ordinal)


def _read_passages(artifact: t.Artifact, places: Sequence[Place]) -> Iterator[Passage]:
    """The passages at `places`, and perhaps others. Read them to the end, or the parser has to be started anew."""
    if len(places) <= SLICE or places[0].offset is not None:
        return sandbox.run(tasks.reread, origin_of(artifact), places)
    # Picking many rows out of a table costs more than streaming all of it.
    return (item for item in sandbox.run(tasks.read, origin_of(artifact)) if isinstance(item, Passage))


def _save_vectors(artifact_id: UUID, model: str, vectors: dict[UUID, Vector]) -> None:
    with transaction() as db:
        lock_artifact(db, artifact_id)
        wanted = embedding_models.models_by_part(db, artifact_id)
        current = select(t.Passage.id, t.Passage.part_id, t.Passage.scope_id, t.Passage.ordinal)
        current = current.where(among(t.Passage.id, vectors), needs_vector(model))
        rows, ordinals = [], defaultdict[int, dict[UUID, int]](dict)
        for id, part_id, scope_id, ordinal in db.execute(current):
            rows.append((id, part_id, scope_id, model, HalfVector(vectors[id]).to_binary()))
            ordinals[part_id][id] = ordinal
        copy_rows(db, t.Vector, VECTOR_COLUMNS, rows)
        for part_id, changed in ordinals.items():
            # Those from when the part had another language or classification. Naming the part could have it all read.
            replaced = among(t.Vector.passage_id, changed) & t.Vector.model.not_in(wanted.get(part_id, []))
            db.connection().execute(delete(t.Vector).where(replaced))
            sketches.update_blocks(db, part_id, changed.values())
