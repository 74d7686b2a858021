"""The sessions and episodes that a caller may read."""

from collections.abc import Sequence
from uuid import UUID

from pydantic import Field
from sqlalchemy import Select, func, select, tuple_
from sqlalchemy.orm import aliased, contains_eager

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.episodes.entities import Kind, find_entities
from brain.episodes.views import Episode, Session, describe_episodes, describe_session, keep_ended
from brain.evidence.citations import list_left_out
from brain.evidence.quotes import Quoter
from brain.evidence.views import Unquoted
from brain.messages import Listing, Page, Text
from brain.retrieval.filters import CONVERSATIONS
from brain.retrieval.keys import key_of
from brain.retrieval.parts import only_parts
from brain.retrieval.ranking import rank
from brain.store import tables as t
from brain.store.pagination import page
from brain.store.postgres import among

MOST_BY_ENTITY = 50


class EpisodeFilter(Listing):
    query: Text | None = Field(None, description="Rank by relevance to this, in one page.")
    session: UUID | None = None


class Sessions(Page):
    sessions: list[Session]


class Episodes(Page):
    episodes: list[Episode]
    unquoted: list[Unquoted] = Field([], description="Items that could not be fetched, whose episodes are left out.")


def list_sessions(caller: Caller, request: Listing) -> Sessions:
    with reading(caller, request.space) as view:
        query = view.select(t.Session).join(t.Session.part).join(t.Part.artifact)
        query = query.options(contains_eager(t.Session.part).contains_eager(t.Part.artifact))
        rows, cursor = page(view.db, query, request, t.Artifact.uri)
        return Sessions(sessions=[describe_session(row) for row in rows], cursor=cursor)


def list_episodes(caller: Caller, request: EpisodeFilter) -> Episodes:
    with reading(caller, request.space) as view:
        quoter, cursor = Quoter(view), None
        if request.query:
            rows = _search_episodes(view, quoter, request.query, request.session)[: request.limit]
        else:
            query = select_episodes(view).where(*([t.Episode.session_id == request.session] if request.session else []))
            rows, cursor = page(view.db, query, request, t.Artifact.uri, t.Episode.first)
        return Episodes(episodes=describe_episodes(view, quoter, rows), unquoted=list_left_out(quoter), cursor=cursor)


def _search_episodes(view: View, quoter: Quoter, query: str, session: UUID | None) -> list[t.Episode]:
    if session:
        part = view.db.scalar(select(t.Session.part_id).where(view.permits(t.Session), t.Session.id == session))
        if part is None:
            return []
        view = only_parts(view, frozenset({part}))
    hits = rank(view, quoter, query, filters=CONVERSATIONS).hits
    return find_relevant_episodes(view, query, [hit.quote.row for hit in hits if hit.is_relevant])


def select_episodes(view: View) -> Select[t.Episode]:
    """A resumed or forked log repeats episodes. Of each set of repeats, only the longest counts."""
    twin, part, source = aliased(t.Episode), aliased(t.Part), aliased(t.Artifact)
    longer_repeat = (
        select(twin.id)
        .join(part, part.id == twin.part_id)
        .join(source, source.id == part.artifact_id)
        .where(view.permits(twin), twin.opening == t.Episode.opening, source.status != t.Status.FAILED)
        .where(tuple_(twin.first - twin.last, source.uri) < tuple_(t.Episode.first - t.Episode.last, t.Artifact.uri))
        .where(view.had_happened(twin.ended_at))
    )
    query = view.select(t.Episode).join(t.Episode.part).join(t.Part.artifact)
    return query.where(view.had_happened(func.coalesce(t.Episode.ended_at, t.Artifact.time)), ~longer_repeat.exists())


def find_relevant_episodes(view: View, query: str, passages: Sequence[t.Passage]) -> list[t.Episode]:
    """Those that touched a file, ticket or commit that the query names, and then those that hold its best passages."""
    turns = [key_of(row) for row in passages if row.role]
    holding = keep_ended(view, find_episodes_by_passage(view, turns).values()) if turns else []
    touching = find_episodes_by_entity(view, query)
    unrepeated: dict[object, t.Episode] = {}
    both = [episode for episode in holding if episode in touching]
    for episode in [*both, *touching, *holding]:
        unrepeated.setdefault(episode.opening or episode.id, episode)
    return list(unrepeated.values())


def find_episodes_by_passage(view: View, keys: Sequence[int]) -> dict[int, t.Episode]:
    """The episode of each passage that is in one, in the order of the keys."""
    places = {key: divmod(key, 2**32) for key in keys}
    query = view.select(t.Episode).where(among(t.Episode.part_id, {part_id for part_id, _ in places.values()}))
    episodes = view.db.scalars(query).all()
    found = {}
    for key, (part_id, ordinal) in places.items():
        for episode in episodes:
            if episode.part_id == part_id and episode.first <= ordinal <= episode.last:
                found[key] = episode
    return found


def find_episodes_by_entity(view: View, query: str) -> Sequence[t.Episode]:
    """The episodes that touched a file, ticket or commit that the query names, newest first."""
    named = [f"{kind}:{name}" for kind, name in find_entities(query) if kind in (Kind.FILE, Kind.TICKET, Kind.COMMIT)]
    if not named:
        return []
    touching = select_episodes(view).where(t.Episode.entities.overlap(named))
    newest = touching.order_by(t.Episode.started_at.desc().nulls_last(), t.Artifact.uri, t.Episode.first)
    return view.db.scalars(newest.limit(MOST_BY_ENTITY)).all()
