"""Open a source at a locator or a pack's handle, with its section or its neighbours, within a budget.

The budget goes first to the place itself, from its start, and then to its neighbours in turn, the nearest first. The
citation's locator covers just what was quoted.
"""

from collections.abc import Callable, Sequence
from itertools import chain, zip_longest
from operator import attrgetter
from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.errors import Conflict, Unavailable
from brain.evidence.citations import cite, record_served
from brain.evidence.excerpts import narrow_quote, narrow_to_locator, split_excerpts
from brain.evidence.handles import Handle, find_passages_by_handle, write_handle
from brain.evidence.listing import find_artifact
from brain.evidence.origins import availability_now
from brain.evidence.places import MOST_PASSAGES, ValidLocator, passages_at
from brain.evidence.quotes import Quote, Quoter, passages_of
from brain.evidence.views import Citation
from brain.lookup.outlines import outline_of
from brain.memory.cautions import mark_cautions
from brain.messages import Request
from brain.packs.budget import Fitter
from brain.store import tables as t
from connectors.locators import Span

DEFAULT_TOKENS = 10_000


class InspectRequest(Request):
    handle: Handle | None = None
    artifact_id: UUID | None = None
    locator: ValidLocator | None = None
    section: bool = Field(False, description="Read the whole section that the place stands in.")
    before: int = Field(0, ge=0, le=MOST_PASSAGES, description="Also read this many passages before it.")
    after: int = Field(0, ge=0, le=MOST_PASSAGES, description="Also read this many passages after it.")
    tokens: int | None = Field(None, ge=100, le=50_000, description="The most that the quote may take.")

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if not (self.handle is None) == (self.artifact_id is not None) == (self.locator is not None):
            raise ValueError("give either a handle, or an artifact_id and a locator")
        return self


class Inspected(Citation):
    cut: str | None = Field(None, exclude_if=lambda cut: not cut, description="Says how to read what did not fit.")


def inspect(caller: Caller, request: InspectRequest) -> Inspected:
    """The indexed passages at a place, as one citation. A locator with `chars` gives only the sentences there."""
    return read_place(caller, request, attrgetter("quote"))


def read_place(caller: Caller, request: InspectRequest, render: Callable[[Inspected], str]) -> Inspected:
    """`render` gives the text that the budget must cover."""
    is_widened = bool(request.section or request.before or request.after)
    budget = request.tokens or (DEFAULT_TOKENS if is_widened else None)
    with reading(caller) as view:
        rows = _find_passages(view, request, may_cut=budget is not None)
        if request.section:
            rows = _find_section(view, rows)
        wanted = [*rows, *_find_neighbours(view, rows, request.before, request.after)]
        quotes = _quote_all(view, wanted[:MOST_PASSAGES] if budget else wanted)
        if request.locator and not is_widened:
            quotes = narrow_to_locator(quotes, request.locator)
        inspected = _fit_budget(quotes, wanted, render, budget) if budget else _join(quotes, wanted)
        [citation] = mark_cautions(view, [inspected])
        record_served(view, "inspect", [citation])
        return Inspected(**dict(citation))


def _find_passages(view: View, request: InspectRequest, *, may_cut: bool) -> list[t.Passage]:
    if request.artifact_id and request.locator:
        return passages_at(view, find_artifact(view, request.artifact_id), request.locator, may_cut=may_cut)
    return find_passages_by_handle(view, request.handle or "")


def _find_section(view: View, rows: list[t.Passage]) -> list[t.Passage]:
    """The innermost section that holds all the rows."""
    artifact, ends = rows[0].part.artifact, [Span.parse(row.locator) for row in (rows[0], rows[-1])]
    around = [section for section in outline_of(view, artifact) if all(map(section.span.overlaps, ends))]
    innermost = max(around, key=lambda section: len(section.path), default=None)
    return passages_at(view, artifact, innermost.span.locator, may_cut=True) if innermost else rows


def _find_neighbours(view: View, rows: Sequence[t.Passage], before: int, after: int) -> list[t.Passage]:
    """The nearest first."""
    first, last = rows[0].ordinal, rows[-1].ordinal
    in_part = passages_of(view).where(t.Passage.part_id == rows[0].part_id)
    earlier = in_part.where(t.Passage.ordinal.between(first - before, first - 1)).order_by(t.Passage.ordinal.desc())
    later = in_part.where(t.Passage.ordinal.between(last + 1, last + after)).order_by(t.Passage.ordinal)
    pairs = zip_longest(view.db.scalars(later) if after else [], view.db.scalars(earlier) if before else [])
    return list(filter(None, chain.from_iterable(pairs)))


def _quote_all(view: View, rows: Sequence[t.Passage]) -> list[Quote]:
    artifact, quoter = rows[0].part.artifact, Quoter(view)
    quotes = quoter.quote(rows)
    if quoter.delayed:
        raise Unavailable(f"{artifact.name} is slow to read, and is still being read; ask again in a minute")
    if len(quotes) < len(rows):
        _, reason = availability_now(artifact, view.rights.policy)
        raise Conflict(f"{artifact.name} cannot be quoted there: {reason or 'it has changed'}; run `brain understand`")
    return quotes


def _fit_budget(
    quotes: Sequence[Quote], wanted: Sequence[t.Passage], render: Callable[[Inspected], str], budget: int
) -> Inspected:
    """As many passages as fit. If not even one does, as many of its sentences, and at least one."""
    fitter = Fitter(_join(quotes, wanted), render, budget)
    if fitter.used <= budget or fitter.offer_largest(
        range(1, len(quotes)), lambda count: _join(quotes[:count], wanted)
    ):
        return fitter.chosen

    def cut_at(end: int) -> Inspected:
        opening = _join([narrow_quote(quotes[0], 0, end)], [])
        opening.cut = "The rest does not fit the budget. To read it, raise tokens."
        return opening

    ends = [excerpt.end for excerpt in split_excerpts(quotes[0])]
    return fitter.chosen if fitter.offer_largest(ends, cut_at) else cut_at(ends[0])


def _join(quotes: Sequence[Quote], wanted: Sequence[t.Passage]) -> Inspected:
    inspected = Inspected(**dict(cite(sorted(quotes, key=lambda quote: quote.row.ordinal))))
    if left_out := wanted[len(quotes) :]:
        last = max(quote.row.ordinal for quote in quotes)
        later = [row for row in left_out if row.ordinal > last]
        remedy = f"inspect {write_handle(later[0].id, len(later) - 1)}" if later else "raise tokens"
        inspected.cut = f"The rest does not fit the budget. To read on, {remedy}."
    return inspected
