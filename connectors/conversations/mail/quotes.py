"""Tell what a sender wrote from what they quoted.

A line is quoted if it starts with `>`, as is the line that introduces such lines. So answers between quotes stay the
sender's. Outlook and forwards mark no lines: there, all that follows the earlier message's heading is quoted.
"""

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import groupby, pairwise
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from connectors import registry
from connectors.base import Note, Section, Source
from connectors.blocks import Kind
from connectors.cleaning import clean
from connectors.conversations.mail.message import Body

_QUOTE_ELEMENTS = "blockquote[type=cite], blockquote.gmail_quote, .gmail_quote blockquote, .yahoo_quoted"
_OPENS, _CLOSES = "\ue000quote", "\ue000unquote"
_MARKS = re.compile(r"(?: {0,3}>)+ ?")
_FROM = re.compile(
    r"\W{0,3}(?:from|von|de|da|van|od|fra|från|от|差出人|发件人|보낸 사람)\W{0,2}[:\uff1a]", re.IGNORECASE
)
_HEADER = re.compile(r"\W{0,3}\w[\w -]{0,19}\W{0,2}[:\uff1a]")
_RULE = re.compile(r"\s*[-_]{2,}[\w ]{0,40}[-_]{2,}\s*")
_YEAR_OR_ADDRESS = re.compile(r"\d[:/.-]\d|\d{4}|\w@\w")
_TIME_AND_ADDRESS = re.compile(r"\d:\d\d.*<\S+@")
_WORD = re.compile(r"\w+")


class Stretch(NamedTuple):
    """`words` are those of its lines, without the ones that only say who wrote it and when."""

    text: str
    is_quoted: bool
    words: tuple[str, ...]


def read_body(body: Body, *, include_hidden: bool) -> tuple[str, list[str]]:
    """Its text, with `>` before each quoted line, and what could not be read."""
    if not body.is_html:
        return body.text, []
    page = LexborHTMLParser(body.text)
    for quote in page.css(_QUOTE_ELEMENTS):
        quote.insert_before(_OPENS)
        quote.insert_after(_CLOSES)
    html = (page.html or "").replace(_OPENS, f"<p>{_OPENS}</p>").replace(_CLOSES, f"<p>{_CLOSES}</p>")
    source = Source("body.html", BytesIO(html.encode("utf-8-sig", "replace")), include_hidden)
    texts, remarks = [], []
    for item in registry.read_uncut(source):
        if isinstance(item, Note):
            remarks.append(item.text)
        elif isinstance(item, Section):
            texts += [item.heading.text] if item.heading else []
            texts += [block.text for block in item.blocks if block.kind is not Kind.HEADING]
    return "\n".join(_mark_quotes("\n".join(texts))), remarks


def split_quotes(text: str) -> list[Stretch]:
    raw = text.replace("\r\n", "\n").split("\n")
    marks = [_MARKS.match(line) for line in raw]
    bare = [line[mark.end() :] if mark else line for line, mark in zip(raw, marks, strict=True)]
    lines = [line.rstrip() for line in clean("\n".join(bare)).split("\n")]
    depths = [mark[0].count(">") if mark else 0 for mark in marks]
    headers = _find_headers(lines)
    introductions = _find_attributions(lines, depths)
    unmarked = headers | _find_unmarked_attributions(lines, depths)
    introductions |= unmarked
    history = min((index for index in unmarked if not depths[index]), default=len(lines))
    shown = [index for index, line in enumerate(lines) if line]
    stretches = []
    for is_quoted, run in groupby(shown, lambda index: depths[index] > 0 or index >= history or index in introductions):
        indexes = list(run)
        words = tuple(fold_words(lines[index]) for index in indexes if index not in introductions)
        stretches.append(Stretch("\n".join(lines[indexes[0] : indexes[-1] + 1]), is_quoted, words))
    return stretches


def fold_words(text: str) -> str:
    """What stays the same when a text is quoted and wrapped anew."""
    return " ".join(_WORD.findall(text.casefold()))


def _mark_quotes(text: str) -> Iterator[str]:
    depth = 0
    for line in text.split("\n"):
        depth += line.count(_OPENS)
        if shown := line.replace(_OPENS, "").replace(_CLOSES, "").strip():
            yield f"{'>' * depth} {shown}" if depth else shown
        depth -= line.count(_CLOSES)


def _find_headers(lines: Sequence[str]) -> set[int]:
    """The lines of each block of From, Sent, To and Subject, with the rule above it."""
    found: set[int] = set()
    for start, line in enumerate(lines):
        if start in found or not _FROM.match(line):
            continue
        following = [index for index in range(start, min(start + 12, len(lines))) if lines[index]]
        block = following[: next((n for n, index in enumerate(following) if not _HEADER.match(lines[index])), 6)][:6]
        above = [index for index in range(max(start - 2, 0), start) if _RULE.fullmatch(lines[index])]
        is_dated = any(_YEAR_OR_ADDRESS.search(lines[index]) for index in block)
        if is_dated and len(block) >= (2 if above else 4 - ("@" in line)):
            found.update(above, block)
    return found


def _find_unmarked_attributions(lines: Sequence[str], depths: Sequence[int]) -> set[int]:
    """With no `>` after it, a line introduces an earlier message only if it has both a time and an address."""
    last_marked = max((index for index, depth in enumerate(depths) if depth), default=-1)
    later = range(last_marked + 1, len(lines))
    return {index for index in later if lines[index].endswith(":") and _TIME_AND_ADDRESS.search(lines[index][-400:])}


def _find_attributions(lines: Sequence[str], depths: Sequence[int]) -> set[int]:
    """Such as `On 3 May 2024, Ann wrote:` in any language. A long one may be wrapped near its end."""
    found: set[int] = set()
    shown = [index for index, line in enumerate(lines) if line]
    for index, following in pairwise(shown):
        if depths[following] <= depths[index] or not lines[index].endswith((":", "\uff1a")):
            continue
        is_wrapped = index > 0 and not re.search(r"\d{4}|\d:\d", lines[index]) and len(lines[index].split()) <= 3
        if is_wrapped and depths[index - 1] == depths[index] and _YEAR_OR_ADDRESS.search(lines[index - 1]):
            found.update((index - 1, index))
        elif _YEAR_OR_ADDRESS.search(lines[index]) or lines[index].endswith(" wrote:"):
            found.add(index)
    return found
