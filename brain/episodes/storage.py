"""Save a conversation's session and episodes. Their ids come from the source, so they outlast a rebuild."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import PurePath
from uuid import UUID, uuid5

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from brain.episodes.activity import Activity
from brain.episodes.drafts import Boundary, EpisodeDraft
from brain.episodes.entities import Kind, find_entities
from brain.store import tables as t
from connectors.base import Conversation, Passage, Role, Turn
from connectors.locators import covering

SPEAKING = (Role.HUMAN, Role.ASSISTANT)
LISTS = ("phases", "files", "commands", "commits", "tickets")


def delete_session(db: Session, part: t.Part) -> None:
    db.execute(delete(t.Session).where(t.Session.part_id == part.id))


def save_episodes(
    db: Session,
    part: t.Part,
    drafts: Sequence[EpisodeDraft],
    passages: Sequence[Passage],
    ids: Sequence[UUID],
    *,
    offset: int,
    boundary: Boundary,
) -> None:
    """Make the drafts the part's episodes from the ordinal `offset` on. `boundary` is why the first of them began."""
    session, turns = _ensure_session(db, part), _turns(passages)
    span = _time_span(turns)
    session.project = session.project or _most_common(turn.project for turn in turns)
    session.branch = session.branch or _most_common(turn.branch for turn in turns)
    session.participants = list(dict.fromkeys([*session.participants, *_list_participants(turns)]))
    session.started_at = session.started_at or span["started_at"]
    session.ended_at = span["ended_at"] or session.ended_at
    drafts = [replace(draft, boundary=boundary) if draft is drafts[0] else draft for draft in drafts]
    db.execute(delete(t.Episode).where(t.Episode.session_id == session.id, t.Episode.first >= offset))
    db.add_all(_build_episode(session, draft, passages, ids, offset=offset) for draft in drafts)


def identify_session(db: Session, part: t.Part, conversation: Conversation) -> None:
    known = {"tool": conversation.tool, "own_id": conversation.session_id, "parent_id": conversation.parent_id}
    session = update(t.Session).where(t.Session.part_id == part.id)
    db.execute(session.values(**known, is_subagent=conversation.is_subagent))


def _ensure_session(db: Session, part: t.Part) -> t.Session:
    id = uuid5(part.artifact_id, "session")
    if (session := db.get(t.Session, id)) is None:
        session = t.Session(
            id=id, part_id=part.id, scope_id=part.scope_id, tool="unknown", is_subagent=False, participants=[]
        )
        db.add(session)
        db.flush()
    return session


def _build_episode(
    session: t.Session, draft: EpisodeDraft, passages: Sequence[Passage], ids: Sequence[UUID], *, offset: int
) -> t.Episode:
    passages = passages[draft.first : draft.last + 1]
    ids = ids[draft.first : draft.last + 1]
    whole = covering([passage.locator for passage in passages])
    turns = _turns(passages)
    return t.Episode(
        id=uuid5(ids[0], "episode"),
        part_id=session.part_id,
        scope_id=session.scope_id,
        session_id=session.id,
        opening_id=ids[0],
        # With no timestamp, two conversations may begin alike by chance.
        opening=passages[0].digest if turns[0].time else None,
        proof_id=_find_passing_test(passages, ids),
        first=offset + draft.first,
        last=offset + draft.last,
        locator={key: value for key, value in whole.items() if key != "chars"},
        entities=sorted(_collect_entities(session, draft, passages)),
        **{name: getattr(draft, name) for name in ("boundary", "title", "goal", "outcome", "status")},
        **{name: list(map(str, getattr(draft, name))) for name in LISTS},
        **_time_span(turns),
    )


def _collect_entities(session: t.Session, draft: EpisodeDraft, passages: Sequence[Passage]) -> set[str]:
    spoken = [passage for passage in passages if passage.turn and passage.turn.role in SPEAKING]
    found: set[tuple[str, str]] = {
        *(entity for passage in spoken for entity in find_entities(passage.text)),
        *((Kind.FILE, PurePath(file).name) for file in draft.files),
        *((Kind.COMMIT, commit) for commit in draft.commits),
        *((Kind.TICKET, ticket) for ticket in draft.tickets),
        *(("person", turn.speaker) for turn in _turns(spoken) if turn.speaker and turn.role == Role.HUMAN),
        *([(Kind.PROJECT, PurePath(session.project).name.lower())] if session.project else []),
    }
    return {f"{kind}:{name}" for kind, name in found if name}


def _find_passing_test(passages: Sequence[Passage], ids: Sequence[UUID]) -> UUID | None:
    """The output of the episode's last test run, if it passed."""
    activity = Activity(passages)
    if not activity.tests_pass:
        return None
    *_, run = (step.call.call_id for step in activity.steps if step.is_test and step.output is not None)
    tools = (passage.turn.tool if passage.turn else None for passage in passages)
    return next(id for id, tool in zip(ids, tools, strict=True) if tool and tool.is_result and tool.call_id == run)


def _turns(passages: Iterable[Passage]) -> list[Turn]:
    return [passage.turn for passage in passages if passage.turn]


def _list_participants(turns: Iterable[Turn]) -> list[str]:
    return list(dict.fromkeys(str(turn.speaker or turn.role) for turn in turns if turn.role in SPEAKING))


def _time_span(turns: Iterable[Turn]) -> dict[str, datetime | None]:
    times = [turn.time for turn in turns if turn.time]
    return {"started_at": min(times, default=None), "ended_at": max(times, default=None)}


def _most_common(values: Iterable[str | None]) -> str | None:
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), None)
