"""How much the brain holds for a caller, and what needs attention."""

from typing import Any

from pydantic import Field
from sqlalchemy import ColumnElement, Select, case, func, select

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.evidence.listing import artifacts_of
from brain.messages import Reply, Request, SpaceFilter
from brain.operations.backlog import System, measure_system, system_problems
from brain.operations.problems import Problem, connection_problems, source_problems
from brain.store import embedding_models
from brain.store import tables as t

BROKEN = (t.Availability.MISSING, t.Availability.FORBIDDEN, t.Availability.UNREACHABLE, t.Availability.INVALID)


class HealthQuery(Request):
    space: SpaceFilter = None


class Counts(Reply):
    sources: int
    passages: int
    sessions: int
    episodes: int
    memories: int = Field(description="Active ones and candidates.")
    candidates: int


class Bytes(Reply):
    referenced: int = Field(0, description="In files that are read where they are.")
    copied: int = Field(0, description="In snapshots.")
    managed: int = Field(0, description="In text that was written in the brain.")


class Health(Reply):
    """All but `system` covers only what the caller may read."""

    healthy: bool
    counts: Counts
    bytes: Bytes
    broken_references: int
    failed_jobs: int
    problems: list[Problem]
    system: System | None = Field(description="Only for the admins of `/`.")


def check_health(caller: Caller, request: HealthQuery) -> Health:
    """Counts, bytes referenced and copied, and each problem with the command that mends it."""
    with reading(caller, request.space) as view:
        counts = _counts(view)
        sizes = _bytes(view)
        problems = source_problems(view)
        mismatches = embedding_models.mismatches(view.db)
        problems += [Problem(kind="reindex", summary=mismatch, remedy="brain reindex") for mismatch in mismatches]
        is_admin = view.is_root_admin
    system = measure_system() if is_admin else None
    problems += system_problems(system)
    problems += connection_problems(caller, request.space) if is_admin else []
    return Health(
        healthy=not problems,
        counts=counts,
        bytes=sizes,
        broken_references=sum(problem.count for problem in problems if problem.kind in BROKEN),
        failed_jobs=sum(problem.count for problem in problems if problem.kind == t.JobState.FAILED),
        problems=problems,
        system=system,
    )


def _counts(view: View) -> Counts:
    def count(query: Select[Any]) -> int:
        return view.db.execute(select(func.count()).select_from(query.subquery())).scalar_one()

    cited = view.select(t.Memory).where(t.Memory.assertions.any(t.Assertion.passage_id.is_not(None)))
    return Counts(
        sources=count(artifacts_of(view).where(t.Artifact.root != t.MANAGED)),
        passages=view.db.scalar(select(func.sum(t.Part.size)).where(view.permits(t.Part))) or 0,
        sessions=count(view.select(t.Session)),
        episodes=count(view.select(t.Episode)),
        memories=count(cited.where(t.Memory.lifecycle.in_(t.LIVE))),
        candidates=count(cited.where(t.Memory.lifecycle == t.Lifecycle.CANDIDATE)),
    )


def _bytes(view: View) -> Bytes:
    """Each source counts at its size when it was last read."""
    kept: ColumnElement[str] = case(
        (t.Artifact.root == t.MANAGED, "managed"), (t.Artifact.snapshot.is_not(None), "copied"), else_="referenced"
    ).label("kept")
    current = (t.Revision.artifact_id == t.Artifact.id) & (t.Revision.digest == t.Artifact.revision)
    sizes = artifacts_of(view).join(t.Revision, current).with_only_columns(kept, func.sum(t.Revision.size))
    return Bytes(**{name: int(size) for name, size in view.db.execute(sizes.group_by(kept))})
