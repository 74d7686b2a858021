"""A citation with its surroundings: the passages around it, and its cells or its page where the format has them.

The passages are checked as every quote is, and a grid is made of their cells. A page shows more than a digest covers,
so it is added only if the file is still the one that was indexed, and nothing on the page was masked.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

from pydantic import Field

from brain.access.caller import Caller
from brain.access.transactions import View, reading
from brain.console.viewer.pages import Picture, draw
from brain.console.viewer.places import Place, find_cited
from brain.errors import NotFound
from brain.evidence.citations import cite, record_served
from brain.evidence.excerpts import narrow_quote
from brain.evidence.listing import find_artifact
from brain.evidence.origins import origin_of, signature_of
from brain.evidence.places import MOST_PASSAGES, passages_at
from brain.evidence.quotes import Quote, Quoter, passages_of
from brain.evidence.views import Citation
from brain.messages import Reply
from brain.parsers import sandbox
from brain.store import tables as t
from connectors.base import Passage, Unreadable
from connectors.blocks import Kind
from connectors.locators import Locator, Span
from connectors.secrets import MASK
from connectors.text.values import FIGURES

NEIGHBOURS = {"pages": 0, "range": 8, "rows": 8}
USUAL_NEIGHBOURS = 3
MOST_PAGES = 3


@dataclass(frozen=True, slots=True)
class GridCell:
    """Covers the columns `left` to `right`, counted from 1. `kind` is `header`, `number` or `words`."""

    row: int
    left: int
    right: int
    text: str
    kind: str
    cited: bool


class Shown(Citation):
    cited: bool = Field(description="False for what only stands near the place that was asked for.")
    mark: tuple[int, int] | None = Field(description="The slice of `quote` that is cited.")


class Excerpt(Reply):
    name: str
    uri: str
    locator: Locator = Field(description="Where the cited text stands now.")
    rest: Locator | None = Field(description="What did not fit, to ask for next.")
    passages: list[Shown]
    grid: list[GridCell] = []
    pages: list[Picture] = []


def excerpt(caller: Caller, request: Place) -> Excerpt:
    """The source at a locator, with what surrounds it."""
    with reading(caller) as view:
        artifact = find_artifact(view, request.artifact_id)
        quoter = Quoter(view)
        marks = find_cited(view, quoter, artifact, request)
        span = Span.parse(request.locator)
        unit = "files" if span.file else span.unit  # what is inside another file is shown as passages
        cited, left_out = list(marks)[:MOST_PASSAGES], list(marks)[MOST_PASSAGES:]
        around = _surrounding_passages(view, cited, unit)
        quotes = quoter.quote(row for row in around if not left_out or row.ordinal < left_out[0].ordinal)
        narrowed = {quote.row: narrow_quote(quote, *marks[quote.row]) for quote in quoter.quote(cited)}
        grid: list[GridCell] = []
        pictures: list[Picture] = []
        if unit in ("range", "rows"):
            quotes = _with_headers(view, quoter, quotes)
            grid = lay_out_grid((quote.passage, quote.row in marks) for quote in quotes)
        elif unit == "pages" and len(quotes) == len(around):  # or a secret could be in what is missing
            with suppress(Unreadable):  # the passages alone are still an answer
                pictures = _draw_pages(quotes, narrowed)
            if not _is_as_indexed(view, artifact):
                pictures = []
        shown = [Shown(**dict(cite([quote])), cited=quote.row in marks, mark=marks.get(quote.row)) for quote in quotes]
        record_served(view, "excerpt", shown)
        locator = cite(list(narrowed.values())).locator if request.anchor else request.locator
        rest = replace(span, start=Span.parse(left_out[0].locator).start).locator if left_out else None
        return Excerpt(
            name=artifact.name, uri=artifact.uri, locator=locator, rest=rest, passages=shown, grid=grid, pages=pictures
        )


def _surrounding_passages(view: View, cited: Sequence[t.Passage], unit: str) -> Sequence[t.Passage]:
    first = cited[0]
    last = cited[-1]
    margin = NEIGHBOURS.get(unit, USUAL_NEIGHBOURS)
    near = t.Passage.ordinal.between(first.ordinal - margin, last.ordinal + margin)
    on_its_pages = t.Passage.first.between(first.first, last.last)
    query = passages_of(view).where(t.Passage.part_id == first.part_id, on_its_pages if unit == "pages" else near)
    return view.db.scalars(query.order_by(t.Passage.ordinal)).all()


def _with_headers(view: View, quoter: Quoter, quotes: Sequence[Quote]) -> list[Quote]:
    """The quotes and the header rows of their tables, wherever those stand."""
    rows = [row for quote in quotes for row in quote.passage.rows if any(cell.header for cell in row.cells)]
    passages = {quote.row for quote in quotes}
    for header in {Span.parse(row.table.locator) for row in rows if row.table}:
        with suppress(NotFound):  # it has moved since the file was indexed
            passages.update(passages_at(view, quotes[0].artifact, header.locator))
    return quoter.quote(sorted(passages, key=lambda passage: passage.ordinal))


def _draw_pages(quotes: Sequence[Quote], cited: Mapping[t.Passage, Quote]) -> list[Picture]:
    by_page = {number: list(found) for number, found in groupby(quotes, lambda quote: quote.row.first)}
    if len(by_page) > MOST_PAGES or any(MASK in quote.passage.text for quote in quotes):
        return []
    marked = {number: [quote.passage for row, quote in cited.items() if row.first == number] for number in by_page}
    return list(sandbox.run(draw, origin_of(quotes[0].artifact), marked))


def _is_as_indexed(view: View, artifact: t.Artifact) -> bool:
    with suppress(Unreadable):
        return signature_of(artifact, view.rights.policy) == artifact.signature
    return False


def lay_out_grid(checked: Iterable[tuple[Passage, bool]]) -> list[GridCell]:
    """Each passage comes with whether it is cited. A cell that was cut between two of them is put together again."""
    grid: dict[tuple[int, int], GridCell] = {}
    for passage, cited in checked:
        [block], row = passage.blocks, Span.parse(passage.locator).first
        for cell in block.cells:
            if start := grid.get((row, cell.left)):
                grid[row, cell.left] = replace(start, text=f"{start.text} {cell.text}", cited=start.cited or cited)
            else:
                kind = "number" if cell.value.type in FIGURES else "words"
                kind = "header" if block.kind is Kind.HEADER_ROW else kind
                grid[row, cell.left] = GridCell(row, cell.left, cell.right, cell.text, kind, cited)
    return list(grid.values())
