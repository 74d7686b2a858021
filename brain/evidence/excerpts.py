"""Cut a checked passage into the least that may be quoted: whole sentences, list items and rows.

An excerpt is a slice of a passage whose digest has been checked, so it is checked too. Where it is unclear whether a
sentence has ended, it has not, since a cut in the wrong place could part a rule from its "unless".
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from brain.evidence.quotes import Quote
from connectors.base import Passage
from connectors.blocks import Block, Kind
from connectors.chunking import has_words
from connectors.locators import Locator, Span, covering
from connectors.text.prose import find_sentence_spans

SHORTEST_SENTENCE = 25
LONGEST_UNBROKEN = 400
ROWS = (Kind.HEADER_ROW, Kind.DATA_ROW, Kind.CAPTION)

_ITEM = re.compile(r"(?:[-*+•◦▪]|\(?(?:\d{1,3}|[a-z])[.)])\s")
_PARAGRAPH_BREAK = re.compile(rf"\n\s*\n|\n(?=[ \t>]*(?:{_ITEM.pattern}|\|))")
_SHORT_FORM = re.compile(r"(?:^|[\s.(])(?:\d{1,2}|[^\W\d_])\.\s*$")
_UNSPACED_STOP = re.compile(r"[\u3002\uff01\uff1f]+(?![\u300d\u300f\uff09\u201d])")


@dataclass(frozen=True, slots=True)
class Excerpt:
    """`start` and `end` slice the passage's text. `depth` is how far its paragraph or item is indented."""

    quote: Quote
    start: int
    end: int
    kind: Kind = Kind.PARAGRAPH
    depth: int = 0
    opens_paragraph: bool = True

    @property
    def text(self) -> str:
        return self.quote.passage.text[self.start : self.end]


def split_excerpts(quote: Quote) -> list[Excerpt]:
    """In reading order. A row of a sheet, or the text in a picture, has no smaller place that a locator could name."""
    passage = quote.passage
    whole = Excerpt(quote, 0, len(passage.text), passage.blocks[0].kind)
    if passage.locator.keys() & {"range", "rows", "region"}:
        return [whole]
    excerpts = [excerpt for offset, block in _place_blocks(passage) for excerpt in _split_block(quote, block, offset)]
    return excerpts if len(excerpts) > 1 else [replace(excerpts[0], start=0, end=whole.end) if excerpts else whole]


def narrow_quote(quote: Quote, start: int, end: int) -> Quote:
    """The quote cut down to `text[start:end]`. Its locator then always has `chars`, which is how `inspect` knows."""
    passage = quote.passage
    if not has_words(passage.text[:start] + passage.text[end:]):
        return quote
    blocks = []
    for offset, block in _place_blocks(passage):
        if max(start, offset) < min(end, offset + len(block.text)):
            blocks.append(block.excerpt(max(start - offset, 0), min(end - offset, len(block.text))))
    locator = covering([*(block.locator for block in blocks[:-1]), _with_chars(blocks[-1])])
    return replace(quote, passage=replace(passage, locator=locator, text=passage.text[start:end], blocks=tuple(blocks)))


def narrow_to_locator(quotes: Sequence[Quote], locator: Locator) -> list[Quote]:
    """With `chars`, only the excerpts that the locator touches. Without, the whole passages."""
    if "chars" not in locator:
        return list(quotes)
    span, narrowed = Span.parse(locator), []
    for quote in quotes:
        touched = [excerpt for excerpt in split_excerpts(quote) if span.overlaps(_locate(excerpt))]
        narrowed.append(narrow_quote(quote, touched[0].start, touched[-1].end) if touched else quote)
    return narrowed


def _locate(excerpt: Excerpt) -> Span:
    return Span.parse(narrow_quote(excerpt.quote, excerpt.start, excerpt.end).passage.locator)


def _with_chars(block: Block) -> Locator:
    span = Span.parse(block.locator)
    last_unit = block.text if span.first == span.last else block.text.rpartition("\n")[2]
    return block.locator if "chars" in block.locator else block.locator | {"chars": [0, len(last_unit)]}


def _place_blocks(passage: Passage) -> Iterator[tuple[int, Block]]:
    """Each block, with where it starts in the passage's text."""
    position = 0
    for block in passage.blocks:
        if (offset := passage.text.find(block.text, position)) >= 0:
            yield offset, block
            position = offset + len(block.text)


def _split_block(quote: Quote, block: Block, offset: int) -> Iterator[Excerpt]:
    is_prose = block.kind not in (*ROWS, Kind.CODE)
    breaks = [found.end() for found in _PARAGRAPH_BREAK.finditer(block.text)] if is_prose else []
    for start, end in pairwise([0, *breaks, len(block.text)]):
        paragraph = block.text[start:end].rstrip()
        if not has_words(paragraph):
            continue
        indent = len(paragraph) - len(paragraph.lstrip())
        kind = Kind.LIST_ITEM if is_prose and _ITEM.match(paragraph, indent) else block.kind
        cuts = _find_sentence_starts(paragraph) if is_prose else []
        for first, stop in pairwise([0, *cuts, len(paragraph)]):
            place, length = offset + start + first, len(paragraph[first:stop].rstrip())
            yield Excerpt(quote, place, place + length, kind, indent or block.level, opens_paragraph=first == 0)


def _find_sentence_starts(paragraph: str) -> list[int]:
    """Of every sentence but the first. A fragment, such as "Not always.", stays with the sentence before it."""
    ends = {end for _, end in find_sentence_spans(paragraph.replace("\n", " "))}
    ends = {end for end in ends if not _SHORT_FORM.search(paragraph[:end][-8:])}
    ends |= {stop.end() for stop in _UNSPACED_STOP.finditer(paragraph)}
    for start, end in pairwise([0, *sorted(ends), len(paragraph)]):
        if end - start > LONGEST_UNBROKEN:
            ends.update(_find_note_starts(paragraph, start, end))
    starts = [0]
    for start, end in pairwise([*sorted(ends), len(paragraph)]):
        before, after = paragraph[starts[-1] : start], paragraph[start:end]
        if min(len(before.encode()), len(after.encode())) >= SHORTEST_SENTENCE and not after.lstrip()[:1].islower():
            starts.append(end - len(after.lstrip()))
    return starts[1:]


def _find_note_starts(paragraph: str, start: int, end: int) -> Iterator[int]:
    """Notes are written a line at a time, without full stops. A line that was only wrapped is nearly full."""
    lines = paragraph[start:end].splitlines(keepends=True)
    width = max(map(len, lines))
    for line, following in pairwise(lines):
        start += len(line)
        if len(line) + len(following.partition(" ")[0]) < 0.75 * width:
            yield start
