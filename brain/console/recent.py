"""Episodes in the order of time."""

from datetime import UTC, datetime

from sqlalchemy import func

from brain.access.caller import Caller
from brain.access.transactions import reading
from brain.episodes.listing import Episodes, select_episodes
from brain.episodes.views import describe_episodes
from brain.evidence.citations import list_left_out
from brain.evidence.quotes import Quoter
from brain.messages import Listing
from brain.store import tables as t
from brain.store.pagination import page

UNDATED = datetime.fromtimestamp(0, UTC)


def recent_episodes(caller: Caller, request: Listing) -> Episodes:
    """Episodes, newest first. Those with no time of their own come last."""
    with reading(caller, request.space) as view:
        order = func.coalesce(t.Episode.started_at, UNDATED), t.Artifact.uri, t.Episode.first
        rows, cursor = page(view.db, select_episodes(view), request, *order, descending=True)
        quoter = Quoter(view)
        return Episodes(episodes=describe_episodes(view, quoter, rows), unquoted=list_left_out(quoter), cursor=cursor)
