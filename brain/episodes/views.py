"""Sessions and episodes, as a caller sees them."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from uuid import UUID

from pydantic import Field

from brain.access.transactions import View
from brain.episodes.drafts import WITHDRAWN, Boundary, Phase, Status
from brain.evidence.quotes import Quoter, passages_of
from brain.messages import Reply
from brain.store import tables as t
from brain.store.postgres import among
from connectors.base import Role
from connectors.locators import Locator

IDLE = timedelta(days=2)


class Sourced(Reply):
    id: UUID
    artifact_id: UUID
    uri: str
    started_at: datetime | None
    ended_at: datetime | None


class Session(Sourced):
    title: str
    tool: str
    project: str | None
    branch: str | None
    participants: list[str]


class Episode(Sourced):
    session_id: UUID
    opening_id: UUID | None = Field(None, exclude=True)
    title: str
    locator: Locator
    goal: str
    outcome: str
    status: Status
    boundary: Boundary
    phases: list[Phase]
    files: list[str]
    commands: list[str]
    commits: list[str]
    tickets: list[str]


def describe_session(row: t.Session) -> Session:
    artifact = row.part.artifact
    source = {"artifact_id": artifact.id, "uri": artifact.uri, "title": artifact.title}
    return Session.model_validate(vars(row) | source)


def keep_ended(view: View, rows: Iterable[t.Episode]) -> list[t.Episode]:
    """An episode is described from all of its messages, so one that went on after `as_of` cannot be shown in part."""
    if view.as_of is None:
        return list(rows)
    return [row for row in rows if (end := _end_time(row)) and end <= view.as_of]


def describe_episodes(view: View, quoter: Quoter, rows: Sequence[t.Episode]) -> list[Episode]:
    """Describe the episodes whose opening is still in its source. If that has changed, all their messages must be."""
    openings = view.db.scalars(passages_of(view).where(among(t.Passage.id, (row.opening_id for row in rows))))
    sources = {quote.row.id: quote.artifact for quote in quoter.quote(openings)}
    episodes = []
    for row in keep_ended(view, rows):
        source = sources.get(row.opening_id)
        if source and (source.id not in quoter.drifted or _is_unchanged(view, quoter, row)):
            current = {"artifact_id": source.id, "uri": source.uri, "status": _current_status(view, row)}
            episodes.append(Episode.model_validate(vars(row) | current))
    return episodes


def _is_unchanged(view: View, quoter: Quoter, row: t.Episode) -> bool:
    within = (t.Passage.part_id == row.part_id) & t.Passage.ordinal.between(row.first, row.last)
    said = view.db.scalars(passages_of(view).where(within, t.Passage.role != Role.TOOL)).all()
    return len(quoter.quote(said)) == len(said)


def _current_status(view: View, row: t.Episode) -> str:
    status = Status.ACTIVE if view.as_of and _was_left_later(view, row) else row.status
    end = _end_time(row) if status == Status.ACTIVE else None
    is_idle = end and (view.as_of or datetime.now(UTC)) - end > IDLE
    return Status.ABANDONED if is_idle else status


def _was_left_later(view: View, row: t.Episode) -> bool:
    """Whether it counts as abandoned only because the next episode began, and that was after `as_of`."""
    if row.status != Status.ABANDONED or row.outcome == WITHDRAWN:
        return False
    following = view.select(t.Episode).where(t.Episode.session_id == row.session_id, t.Episode.first == row.last + 1)
    return view.db.scalar(following.where(t.Episode.started_at > view.as_of)) is not None


def _end_time(row: t.Episode) -> datetime | None:
    return row.ended_at or row.part.artifact.time
