"""What a query says of when its answer was written, and the documents that fit.

It may name a period ("in June 2025"), one end of a series ("at the last board meeting"), or one end of what has been
written on a topic ("the latest on the lease").
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from sqlalchemy import ColumnElement, extract, select

from brain.addresses import folder_of
from brain.evidence.names import number_of
from brain.retrieval.corpus import Corpus
from brain.retrieval.keys import KEY, Keys
from brain.store import tables as t
from brain.store.postgres import among
from brain.text.terms import terms_of
from connectors.text.dates import DATE_PATTERNS, find_period, find_recent_period, parse_date

# A commit or a save says little of which month a document is about.
STATED = (t.DateSource.CONTENT, t.DateSource.TITLE, t.DateSource.NAME)

# A turn that has its own time goes by that.
_HAS_NO_TIMED_TURNS = (t.Artifact.kind != "conversation") | (t.Artifact.dated_by != t.DateSource.CONTENT)

_END = re.compile(
    r"\b(?:(?P<late>latest|newest|most recent(?:ly)?)|(?P<early>earliest|oldest)|(?P<last>last)|(?P<first>first))\b"
    r"(?P<phrase>(?: (?!(?:on|about|regarding|of|for|to|with|where|that|which|we|was|is|did|in|at)\b)[\w-]+){0,5})"
    r"(?P<topic> (?:on|about|regarding|where|that|which|we|involving)\b)?",
    re.IGNORECASE,
)
_OCCASION = re.compile(
    r"\b(?:meeting|call|minutes|sync|stand-?up|retro(?:spective)?|session|incident|outage|post-?mortem|report|review"
    r"|update|decision|adr|newsletter|announcement|time)s?\b",
    re.IGNORECASE,
)
_PRESENT = re.compile(
    r"\b(?:now|nowadays|current(?:ly)?|these days|still|yet|any ?more|recent(?:ly)?)\b", re.IGNORECASE
)


@dataclass(frozen=True, slots=True)
class End:
    """`series` is the words that name a series, if one is meant. `is_implied` marks a "now" or a "yet"."""

    is_latest: bool
    series: str | None = None
    is_implied: bool = False


class DatedPart(NamedTuple):
    id: int
    time: datetime
    uri: str


def find_end(text: str) -> End | None:
    """The words "first" and "last" have other senses, so they count only before a word for an occasion."""
    for found in _END.finditer(text):
        is_latest, occasion = bool(found["late"] or found["last"]), _OCCASION.search(found["phrase"])
        if occasion and not found["topic"] and occasion[0].lower() != "time":
            return End(is_latest, found["phrase"][: occasion.end()])
        if occasion or found["late"] or found["early"] or re.search(r"^when\b", text, re.IGNORECASE):
            return End(is_latest, is_implied=not (occasion or found["late"] or found["early"]))
    return End(is_latest=True, is_implied=True) if _PRESENT.search(text) else None


def load_written_in_period(corpus: Corpus, text: str) -> tuple[list[DatedPart], bool]:
    """The documents of the period that the text names, and whether that is less than a year."""
    period = find_period(text) or find_recent_period(text, corpus.view.as_of or datetime.now(UTC))
    is_then = (t.Artifact.time >= period[0]) & (t.Artifact.time < period[1]) if period else _match_yearless_date(text)
    if is_then is None:
        return [], False
    parts = _load_dated(corpus, is_then, _HAS_NO_TIMED_TURNS, t.Artifact.dated_by.in_(STATED))
    return parts, not period or (period[1] - period[0]).days < 365


def find_end_of_series(
    corpus: Corpus, end: End, titled: dict[int, list[int]], ranked_parts: Sequence[int], within: Sequence[DatedPart]
) -> list[int]:
    """The parts of the newest or oldest document in the series.

    The series is the dated documents whose titles and paths have the most of the words that name it, and which lie
    with the best ranked of them. `titled` gives the parts with each of the query's terms in their titles.
    """
    wanted = among(t.Part.id, {*ranked_parts, *(part for parts in titled.values() for part in parts)})
    dated = {part.id: part for part in within or _load_dated(corpus, wanted)}
    naming = terms_of(end.series or "").keys()
    counts = Counter(dict.fromkeys(dated, 0))
    for term, parts in titled.items():
        holders = dated.keys() & parts
        if term in naming or len({dated[part].uri for part in holders}) > 1:
            counts.update(dict.fromkeys(holders, 2 if term in naming else 1))
    most = max(counts.values(), default=0)
    anchor = next((dated[part] for part in ranked_parts if part in dated and counts[part] == most), None)
    if anchor is None:
        return []
    members = [part for part in dated.values() if counts[part.id] == most]
    if not most and not within:
        members = _load_dated(corpus, t.Artifact.uri.startswith(_shelf_of(anchor.uri), autoescape=True))
    series = [part for part in members if _shelf_of(part.uri) == _shelf_of(anchor.uri)]
    time = (max if end.is_latest else min)(part.time for part in series)
    return [part.id for part in series if part.time == time]


def find_end_of_notes(corpus: Corpus, end: End, part: int) -> Keys:
    """The passages of the newest or oldest section, if the part is running notes with a date for each meeting."""
    is_section = (t.Passage.part_id == part) & t.Passage.role.is_(None) & t.Passage.time.is_not(None)
    sections = select(KEY, t.Passage.time).where(is_section, corpus.holds(t.Passage), corpus.is_dropped.is_not(True))
    from_end = sections.order_by(t.Passage.time.desc() if end.is_latest else t.Passage.time)
    return np.array(corpus.view.db.scalars(from_end.fetch(1, with_ties=True)).all(), np.int64)


def order_from_end(corpus: Corpus, end: End, parts: Sequence[int]) -> list[int]:
    """Those of the parts that can be put in order of time, the newest or the oldest first.

    If the first part is an undated record, the records beside it are ordered by their numbers.
    """
    query = select(t.Part.id, t.Artifact).join(t.Artifact).where(corpus.holds_part, among(t.Part.id, parts))
    found = {row.id: row.Artifact for row in corpus.view.db.execute(query.where(_HAS_NO_TIMED_TURNS))}
    artifacts = {part: found[part] for part in parts if part in found}
    places = {part: artifact.written_at.timestamp() for part, artifact in artifacts.items() if artifact.written_at}
    first = artifacts.get(parts[0])
    if first and not first.written_at and number_of(first.name, first.title):
        places = {}
        for part, artifact in artifacts.items():
            if folder_of(artifact.uri) == folder_of(first.uri) and (own := number_of(artifact.name, artifact.title)):
                places[part] = own.number
    return sorted(places, key=places.__getitem__, reverse=end.is_latest)


def _shelf_of(uri: str) -> str:
    """The folder that holds a series, above any folders for its years, months or days."""
    steps = uri.split("/")[:-1]
    while re.match(r"\d+\b", unquote(steps[-1])):
        steps.pop()
    return "/".join(steps) + "/"


def _match_yearless_date(text: str) -> ColumnElement[bool] | None:
    for pattern in DATE_PATTERNS:
        if found := re.search(pattern, text, re.IGNORECASE):
            _, month, day = parse_date(found)
            in_utc = t.Artifact.time.op("AT TIME ZONE")("UTC")
            is_in_month = extract("month", in_utc) == month
            return is_in_month & (extract("day", in_utc) == day) if day else is_in_month
    return None


def _load_dated(corpus: Corpus, *conditions: ColumnElement[bool]) -> list[DatedPart]:
    query = select(t.Part.id, t.Artifact.time, t.Artifact.uri).join(t.Artifact)
    query = query.where(corpus.holds_part, t.Artifact.dated_by != t.DateSource.MODIFIED, *conditions)
    return [DatedPart(id, time, uri) for id, time, uri in corpus.view.db.execute(query) if time]
