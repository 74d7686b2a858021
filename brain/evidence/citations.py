"""From checked quotes to a citation. Packs and `inspect` both join passages here, so they always agree."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import reduce
from itertools import groupby, islice, pairwise

from brain.access.ledger import fingerprint
from brain.access.transactions import View
from brain.evidence.anchors import write_anchor
from brain.evidence.fetches import link_to
from brain.evidence.handles import write_handle
from brain.evidence.quotes import Quote, Quoter
from brain.evidence.views import Cell, Citation, Unquoted
from brain.store import tables as t
from connectors.base import Passage
from connectors.blocks import Block
from connectors.locators import Span


def cite(quotes: Sequence[Quote], score: float | None = None) -> Citation:
    """One citation for passages of one part, in reading order."""
    artifact, standing = quotes[0].artifact, quotes[0].standing
    passages = [quote.passage for quote in quotes]
    first = passages[0]
    one_speaker = len({_speaker_of(passage) for passage in passages}) == 1
    turn = first.turn if one_speaker else None
    text = _format_first(first, one_speaker) + "".join(_format_next(a, b, one_speaker) for a, b in pairwise(passages))
    own_time = quotes[0].row.time
    locator = reduce(Span.join, (Span.parse(passage.locator) for passage in passages)).locator
    return Citation(
        artifact_id=artifact.id,
        uri=artifact.uri,
        title=artifact.title,
        locator=locator,
        link=link_to(artifact, locator),
        author=artifact.author,
        handle=write_handle(quotes[0].row.id, quotes[-1].row.ordinal - quotes[0].row.ordinal),
        anchor=write_anchor(passage.text for passage in passages),
        heading=first.heading,
        quote=text,
        cells=list(_list_cells(passages)),
        score=None if score is None else round(score, 4),
        label=first.label,
        time=own_time or artifact.time,
        dated_by=t.DateSource.CONTENT if own_time else artifact.dated_by,
        status=standing.status,
        replaced_by=standing.replaced_by.id if standing.replaced_by else None,
        older_versions=standing.older_versions,
        status_note=standing.note,
        speaker=turn.speaker if turn else None,
        role=turn.role if turn else None,
    )


def list_unquoted(quoter: Quoter, limit: int) -> list[Unquoted]:
    """Links in place of the quotes that could not be fetched, the best first."""
    return [_describe_unquoted(row, reason) for row, reason in islice(quoter.unreached.values(), limit)]


def list_left_out(quoter: Quoter) -> list[Unquoted]:
    """A list claims to be whole, so it names every item that it could not fetch, whatever the cause."""
    return [_describe_unquoted(row, reason) for row, reason in (quoter.unreached | quoter.unfetched).values()]


def runs(quotes: Iterable[Quote]) -> list[list[Quote]]:
    """The quotes in reading order, with neighbours that one locator can cover grouped together."""
    groups: list[list[Quote]] = []
    for quote in sorted({quote.row.id: quote for quote in quotes}.values(), key=_reading_order):
        if groups and _adjoins(groups[-1][-1], quote):
            groups[-1].append(quote)
        else:
            groups.append([quote])
    return groups


def _describe_unquoted(row: t.Passage, reason: str) -> Unquoted:
    artifact = row.part.artifact
    place = {"artifact_id": artifact.id, "uri": artifact.uri, "title": artifact.title, "locator": row.locator}
    return Unquoted(**place, link=link_to(artifact, row.locator), reason=reason)


def _list_cells(passages: Sequence[Passage]) -> Iterator[Cell]:
    rows = (row for passage in passages for row in passage.rows)
    for number, (_, pieces) in enumerate(groupby(rows, key=_row_of), start=1):
        for cell in (cell for piece in pieces for cell in piece.cells):
            kind, value, currency = cell.value
            yield Cell(
                row=number,
                column=cell.left,
                header=list(cell.header),
                text=cell.text,
                type=kind,
                value=value.isoformat() if isinstance(value, date) else value,
                currency=currency,
            )


def _row_of(piece: Block) -> object:
    """The pieces of a long row differ only in their characters. So do the rows on a slide, which are whole."""
    return piece.locator if "slides" in piece.locator else piece.locator | {"chars": None}


def _reading_order(quote: Quote) -> tuple[str, str, int]:
    return quote.artifact.uri, quote.row.part.name, quote.row.ordinal


def _adjoins(a: Quote, b: Quote) -> bool:
    return (
        (a.row.part_id, a.row.ordinal + 1) == (b.row.part_id, b.row.ordinal)
        and a.passage.heading == b.passage.heading
        and ("chars" in a.passage.locator) == ("chars" in b.passage.locator)
        and Span.parse(a.passage.locator).end <= Span.parse(b.passage.locator).start
    )


def _speaker_of(passage: Passage) -> str | None:
    return (passage.turn.speaker or passage.turn.role) if passage.turn else None


def _format_first(passage: Passage, one_speaker: bool) -> str:
    return passage.text if one_speaker else f"{_speaker_of(passage)}: {passage.text}"


def _format_next(before: Passage, passage: Passage, one_speaker: bool) -> str:
    end, start = Span.parse(before.locator), Span.parse(passage.locator)
    if end.end == start.start:
        return passage.text
    if passage.heading != before.heading and passage.heading:
        return f"\n\n{passage.heading}\n{_format_first(passage, one_speaker)}"
    if end.last == start.first:
        return f"\n{passage.text}"
    blank_line_between = start.unit == "lines" and not passage.turn and start.first > end.last + 1
    return "\n" * (1 + blank_line_between) + _format_first(passage, one_speaker)


def record_served(view: View, event: str, citations: Iterable[Citation], **detail: object) -> None:
    """Note in the ledger what was quoted. That outlives `brain forget`, so quotes and names are hashed."""
    artifacts, places = [], []
    for citation in citations:
        names = {key: fingerprint(value)[:16] for key, value in citation.locator.items() if key in ("sheet", "file")}
        locator = citation.locator | names
        artifacts.append(citation.artifact_id)
        places.append({"artifact": citation.artifact_id, "quote": fingerprint(citation.quote)[:32]} | locator)
    view.record(event, artifacts=artifacts, citations=places, **detail)
