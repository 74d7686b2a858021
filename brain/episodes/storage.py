"""Save a conversation's session and episodes. Their ids come from the source, so they outlast a rebuild."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from uuid import UUID, uuid5

from sqlalchemy import delete
from sqlalchemy.orm import Session

from brain.episodes.drafts import EpisodeDraft
from brain.store import tables as t
from connectors.base import Conversation, Passage, Role, Turn
from connectors.locators import Span


def clear(db: Session, part: t.Part) -> None:
    db.execute(delete(t.Session).where(t.Session.part_id == part.id))


def save(
    db: Session,
    part: t.Part,
    conversation: Conversation | None,
    drafts: Sequence[EpisodeDraft],
    passages: Sequence[Passage],
    ids: Sequence[UUID],
) -> None:
    session = _session(part, conversation or Conversation("unknown"), _turns(passages))
    db.add(session)
    db.flush()
    db.add_all(_episode(session, draft, passages[draft.first : draft.last + 1], ids[draft.first]) for draft in drafts)


def _session(part: t.Part, conversation: Conversation, turns: Sequence[Turn]) -> t.Session:
    voices = (turn.speaker or turn.role for turn in turns if turn.role in (Role.HUMAN, Role.ASSISTANT))
    return t.Session(
        id=uuid5(part.artifact_id, "session"),
        part_id=part.id,
        scope_id=part.scope_id,
        tool=conversation.tool,
        own_id=conversation.session_id,
        parent_id=conversation.parent_id,
        is_subagent=conversation.is_subagent,
        opening=turns[0].event,
        project=_usual(turn.project for turn in turns),
        branch=_usual(turn.branch for turn in turns),
        participants=list(dict.fromkeys(map(str, voices))),
        **_time_span(turns),
    )


def _episode(session: t.Session, draft: EpisodeDraft, passages: Sequence[Passage], opening_id: UUID) -> t.Episode:
    first, last = Span.parse(passages[0].locator), Span.parse(passages[-1].locator)
    return t.Episode(
        id=uuid5(opening_id, "episode"),
        part_id=session.part_id,
        scope_id=session.scope_id,
        session_id=session.id,
        opening_id=opening_id,
        first=draft.first,
        last=draft.last,
        locator={first.unit: [first.first, last.last]},
        **{name: getattr(draft, name) for name in ("boundary", "title", "goal", "outcome", "status")},
        **{
            name: list(map(str, getattr(draft, name))) for name in ("phases", "files", "commands", "commits", "tickets")
        },
        **_time_span(_turns(passages)),
    )


def _turns(passages: Iterable[Passage]) -> list[Turn]:
    return [passage.turn for passage in passages if passage.turn]


def _time_span(turns: Iterable[Turn]) -> dict[str, datetime | None]:
    times = [turn.time for turn in turns if turn.time]
    return {"started_at": min(times, default=None), "ended_at": max(times, default=None)}


def _usual(values: Iterable[str | None]) -> str | None:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), None)
