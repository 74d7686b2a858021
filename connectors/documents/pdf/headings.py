"""Say which headings each place on a PDF's page falls under.

A section of the outline starts on the page that its bookmark points to: at the line that repeats its title, or else at
the top. A page may also give itself a heading. Most PDFs have no outline, and a table's later rows need their title.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import islice, takewhile

from connectors.blocks import Block, Kind
from connectors.cleaning import clean, one_line
from connectors.documents.pdf.properties import Bookmark

LINES_SEARCHED = 6
MOST_LINES = 3
LONGEST_LINE = 100
CAPITALIZED = 0.7

_WORD = re.compile(r"\w+")
_NAVIGATION = re.compile(r"(?:table of )?contents|index|page \d+(?: of \d+)?|[^a-z]*", re.IGNORECASE)


def put_under_headings(
    blocks: Sequence[Block], outline: Sequence[Bookmark], number: int, lines: Sequence[str]
) -> list[Block]:
    """A page's blocks with their paths, and with its titles as headings. `lines` are the page's, from the top."""
    titles = _place_titles(outline, number, "\n".join(block.text for block in blocks))
    own = page_heading(clean("\n".join(lines[:LINES_SEARCHED])))
    pending = sorted(((position, _path(found, own)) for position, found in titles.items()), reverse=True)
    path, end, placed = pending[-1][1], 0, []
    for block in blocks:
        end += len(block.text) + 1
        while pending and pending[-1][0] < end:
            _, path = pending.pop()
        if path and not block.cells and _is_title(block.text, path[-1]):
            block = block._replace(kind=Kind.HEADING, level=len(path))
        placed.append(block._replace(path=path) if path else block)
    return placed


def _is_title(text: str, title: str) -> bool:
    """Its first word is looked for first, because a pattern takes long to compile."""
    first_word = _WORD.search(title)
    is_alike = len(text) <= len(title) + 12 and first_word is not None and first_word[0].lower() in text.lower()
    return is_alike and _find_title(title, text) == 0


def _place_titles(outline: Sequence[Bookmark], number: int, text: str) -> dict[int, tuple[str, ...]]:
    """The outline's titles that take over at each position in the page's text, from 0 on."""
    first = bisect_left(outline, number, key=lambda bookmark: bookmark.page)
    stop = bisect_right(outline, number, key=lambda bookmark: bookmark.page)
    titles = {0: outline[first - 1].titles if first else ()}
    for index, bookmark in enumerate(outline[first:stop]):
        position = _find_title(bookmark.titles[-1], text)
        # Of several sections that cannot be placed, only the first is sure to be at the top.
        if position is not None or index == 0:
            titles[position or 0] = bookmark.titles
    return titles


def page_heading(text: str) -> str:
    """The short lines in title case or capitals that open the page, without page numbers and links to the contents."""
    lines = (" ".join(line.split()) for line in text.split("\n", LINES_SEARCHED)[:LINES_SEARCHED])
    opening = takewhile(_is_heading, (line for line in lines if not _NAVIGATION.fullmatch(line)))
    return " ".join(islice(opening, MOST_LINES))


def _path(titles: Sequence[str], own: str) -> tuple[str, ...]:
    """The outline's titles, and the page's own heading if that says more."""
    path = tuple(filter(None, map(one_line, titles)))
    return path if own.casefold() in " > ".join(path).casefold() else (*path, own)


def _find_title(title: str, text: str) -> int | None:
    words = _WORD.findall(title)[:12]
    pattern = r"^[^\w\n]{0,8}(?:[\d.]{1,12} {1,4})?" + r"\W{1,8}".join(words) + r"\b"
    found = re.search(pattern, text, re.IGNORECASE | re.MULTILINE) if words else None
    return found.start() if found else None


def _is_heading(line: str) -> bool:
    words = re.findall(r"[^\W\d_]{4,}", line)
    is_sentence = line.endswith((".", "?", "!")) and not re.search(r"\b(?:inc|co|corp|ltd)\.$", line, re.IGNORECASE)
    capitals = sum(word[0].isupper() for word in words)
    return bool(words) and len(line) <= LONGEST_LINE and not is_sentence and capitals >= CAPITALIZED * len(words)
