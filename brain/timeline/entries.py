"""The entries of a postmortem's own timeline, minute by minute.

They are too slight to be memories, so they are read from the documents on a topic when its timeline is asked for. An
entry takes the day and the zone that it does not give from those before it, and the first from its document.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from uuid import UUID, uuid5

from brain.access.transactions import View
from brain.episodes.titles import shorten
from brain.evidence.quotes import Quote, Quoter
from brain.graph.reasons import find_passages_about, quote_around
from brain.memory.drafts import STATEMENT_CHARS
from brain.memory.extraction.sections import Section, name_section
from connectors.blocks import Block, Kind
from connectors.text.prose import find_sentence_spans, plain
from connectors.text.stamps import find_zone, has_stamp, read_stamp

REACH = 60
PAST_MIDNIGHT = timedelta(hours=6)
"""A clock that goes back by more than this has gone on to the next day."""

_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s+")
_OF_TIMES = re.compile(r"\btime", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Entry:
    id: UUID
    time: datetime
    text: str
    quote: Quote


def find_entries(view: View, quoter: Quoter, topic: str) -> list[Entry]:
    anchors = find_passages_about(view, quoter, topic)
    return [entry for anchor in anchors for entry in read_entries(quote_around(view, quoter, anchor, REACH))]


def read_entries(quotes: Sequence[Quote]) -> Iterator[Entry]:
    """The quotes are of one document, in its order."""
    written = quotes[0].artifact.written_at if quotes else None
    day = written.date() if written else None
    clock = zone = since_midnight = timedelta()
    is_awaited = False  # whether a time has been given, and its event has not
    for number, (quote, text) in enumerate(_list_chronology(quotes)):
        stamp = read_stamp(text, day.year if day else None)
        if stamp is None and not is_awaited:
            if _OF_TIMES.search(text) and (named := find_zone(text)) is not None:
                zone = named
            continue
        if stamp:
            if day and stamp.clock is not None and stamp.clock < clock - PAST_MIDNIGHT:
                day += timedelta(days=1)
            day, clock, text = stamp.day or day, stamp.clock or timedelta(), stamp.rest
            zone = zone if stamp.zone is None else stamp.zone
            since_midnight = timedelta() if stamp.clock is None else clock - zone
        is_awaited = not text
        if text and day:
            _, end = find_sentence_spans(text)[0]
            label = text[:end].strip() if end <= STATEMENT_CHARS else shorten(text, STATEMENT_CHARS)
            when = datetime.combine(day, time(), UTC) + since_midnight
            yield Entry(uuid5(quote.row.id, str(number)), when, label, quote)


def _list_chronology(quotes: Sequence[Quote]) -> Iterator[tuple[Quote, str]]:
    """The headings, rows and paragraphs under a heading such as "Timeline", and under any days that follow it."""
    path: tuple[str, ...] = ()
    is_inside = False
    for quote in quotes:
        headings = [plain(heading) for heading in quote.passage.path if heading not in path]
        path = quote.passage.path
        is_named = any(name_section(plain(heading)) is Section.TIMELINE for heading in path)
        is_inside = is_named or (is_inside and all(map(has_stamp, headings[:1])))
        if is_inside:
            texts = [text for block in quote.passage.blocks for text in _split_entries(block)]
            yield from ((quote, text) for text in [*headings, *texts])


def _split_entries(block: Block) -> list[str]:
    """A line goes on from the one above it, unless it opens with a time."""
    if block.kind in (Kind.CODE, Kind.COMMENT):
        return []
    if block.cells:
        return [plain(" ".join(cell.text for cell in block.cells))]
    entries: list[str] = []
    for line in block.text.splitlines():
        text = plain(line[bullet.end() :] if (bullet := _BULLET.match(line)) else line)
        if entries and not has_stamp(text):
            entries[-1] += f" {text}"
        elif text:
            entries.append(text)
    return entries
