"""The project that a caller is working in: the files under its folder, and the agents' sessions that ran there.

The folder is on the caller's machine, so it is only compared as text, and never opened.
"""

import posixpath
import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote
from uuid import UUID

from pydantic import AfterValidator, Field
from sqlalchemy import ColumnElement, SQLColumnExpression, select

from brain.access.transactions import View
from brain.evidence.quotes import Quoter
from brain.memory.views import Memory
from brain.messages import Text
from brain.retrieval.candidates import Candidate
from brain.retrieval.effort import Effort
from brain.retrieval.keys import key_of
from brain.retrieval.parts import only_parts
from brain.retrieval.ranking import Ranking, rank
from brain.store import tables as t
from brain.store.postgres import among

MOST_JUDGED = 6
MOST_LEADING = 3


def _absolute(folder: str) -> str:
    if not PurePosixPath(folder).is_absolute():
        raise ValueError("give the folder's absolute path")
    return posixpath.normpath(folder).rstrip("/") + "/"


ProjectFolder = Annotated[
    Annotated[Text, AfterValidator(_absolute)] | None,
    Field(description="The absolute path of the folder being worked in. Its files and sessions come first."),
]


@dataclass(frozen=True, slots=True)
class Project:
    parts: frozenset[int] = frozenset()
    artifacts: frozenset[UUID] = frozenset()

    def holds(self, part_id: SQLColumnExpression[int]) -> ColumnElement[bool]:
        return among(part_id, self.parts)

    def backs(self, memory: Memory) -> bool:
        return any(citation.artifact_id in self.artifacts for citation in memory.evidence)


def find_project(view: View, folder: str | None) -> Project:
    """Only what the view may read is in it. The root holds everything, and so is no project."""
    if folder is None or folder == "/":
        return Project()
    path = quote(folder)
    in_place = t.Artifact.uri.startswith(f"file://{path}", autoescape=True)
    uploaded = t.Artifact.uri.regexp_match(f"^{t.UPLOADED}[^/]+/[^/]+{re.escape(path)}")
    ran_there = (t.Session.project + "/").startswith(folder, autoescape=True)
    sessions = select(t.Session.part_id).where(view.permits(t.Session), ran_there)
    query = select(t.Part.id, t.Part.artifact_id).join(t.Artifact).where(view.permits(t.Part))
    rows = view.db.execute(query.where(in_place | uploaded | t.Part.id.in_(sessions))).all()
    return Project(frozenset(part for part, _ in rows), frozenset(artifact for _, artifact in rows))


def put_project_first(view: View, quoter: Quoter, task: str, project: Project, ranking: Ranking) -> Ranking:
    """Only a few of the project's passages lead, and only relevant ones, so an answer from elsewhere still has room."""
    if not (project.parts and ranking.hits):
        return ranking
    own = rank(
        only_parts(view, project.parts),
        quoter,
        task,
        limit=MOST_JUDGED,
        effort=Effort(depth=MOST_JUDGED),
        filters=ranking.corpus.filters,
    )
    leading = [hit for hit in own.hits if hit.is_relevant][:MOST_LEADING]
    # A pack is ordered by score, and the scores of two rankings are not on one scale.
    best = ranking.hits[0].score
    hits = [replace(hit, score=best + len(leading) - place) for place, hit in enumerate(leading)]
    keys = [key_of(hit.quote.row) for hit in leading]
    candidates = [Candidate(key, ranking.candidates[0].score) for key in keys]
    hits += [hit for hit in ranking.hits if key_of(hit.quote.row) not in keys]
    candidates += [candidate for candidate in ranking.candidates if candidate.key not in keys]
    return replace(ranking, hits=hits, candidates=candidates)
