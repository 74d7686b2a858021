"""What all documents that flow under headings share, whether their locators count lines or paragraphs."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise

from connectors.base import About, Item, Section, Source
from connectors.blocks import Block, Kind, clean_blocks
from connectors.chunking import has_words
from connectors.cleaning import clean, one_line
from connectors.decoding import read_text
from connectors.text.dates import find_date_in_name, parse_time
from connectors.text.echoes import LEFT_OUT, is_saved_reply

MAX_HEADING_CHARS = 200

_OPENING_LINES = 30
_STATED_DATE = re.compile(
    r"[\s>*_|:-]{0,8}(?:date|dated|last updated|updated|published)[*_ ]{0,4}[:|][\s*_]{0,8}([^|(*_]+)", re.IGNORECASE
)


def unplaced(kind: Kind, text: str = "") -> Block:
    """A block that is yet to be given its locator."""
    return Block(kind, {}, text)


def heading(level: int, name: str) -> Block:
    return Block(Kind.HEADING, {}, name, path=(one_line(name, limit=MAX_HEADING_CHARS),), level=level)


def read_lines(source: Source) -> list[str]:
    """Cleaned lines, numbered as `sed` numbers them. A file with no newline at all may end its lines with CR."""
    text = read_text(source.stream)
    if is_saved_reply(text):
        return [LEFT_OUT]
    return clean(text if "\n" in text else text.replace("\r", "\n")).split("\n")


def fill_from_lines(lines: Sequence[str], openings: Mapping[int, Block]) -> Iterator[Block]:
    """Give text and a place to the blocks that open at these indexes. Each runs to the next, so no line is lost."""
    starts = sorted(index for index in openings if index < len(lines))
    for start, stop in pairwise([*starts, len(lines)]):
        yield openings[start]._replace(locator={"lines": [start + 1, stop]}, text="\n".join(lines[start:stop]))


def read_paragraphs(
    found: Iterable[Block], *, title: str | None = None, saved: datetime | None = None, author: str | None = None
) -> Iterator[Item]:
    """Read a document that has no lines to count. Its blocks are counted if they show something."""
    blocks = list(_numbered(clean_blocks([block for block in found if block.text.strip()])))
    yield from under_headings(blocks)
    opening = blocks[0].path[0] if blocks and blocks[0].kind is Kind.HEADING else None
    stated = stated_date([block.text for block in blocks])
    yield About(title or opening, stated or saved, author=author, time_is_property=stated is None)


def under_headings(blocks: Iterable[Block]) -> Iterator[Section]:
    """A section for each heading, and one for what comes before the first."""
    above: list[Block] = []
    body: list[Block] = []
    for block in blocks:
        if block.kind is Kind.HEADING:
            yield _section(above, body, has_subsection=bool(above) and block.level > above[-1].level)
            above, body = [*(outer for outer in above if outer.level < block.level), block], []
        else:
            body.append(block)
    yield _section(above, body, has_subsection=False)


def stated_date(lines: Sequence[str]) -> datetime | None:
    for line in lines[:_OPENING_LINES]:
        if (stated := _STATED_DATE.match(line)) and (time := parse_time(stated[1]) or find_date_in_name(stated[1])):
            return time
    return None


def _section(above: Sequence[Block], body: Sequence[Block], *, has_subsection: bool) -> Section:
    path = tuple(name for outer in above for name in outer.path if name)
    opening = above[-1]._replace(path=path) if above else None
    if opening and not has_subsection and not any(has_words(block.text) for block in body):
        body = [opening]  # a heading with nothing under it would otherwise be in no passage
    return Section([block._replace(path=path) for block in body], flows=True, heading=opening)


def _numbered(blocks: Iterable[Block]) -> Iterator[Block]:
    """The rows of one table come with the same `Table`, which is placed at the first of them."""
    given = table = None
    for number, block in enumerate(blocks, start=1):
        locator = {"paragraphs": [number, number]}
        if block.kind is Kind.HEADING:
            is_heading = len(block.text) <= MAX_HEADING_CHARS
            block = heading(block.level, block.text) if is_heading else unplaced(Kind.PARAGRAPH, block.text)
        if block.table and block.table is not given:
            given, table = block.table, block.table._replace(locator=locator)
        yield block._replace(locator=locator, table=block.table and table)
