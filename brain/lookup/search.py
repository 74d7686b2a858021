"""Search: ranked citations."""

from pydantic import Field

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.transactions import reading
from brain.evidence.citations import cite, record_served
from brain.evidence.quotes import Quoter
from brain.evidence.views import Citation
from brain.memory.cautions import mark_cautions
from brain.messages import Reply, Request, SpaceFilter, Text, Time
from brain.retrieval.ranking import rank

DEPTH = 12


class Search(Request):
    query: Text
    limit: int = Field(10, ge=1, le=100)
    space: SpaceFilter = None
    as_of: Time | None = Field(None, description="Only what had been said or written by then.")


class Results(Reply):
    results: list[Citation]


def search(caller: Caller, request: Search) -> Results:
    """The passages that best match a query, each quoted from its source and checked."""
    with reading(caller, request.space, as_of=request.as_of) as view:
        hits = rank(view, Quoter(view), request.query, limit=request.limit, depth=DEPTH).hits
        results = mark_cautions(view, [cite([hit.quote], hit.score) for hit in hits])
        record_served(view, "search", results, query=fingerprint(request.query))
        return Results(results=results)
