"""The sessions and episodes that a caller may read."""

from collections.abc import Iterable

from pydantic import Field
from sqlalchemy.orm import contains_eager

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.episodes.views import Episode, Session, describe_episodes, describe_session
from brain.evidence.quotes import Quoter
from brain.messages import Listing, Page, Text
from brain.retrieval.ranking import rank
from brain.store import tables as t
from brain.store.paging import page
from brain.store.postgres import among


class EpisodeFilter(Listing):
    query: Text | None = Field(None, description="Rank by relevance to this, in one page.")


class Sessions(Page):
    sessions: list[Session]


class Episodes(Page):
    episodes: list[Episode]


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
            hits = rank(view, quoter, request.query, kind="conversation").hits
            rows = episodes_holding(view, (hit.quote.row for hit in hits if hit.is_relevant))[: request.limit]
        else:
            query = view.select(t.Episode).join(t.Episode.part).join(t.Part.artifact)
            rows, cursor = page(view.db, query, request, t.Artifact.uri, t.Episode.first)
        return Episodes(episodes=describe_episodes(view, quoter, rows), cursor=cursor)


def episodes_holding(view: View, passages: Iterable[t.Passage]) -> list[t.Episode]:
    """In the order of the first passage that each holds."""
    rows = list(passages)
    near = view.db.scalars(view.select(t.Episode).where(among(t.Episode.part_id, {row.part_id for row in rows}))).all()
    holding = (
        each for row in rows for each in near if each.part_id == row.part_id and each.first <= row.ordinal <= each.last
    )
    return list(dict.fromkeys(holding))
