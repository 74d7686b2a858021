"""Search: ranked citations."""

from pydantic import Field

from brain.access.caller import Caller
from brain.access.ledger import fingerprint
from brain.access.transactions import View, reading
from brain.evidence.citations import cite, list_unquoted, record_served
from brain.evidence.fetches import FEW_ITEMS, MOST_ITEMS
from brain.evidence.quotes import Quoter
from brain.evidence.views import Citation, Unquoted
from brain.memory.cautions import mark_cautions
from brain.messages import Reply, SpaceFilter, Text, Time
from brain.retrieval.corpus import Corpus
from brain.retrieval.effort import Effort
from brain.retrieval.exact import find_text
from brain.retrieval.filters import Filters
from brain.retrieval.ranking import rank

EFFORT = Effort(depth=6, hoped_logit=4, clear_lead=0.5, window=480)


class Search(Filters):
    query: Text
    limit: int = Field(10, ge=1, le=100)
    space: SpaceFilter = None
    as_of: Time | None = Field(None, description="Only what had been said or written by then.")
    exact: bool = Field(False, description="Only passages with this very text, as grep.")


class Results(Reply):
    results: list[Citation]
    unquoted: list[Unquoted] = Field([], description="What may match, in a connected service that did not answer.")
    stopped_early: bool = Field(False, description="With `exact`: there may be more passages that hold the text.")
    corrections: dict[str, str] = Field({}, description="Names that no source has, and what was also searched for.")


def search(caller: Caller, request: Search) -> Results:
    """The passages that best match a query, or that hold its exact text, each quoted from its source and checked."""
    with reading(caller, request.space, as_of=request.as_of) as view:
        quoter = Quoter(view)
        quoter.fetcher.most_items = min(max(2 * request.limit, FEW_ITEMS), MOST_ITEMS)
        found = _find_exact(view, quoter, request) if request.exact else _find_ranked(view, quoter, request)
        found.unquoted = list_unquoted(quoter, request.limit)
        found.results = mark_cautions(view, found.results)
        record_served(view, "search", found.results, query=fingerprint(request.query))
        return found


def _find_exact(view: View, quoter: Quoter, request: Search) -> Results:
    found = find_text(Corpus(view, request), quoter, request.query, request.limit)
    return Results(results=[cite([quote]) for quote in found.quotes], stopped_early=found.stopped_early)


def _find_ranked(view: View, quoter: Quoter, request: Search) -> Results:
    ranking = rank(view, quoter, request.query, limit=request.limit, effort=EFFORT, filters=request)
    return Results(
        results=[cite([hit.quote], hit.score) for hit in ranking.hits],
        corrections={correction.typed: correction.meant for correction in ranking.query.corrections},
    )
