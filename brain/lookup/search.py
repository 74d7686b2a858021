"""Search: ranked citations."""

from pydantic import Field

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.transactions import View, reading
from brain.evidence.citations import cite, record_served
from brain.evidence.quotes import Quoter
from brain.evidence.views import Citation
from brain.memory.cautions import mark_cautions
from brain.messages import Reply, SpaceFilter, Text, Time
from brain.retrieval.corpus import Corpus
from brain.retrieval.effort import Effort
from brain.retrieval.exact import find_text
from brain.retrieval.filters import Filters
from brain.retrieval.ranking import rank

EFFORT = Effort(depth=6, hoped_logit=4, clear_lead=1)


class Search(Filters):
    query: Text
    limit: int = Field(10, ge=1, le=100)
    space: SpaceFilter = None
    as_of: Time | None = Field(None, description="Only what had been said or written by then.")
    exact: bool = Field(False, description="Only passages with this very text, as grep.")


class Results(Reply):
    results: list[Citation]
    stopped_early: bool = Field(False, description="With `exact`: there may be more passages that hold the text.")
    corrections: dict[str, str] = Field({}, description="Names that no source has, and what was also searched for.")


def search(caller: Caller, request: Search) -> Results:
    """The passages that best match a query, or that hold its exact text, each quoted from its source and checked."""
    with reading(caller, request.space, as_of=request.as_of) as view:
        found = _find_exact(view, request) if request.exact else _find_ranked(view, request)
        found.results = mark_cautions(view, found.results)
        record_served(view, "search", found.results, query=fingerprint(request.query))
        return found


def _find_exact(view: View, request: Search) -> Results:
    found = find_text(Corpus(view, request), Quoter(view), request.query, request.limit)
    return Results(results=[cite([quote]) for quote in found.quotes], stopped_early=found.stopped_early)


def _find_ranked(view: View, request: Search) -> Results:
    ranking = rank(view, Quoter(view), request.query, limit=request.limit, effort=EFFORT, filters=request)
    return Results(
        results=[cite([hit.quote], hit.score) for hit in ranking.hits],
        corrections={correction.typed: correction.meant for correction in ranking.query.corrections},
    )
