"""Sessions and episodes, as a caller sees them."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from uuid import UUID

from brain.access.transactions import View
from brain.episodes.drafts import Boundary, Phase, Status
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
    return Session.model_validate(
        vars(row) | {"artifact_id": artifact.id, "uri": artifact.uri, "title": artifact.title}
    )


def describe_episodes(view: View, quoter: Quoter, rows: Sequence[t.Episode]) -> list[Episode]:
    """Those whose opening is still in its source. If the source has changed, all that was said in them must be."""
    openings = view.db.scalars(passages_of(view).where(among(t.Passage.id, (row.opening_id for row in rows))))
    sources = {quote.row.id: quote.artifact for quote in quoter.quote(openings)}
    return [
        Episode.model_validate(
            vars(row) | {"artifact_id": source.id, "uri": source.uri, "status": _status(row, source)}
        )
        for row in rows
        if (source := sources.get(row.opening_id)) and (source.id not in quoter.drifted or _stands(view, quoter, row))
    ]


def _stands(view: View, quoter: Quoter, row: t.Episode) -> bool:
    within = (t.Passage.part_id == row.part_id) & t.Passage.ordinal.between(row.first, row.last)
    said = view.db.scalars(passages_of(view).where(within, t.Passage.role != Role.TOOL)).all()
    return len(quoter.quote(said)) == len(said)


def _status(row: t.Episode, source: t.Artifact) -> str:
    last = row.ended_at or source.time
    return Status.ABANDONED if row.status == Status.ACTIVE and last and datetime.now(UTC) - last > IDLE else row.status
