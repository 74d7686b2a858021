"""Find what a citation cited, wherever in its file that now stands."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import Field
from sqlalchemy import func

from brain.access.transactions import View
from brain.errors import Conflict, NotFound, Unavailable
from brain.evidence.anchors import Anchor, find_anchored
from brain.evidence.origins import availability_now
from brain.evidence.places import Inspection, passages_at
from brain.evidence.quotes import Quote, Quoter, passages_of
from brain.store import tables as t
from connectors.locators import Span

MOST_SEARCHED = 2000

Marks = dict[t.Passage, tuple[int, int]]
"""The cited passages in reading order, each with the slice of its text that is cited."""


class Place(Inspection):
    anchor: Anchor | None = Field(None, description="The citation's own. It finds the words if they have moved.")


def find_cited(view: View, quoter: Quoter, artifact: t.Artifact, place: Place) -> Marks:
    if place.anchor is None:
        quotes = _quote_all(view, quoter, passages_at(view, artifact, place.locator, may_cut=True))
        return {quote.row: (0, len(quote.passage.text)) for quote in quotes}
    span = Span.parse(place.locator)
    with suppress(NotFound):  # the file has become shorter
        quotes = _quote_all(view, quoter, passages_at(view, artifact, place.locator, may_cut=True))
        if marks := _find_nearest(place.anchor, quotes, span):
            return marks
    if marks := _find_nearest(place.anchor, _quote_all(view, quoter, _load_around(view, artifact, span)), span):
        return marks
    raise NotFound(f"the cited text is gone from {artifact.name}, which has been edited since; ask again")


def _load_around(view: View, artifact: t.Artifact, span: Span) -> list[t.Passage]:
    part = view.select(t.Part).where(t.Part.artifact_id == artifact.id, t.Part.name == span.part)
    in_part = passages_of(view).where(t.Passage.part_id.in_(part.with_only_columns(t.Part.id)))
    nearest = in_part.order_by(func.abs(t.Passage.first - span.first), t.Passage.ordinal).limit(MOST_SEARCHED)
    return sorted(view.db.scalars(nearest), key=lambda row: row.ordinal)


def _find_nearest(anchor: str, quotes: Sequence[Quote], span: Span) -> Marks:
    places = find_anchored(anchor, [quote.passage.text for quote in quotes])
    nearest = min(places, key=lambda place: abs(quotes[place[0][0]].row.first - span.first), default=[])
    return {quotes[index].row: (start, end) for index, start, end in nearest}


def _quote_all(view: View, quoter: Quoter, rows: Sequence[t.Passage]) -> list[Quote]:
    quotes = quoter.quote(rows)
    if len(quotes) == len(rows):
        return quotes
    artifact = rows[0].part.artifact
    if quoter.delayed:
        raise Unavailable(f"{artifact.name} is slow to read, and is still being read; try again in a minute")
    _, reason = availability_now(artifact, view.rights.policy)
    raise Conflict(f"{artifact.name} cannot be shown: {reason or 'it has changed'}; run `brain understand`")
