"""The chunker, which cuts a section of any format into passages.

A section that flows is cut between its lines or paragraphs. A run of them that is too long is cut in two, and so on.
The cut goes to the best kind of break that leaves no stub, and among equals to the line whose opening words hash
lowest. Cuts so depend on content and not on position, and editing one paragraph leaves the passages away from it as
they were.

One unit that is too long, such as a page or a row, is cut into pieces. Each cut aims at an equal share of what remains,
so the last piece is no stub. It then moves to the nearest boundary of the best kind within reach: a paragraph, a
sentence that ends a line, a line, a sentence, a word.
"""

import math
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from connectors.base import Passage, Section
from connectors.blocks import Block, Kind, Table
from connectors.locators import Locator, covering

PASSAGE_CHARS = 1200
LIST_MARK = re.compile(r"(?:[-*+]|\d+[.)]) ")

_AIM = 1100
_REACH = 250
_STUB_CHARS = 300
_BOUNDARIES = [re.compile(kind) for kind in (r"\n[ \t]*\n", r"[.!?:] ?\n", r"\n", r"[.!?][\"')]?\s|。", r"\s")]
_VISIBLE = re.compile(r"\S")
_WORD = re.compile(r"[^\W_]")


def chunk(section: Section) -> Iterator[Passage]:
    if len(section.blocks) == 1 and not section.flows and _fits(block := section.blocks[0]):
        yield _build_passage(section, block.locator, block.text, block.path, [_without_extras(block)])
        return
    blocks = section.blocks if section.flows else _placed(section.blocks)
    text = "\n".join(block.text for block in blocks)
    starts = _starts([block.text for block in blocks])
    for start, end, is_whole in _cut_between(_units(blocks), text) if section.flows else _cut_within(text, 0):
        covered = range(bisect_right(starts, start) - 1, bisect_left(starts, end))
        excerpts = [_excerpt(blocks[index], start - starts[index], end - starts[index]) for index in covered]
        excerpts = [block for block in excerpts if block.text]
        bounds = excerpts if section.flows or len(excerpts) < 3 else (excerpts[0], excerpts[-1])
        locator = covering([block.locator for block in bounds])
        if is_whole and "chars" not in section.blocks[0].locator:
            locator = {key: value for key, value in locator.items() if key != "chars"}
        path = blocks[bisect_right(starts, (start + end) // 2) - 1].path
        yield _build_passage(section, locator, text[start:end], path, excerpts)


def has_words(text: str) -> bool:
    return bool(_WORD.search(text))


def split(text: str) -> list[tuple[int, int]]:
    """The slices of `text` that make its passages: in order, apart, and without the white space between them."""
    spans = []
    position, stop = 0, len(text.rstrip())
    while visible := _VISIBLE.search(text, position, stop):
        start = visible.start()
        position = _next_cut(text, start, stop)
        spans.append((start, start + len(text[start:position].rstrip())))
    return spans


def pieces(text: str, unit: str, number: int) -> Iterator[tuple[Locator, str]]:
    """For a connector that makes its own passages: those of one line or page, each with its locator."""
    for start, end, is_whole in _cut_within(text, 0):
        chars = {} if is_whole else {"chars": [start, end]}
        yield {unit: [number, number], **chars}, text[start:end]


def _fits(block: Block) -> bool:
    """Whether it is a passage as it stands, as most rows and messages are."""
    return 0 < len(block.text) <= PASSAGE_CHARS and block.text == block.text.strip()


def _build_passage(
    section: Section, locator: Locator, text: str, path: tuple[str, ...], blocks: list[Block]
) -> Passage:
    caption = " > ".join(path) if section.caption is None else section.caption
    heading = " · ".join(filter(None, [caption, *_recall_headers(blocks[0])]))
    return Passage(
        locator, text, heading, section.part, section.label, section.offset, section.turn, path, tuple(blocks)
    )


def _starts(texts: Sequence[str]) -> list[int]:
    """Where each text starts once they are joined by newlines, and where one more would."""
    return [0, *accumulate(len(text) + 1 for text in texts)]


def _placed(blocks: Sequence[Block]) -> Sequence[Block]:
    """Blocks that share a page or a slide are told apart by their characters."""
    if len(blocks) == 1:
        return blocks
    return [
        block._replace(locator=block.locator | {"chars": [start, start + len(block.text)]})
        for block, start in zip(blocks, _starts([block.text for block in blocks]), strict=False)
    ]


def _excerpt(block: Block, start: int, end: int) -> Block:
    return _without_extras(block.excerpt(max(start, 0), len(block.text[:end].rstrip())))


def _without_extras(block: Block) -> Block:
    """A passage keeps nothing of a block that its digest does not cover."""
    cells = tuple([cell if cell.stored is None else cell.as_shown() for cell in block.cells])
    table = Table(block.table.locator) if block.table and not block.table.is_verbatim else block.table
    return Block(block.kind, block.locator, block.text, (), block.level, cells, block.parents, table)


def _recall_headers(first: Block) -> list[str]:
    """What a passage that opens in the middle of a verbatim table lacks: its header, and the label of its group."""
    if first.kind is not Kind.DATA_ROW or not first.table or not first.table.is_verbatim:
        return []
    headers = " | ".join(" ".join(labels) for _, labels in first.table.columns)
    return [headers, *(cell.labelled for cell in first.cells[:1] if cell.text not in first.text)]


def _units(blocks: Sequence[Block]) -> list[str]:
    """The texts of the units that locators count."""
    units = []
    for block in blocks:
        units += block.text.split("\n") if "lines" in block.locator else [block.text]
    return units


def _cut_between(units: Sequence[str], text: str) -> Iterator[tuple[int, int, bool]]:
    """Slices of `text`, each with whether it is made of whole units."""
    starts = _starts(units)
    breaks = [_break_before(unit, above) for unit, above in zip(units, ["", *units], strict=False)]
    pending = [(0, len(units))]
    while pending:
        first, stop = _without_blank_ends(units, *pending.pop())
        start, end = starts[first], starts[stop] - 1
        if stop - first > 1 and end - start >= PASSAGE_CHARS:
            cut = _best_cut(first, stop, starts, breaks)
            pending += [(cut, stop), (first, cut)]
        elif end - start > PASSAGE_CHARS:
            yield from _cut_within(units[first], start)
        elif first < stop and has_words(text[start:end]):
            yield start, end, True


def _without_blank_ends(units: Sequence[str], first: int, stop: int) -> tuple[int, int]:
    while first < stop and not units[first].strip():
        first += 1
    while first < stop and not units[stop - 1].strip():
        stop -= 1
    return first, stop


def _best_cut(first: int, stop: int, starts: Sequence[int], breaks: Sequence[tuple[int, int]]) -> int:
    def cost(cut: int) -> tuple[bool, tuple[int, int], int]:
        smaller = min(starts[cut] - starts[first], starts[stop] - starts[cut])
        return smaller < _STUB_CHARS, breaks[cut], -smaller

    return min(range(first + 1, stop), key=cost)


def _break_before(line: str, above: str) -> tuple[int, int]:
    """Lower is better: a new paragraph, an indented one, an item or sentence, any line, a blank one."""
    if not line.strip():
        return 4, 0
    if not above.strip():
        kind = 1 if line[0].isspace() or LIST_MARK.match(line) else 0
    else:
        kind = 2 if LIST_MARK.match(line) or above.rstrip().endswith((".", "!", "?")) else 3
    return kind, zlib.crc32(line[:24].encode())


def _cut_within(unit: str, position: int) -> list[tuple[int, int, bool]]:
    spans = split(unit)
    return [(position + start, position + end, len(spans) == 1) for start, end in spans]


def _next_cut(text: str, start: int, stop: int) -> int:
    remaining = stop - start
    if remaining <= PASSAGE_CHARS:
        return stop
    ideal = start + remaining // math.ceil(remaining / _AIM)
    low, high = ideal - _REACH, min(ideal + _REACH, start + PASSAGE_CHARS)
    for boundary in _BOUNDARIES:
        if cuts := [found.end() for found in boundary.finditer(text, low, high)]:
            return min(cuts, key=lambda cut: abs(cut - ideal))
    return ideal
