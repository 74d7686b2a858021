"""The second stage of understanding: a vector for every passage but tool output."""

import re
from pathlib import PurePath
from uuid import UUID

from sqlalchemy import exists, or_, select
from sqlalchemy.dialects.postgresql import insert

from brain import inference
from brain.evidence import parser, sandbox
from brain.evidence.origins import locked, managed_passage, origin_of
from brain.store import tables as t
from brain.store.postgres import among, transaction
from connectors.base import Passage, Place, Role

SLICE = 300
MOST_SLICES = 20


class Outdated(Exception):
    """The source no longer matches its index."""


def text_to_embed(passage: Passage, artifact: t.Artifact) -> str:
    """A turn goes with its speaker. Anything else goes with its title and its file's name, which says more."""
    if passage.turn:
        return f"{passage.turn.speaker}: {passage.text}" if passage.turn.speaker else passage.text
    if artifact.is_managed:
        return passage.text
    stem = PurePath(artifact.name).stem
    title = "" if artifact.title == stem or passage.heading.startswith(artifact.title) else artifact.title
    return "\n".join(filter(None, (re.sub("[_-]", " ", stem), title, passage.heading, passage.text)))


def embed_some(id: UUID) -> bool:
    """Embed a slice of the artifact, and say whether any is left. A large file then holds up no small one."""
    model = inference.embedder()
    with transaction() as db:
        if (artifact := db.get(t.Artifact, id)) is None:
            return False
        # Some formats must be parsed from the top for each slice, so a very large file gets larger ones.
        size = max(SLICE, sum(part.size for part in artifact.parts) // MOST_SLICES)
        done = exists().where(t.Vector.passage_id == t.Passage.id, t.Vector.model == model.name)
        query = select(t.Passage.id, t.Passage.digest, t.Passage.locator, t.Passage.offset).where(
            among(t.Passage.part_id, (part.id for part in artifact.parts if part.size)),
            or_(t.Passage.role.is_(None), t.Passage.role != Role.TOOL),
            ~done,
        )
        rows = db.execute(query.order_by(t.Passage.part_id, t.Passage.ordinal).limit(size)).all()
        managed = [managed_passage(db, artifact)] if artifact.is_managed else []
    if not rows:
        return False
    places = [Place(row.locator, row.offset) for row in rows]
    passages = {
        passage.digest: passage for passage in managed or sandbox.run(parser.reread, origin_of(artifact), places)
    }
    if any(row.digest not in passages for row in rows):
        raise Outdated
    vectors = {digest: model.embed_passage(text_to_embed(each, artifact)) for digest, each in passages.items()}
    _save(id, model.name, {row.id: vectors[row.digest] for row in rows})
    return len(rows) == size


def _save(artifact_id: UUID, model: str, vectors: "dict[UUID, inference.Vector]") -> None:
    with transaction() as db:
        locked(db, artifact_id)
        current = select(t.Passage.id, t.Passage.part_id, t.Passage.scope_id).where(among(t.Passage.id, vectors))
        rows = [
            {"passage_id": id, "part_id": part_id, "scope_id": scope_id, "model": model, "embedding": vectors[id]}
            for id, part_id, scope_id in db.execute(current)
        ]
        if rows:
            db.execute(insert(t.Vector).on_conflict_do_nothing(), rows)
