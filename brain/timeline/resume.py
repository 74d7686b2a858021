"""Where things stand, for someone who comes back to work.

The sections take turns at the budget, newest first, so that a long list of decisions cannot crowd out the open work.
In each, what is from the caller's project comes before the rest.
"""

from collections.abc import Collection
from itertools import zip_longest

from pydantic import Field
from sqlalchemy import func, select

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.episodes.listing import select_episodes
from brain.episodes.views import Episode, describe_episodes
from brain.evidence.citations import record_served
from brain.evidence.quotes import Quoter
from brain.jobs.queue import refresh
from brain.memory.drafts import MemoryType
from brain.memory.lineage import load_memories
from brain.memory.review.conflicts import find_open_conflicts
from brain.memory.views import Memory, collect_citations, describe_memories
from brain.messages import Request, SpaceFilter
from brain.packs.budget import Envelope, Fitter, count_tokens
from brain.packs.projects import Project, ProjectFolder, find_project
from brain.packs.views import Tokens
from brain.store import tables as t
from brain.timeline.briefing import Briefing, render_briefing
from brain.timeline.cursors import Cursor

MOST_EPISODES = 3
MOST_PER_SECTION = 20
MOST_NEXT_STEPS = 5


class ResumeRequest(Request):
    space: SpaceFilter = None
    tokens: int = Field(1000, ge=100, le=50_000, description="The most that `text` may take.")
    project: ProjectFolder = None


class Resumption(Briefing):
    empty: bool = Field(description="There is nothing to resume.")
    text: str = Field(description="The Markdown to put in a prompt.")
    tokens: Tokens
    omitted: int = Field(description="How many recent items did not fit.")
    cursor: str = Field(description="Pass this to `changes` to learn what is new.")


def resume(caller: Caller, request: ResumeRequest) -> Resumption:
    """The current state, recent decisions, open work, constraints and next steps, within a budget."""
    return build_briefing(caller, request)


def build_briefing(caller: Caller, request: ResumeRequest, envelope: Envelope = str) -> Resumption:
    with reading(caller, request.space) as view:
        quoter = Quoter(view)
        offered = _gather_briefing(view, quoter, find_project(view, request.project))
        chosen = _fit_briefing(offered, request.tokens, envelope)
        record_served(view, "resume", collect_citations(chosen.memories()))
        cursor = Cursor.at(view, request.space)
    refresh(quoter.changed)
    omitted = offered.size - chosen.size
    text = render_briefing(chosen, omitted)
    tokens = Tokens(budget=request.tokens, used=count_tokens(text))
    empty = not offered.size
    return Resumption(**dict(chosen), empty=empty, text=text, tokens=tokens, omitted=omitted, cursor=str(cursor))


def _gather_briefing(view: View, quoter: Quoter, project: Project) -> Briefing:
    episodes = _latest_episodes(view, quoter, project)
    tasks = _latest_memories(view, quoter, project, [MemoryType.TASK, MemoryType.QUESTION])
    decisions = _latest_memories(view, quoter, project, [MemoryType.DECISION])
    constraints = _latest_memories(view, quoter, project, [MemoryType.CONSTRAINT])
    ids = [memory.id for memory in decisions + constraints]
    conflicts = find_open_conflicts(view, quoter, about=ids, lifecycles=t.LIVE)
    disputed = {side.id for conflict in conflicts for side in conflict.memories}
    steps = [memory for memory in tasks if episodes and _was_left_by(episodes[0], memory)][:MOST_NEXT_STEPS]
    return Briefing(
        state=episodes,
        next_steps=steps,
        decisions=[memory for memory in decisions if memory.id not in disputed],
        open_work=[memory for memory in tasks if memory not in steps],
        constraints=[memory for memory in constraints if memory.id not in disputed],
        conflicts=conflicts,
    )


def _was_left_by(episode: Episode, task: Memory) -> bool:
    sources = {citation.artifact_id for citation in task.evidence}
    return task.type == MemoryType.TASK and episode.artifact_id in sources


def _latest_episodes(view: View, quoter: Quoter, project: Project) -> list[Episode]:
    time = func.coalesce(t.Episode.ended_at, t.Artifact.time)
    own_first = select_episodes(view).order_by(project.holds(t.Episode.part_id).desc())
    newest = own_first.order_by(time.desc().nulls_last(), t.Artifact.uri, t.Episode.first.desc())
    return describe_episodes(view, quoter, view.db.scalars(newest.limit(2 * MOST_EPISODES)).all())[:MOST_EPISODES]


def _latest_memories(view: View, quoter: Quoter, project: Project, types: Collection[MemoryType]) -> list[Memory]:
    """The same statement in two spaces is given once."""
    said = t.Assertion
    query = (
        select(said.memory_id)
        .join(t.Memory)
        .where(view.permits(said), t.Memory.lifecycle.in_(t.LIVE), said.type.in_(types), said.passage_id.is_not(None))
        .group_by(said.memory_id)
        .having(func.count(said.closed_by) == 0)
        .order_by(func.bool_or(project.holds(said.part_id)).desc())
        .order_by(func.max(said.time).desc(), func.max(said.confidence).desc(), func.min(said.statement))
    )
    rows = load_memories(view, view.db.scalars(query.limit(MOST_PER_SECTION)))
    by_statement: dict[str, Memory] = {}
    for memory in describe_memories(view, quoter, rows):
        if memory.type in types and not memory.closed:
            by_statement.setdefault(memory.statement, memory)
    return list(by_statement.values())


def _fit_briefing(offered: Briefing, budget: int, envelope: Envelope) -> Briefing:
    fitter = Fitter(Briefing(), lambda chosen: envelope(render_briefing(chosen, offered.size - chosen.size)), budget)
    for turn in zip_longest(*([(name, item) for item in items] for name, items in offered)):
        for name, item in filter(None, turn):
            fitter.offer(fitter.chosen.model_copy(update={name: [*getattr(fitter.chosen, name), item]}))
    return fitter.chosen
