"""Plain text, reStructuredText and AsciiDoc. A heading is underlined, or stands alone behind `#` or `=` marks."""

import re
from collections.abc import Iterator

from connectors.base import About, Connector, Item, Source
from connectors.blocks import Block, Kind
from connectors.chunking import LIST_MARK
from connectors.documents import sections

_RULE = re.compile(r"""([=~^"'*+#_-])\1{2,}\s*""")
_MARKED = re.compile(r"(#{1,6}|={1,6}) +(\w.*)")


class TextConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        lines = sections.read_lines(source)
        blocks = list(sections.fill_from_lines(lines, _openings(lines)))
        yield from sections.under_headings(blocks)
        first = next((block for block in blocks if block.text.strip()), None)
        yield About(first.path[0] if first and first.path else None, sections.stated_date(lines))


def _openings(lines: list[str]) -> dict[int, Block]:
    """The block that opens at each line."""
    openings = {0: sections.unplaced(Kind.PARAGRAPH)}
    for index, line in enumerate(lines):
        if LIST_MARK.match(line.lstrip()):
            openings[index] = sections.unplaced(Kind.LIST_ITEM)
        elif line.strip() and not lines[index - 1].strip():
            openings[index] = sections.unplaced(Kind.PARAGRAPH)
    for taken, heading in _headings(lines):
        for index in taken:
            openings.pop(index, None)
        openings[taken.start] = heading
        openings.setdefault(taken.stop, sections.unplaced(Kind.PARAGRAPH))
    return openings


def _headings(lines: list[str]) -> Iterator[tuple[range, Block]]:
    """Styles of underlining rank in the order in which they first appear, as in reStructuredText."""
    levels: dict[tuple[str, bool], int] = {}
    free, is_fenced = 0, False
    for index, (above, line, below) in enumerate(zip(["", *lines], lines, [*lines[1:], ""], strict=False)):
        is_fenced ^= line.startswith("```")
        if is_fenced or index < free or len(line) > sections.MAX_HEADING_CHARS:
            continue
        starts_block = index == free or not above.strip()
        is_overlined = index > free and above.rstrip() == below.rstrip() != ""
        if (starts_block or is_overlined) and _is_underlined(line, below):
            level = levels.setdefault((below[0], is_overlined), len(levels) + 1)
            free = index + 2
            yield range(index - is_overlined, free), sections.heading(level, line)
        elif starts_block and not below.strip() and (marked := _MARKED.fullmatch(line)):
            free = index + 1
            yield range(index, free), sections.heading(len(marked[1]), marked[2].rstrip("#= "))


def _is_underlined(line: str, below: str) -> bool:
    """Columns set apart by spaces are the top of a table, and a rule far shorter than the line only ends a note."""
    title = line.strip()
    is_title = any(map(str.isalnum, title)) and "   " not in title
    return is_title and bool(_RULE.fullmatch(below)) and 2 * len(below) >= len(title)
