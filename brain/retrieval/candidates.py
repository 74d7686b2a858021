"""The first stage: the best passages by words and by meaning, and their neighbours, scored with their structure."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import and_, select

from brain import inference
from brain.retrieval import meaning
from brain.retrieval.field import KEY, Field, Keys, Scores, at_keys
from brain.retrieval.terms import terms_of
from brain.retrieval.words import score_words
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Role

POOL = 100
TITLE_WEIGHT = 1.0
WEIGHTS = {"words": 1.0, "meaning": 1.0, "before": 0.3, "after": 0.15, "title": 0.3, "speaker": 0.4, "tool": -0.6}


@dataclass(frozen=True, slots=True)
class Candidate:
    key: int
    score: float


def first_stage(field: Field, query: str) -> list[Candidate]:
    """Best first."""
    terms, vector = terms_of(query), inference.embedder().embed_query(query)
    words = score_words(field, terms)
    near, similarities = meaning.nearest(field, vector, POOL)
    by_words = _best(field, words.keys, words.scores + TITLE_WEIGHT * words.title_at(words.keys))
    seeds = np.union1d(by_words, _best(field, near, similarities))
    wanted = np.setdiff1d(np.concatenate([seeds - 1, seeds, seeds + 1]), field.too_late)
    vectors = and_(t.Vector.passage_id == t.Passage.id, meaning.in_current_model(field))
    facts = select(KEY.label("key"), t.Passage.role, t.Passage.speaker, meaning.distance_to(vector).label("distance"))
    query_ = (
        facts.select_from(t.Passage)
        .outerjoin(t.Vector, vectors)
        .where(at_keys(wanted[wanted % 2**32 < 2**31]), field.holds(t.Passage))
    )
    rows = field.view.db.execute(query_.order_by("key")).all()
    if not rows:
        return []
    keys = np.array([row.key for row in rows], np.int64)
    floor, top = (similarities.min(), similarities.max()) if len(near) else (0.0, 1.0)
    signals = {
        "words": words.at(keys) / words.scores.max(initial=1e-9),
        "meaning": np.array(
            [0 if row.distance is None else (-row.distance - floor) / max(top - floor, 0.03) for row in rows]
        ).clip(-0.5),
        "title": words.title_at(keys) / max(words.titles.values(), default=1),
        "speaker": np.array([bool(row.speaker and terms.keys() & terms_of(row.speaker).keys()) for row in rows], float),
        "tool": np.array([row.role == Role.TOOL for row in rows], float),
    }
    own = dict(zip(keys.tolist(), (signals["words"] + signals["meaning"]).clip(0).tolist(), strict=True))
    talk = np.array([row.role is not None for row in rows])
    signals["before"] = talk * np.array([own.get(key - 1, 0) for key in keys.tolist()])
    signals["after"] = talk * np.array([own.get(key + 1, 0) for key in keys.tolist()])
    scores = np.sum([weight * signals[name] for name, weight in WEIGHTS.items()], axis=0)
    order = np.lexsort((_content_order(field, keys), -scores))
    return [Candidate(int(keys[at]), float(scores[at])) for at in order]


def _best(field: Field, keys: Keys, scores: Scores) -> Keys:
    if len(keys) <= POOL:
        return keys
    contending = scores >= np.partition(scores, -POOL)[-POOL]
    keys, scores = keys[contending], scores[contending]
    return keys if len(keys) == POOL else keys.take(np.lexsort((_content_order(field, keys), -scores))[:POOL])


def _content_order(field: Field, keys: Keys) -> Keys:
    """What breaks a tie: address, sheet, then place. A part's id would tell of the parts made before it."""
    parts, places = np.unique(keys >> 32, return_inverse=True)
    query = select(t.Part.id).join(t.Artifact).where(among(t.Part.id, parts.tolist()), field.view.permits(t.Part))
    ranks = {id: rank for rank, id in enumerate(field.view.db.scalars(query.order_by(t.Artifact.uri, t.Part.name)))}
    return np.array([ranks[part] for part in parts.tolist()], np.int64)[places] << 32 | keys % 2**32
