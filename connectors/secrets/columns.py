"""Secrets in a table that is written as text: Markdown, a query's output, pasted CSV, SQL's rows, a PDF's lines.

Lines are read once, from the top. A line with a label among its cells is a header, and holds for the lines below while
they are cut into as many cells by the same delimiter. Where only spaces part the cells, as in the text of a PDF, the
columns cannot be counted, so the words that look like secrets go.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from connectors.secrets.cells import has_hint, is_secret_cell, is_secret_label, may_be_label
from connectors.secrets.rules import Span
from connectors.secrets.values import MASK, is_placeholder, is_plain_value, looks_like_key, looks_like_password

_QUOTED = r"""(?:"[^"\n]{0,512}+"|'[^'\n]{0,512}+')"""
_BARS = re.compile(r"(?:^|(?<=[|│]))(?:\\\||[^|│])*+")
_COMMAS = re.compile(rf"(?:^|(?<=,))(?: *+{_QUOTED}|\w++\([^()]{{0,200}}+\)|[^,])*+")
_SEMICOLONS = re.compile(rf"(?:^|(?<=;))(?:{_QUOTED}|[^;])*+")
_TABS = re.compile(r"(?:^|(?<=\t))[^\t]*+")
_GAPS = re.compile(r"\S++(?: \S++)*+")
_WORDS = re.compile(r"\S++")
_ITEMS = re.compile(rf"{_QUOTED}|[\w.-]++")
_CUTTERS = {'["': _ITEMS, "|": _BARS, "│": _BARS, "\t": _TABS, ",": _COMMAS, ";": _SEMICOLONS, "  ": _GAPS}
_RULE = re.compile(r"[-=:+|~\s\u2500-\u257f]*")
_WRAPPING = " \t`*\"'"
_MAX_LINE = 4000
_MAX_HEADER_WORDS = 10

_INSERT = re.compile(r"\binto [^\s(]{1,128}+\s{0,40}+\((?P<names>[^()]{1,2000}+)\)\s{0,40}+values", re.IGNORECASE)
_ROW = re.compile(rf"[\s,]{{0,80}}+\((?P<values>(?:{_QUOTED}|\([^()]{{0,512}}+\)|[^()]){{1,4000}}+)\)")


class _Cell(NamedTuple):
    text: str
    span: Span


@dataclass(frozen=True, slots=True)
class _Header:
    cutter: re.Pattern[str]
    labels: list[str]


def find_cells(text: str, folded: str) -> Iterator[Span]:
    if not has_hint(folded):
        return
    yield from _find_inserted(text)
    header, start = None, 0
    lines = text.split("\n")
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if not line.strip() or len(line) > _MAX_LINE:
            header = None
        elif not _RULE.fullmatch(line):
            under = _read_row(header, line, start) if header else None
            yield from under or []
            if under is None:
                header = _read_header(line, above, below)
            yield from _find_beside(line, start)
        start += len(line) + 1


def _cut(cutter: re.Pattern[str], line: str, offset: int = 0) -> list[_Cell]:
    cells = []
    for found in cutter.finditer(line):
        text = found[0].strip(_WRAPPING)
        start = offset + found.end() - len(found[0].lstrip(_WRAPPING))
        cells.append(_Cell(text, (start, start + len(text))))
    return cells


def _list_delimiters(line: str) -> list[str]:
    """A comma and a space part the items of a sentence or the arguments of a call, and so make no table."""
    if line.lstrip().startswith(('["', '[["')):
        return ['["']
    is_prose = ", " in line or "; " in line
    candidates = ["|", "│", "\t", "  "] if is_prose else ["|", "│", "\t", ",", ";", "  "]
    return [delimiter for delimiter in candidates if delimiter in line.strip().rstrip(",;")]


def _read_header(line: str, above: str, below: str) -> _Header | None:
    """A header is underlined, or is a first row of short names. Jira and Confluence double its bars."""
    if not has_hint(line):
        return None
    is_underlined = bool(below.strip() and _RULE.fullmatch(below))
    for delimiter in _list_delimiters(line):
        cutter = _CUTTERS[delimiter]
        labels = [cell.text for cell in _cut(cutter, line.replace("||", "|") if line.startswith("||") else line)]
        is_first = len(_cut(cutter, above[:_MAX_LINE])) != len(labels)
        is_header = is_underlined or (is_first and all(len(label.split()) <= 3 for label in labels))
        if is_header and any(map(may_be_label, labels)) and not _is_pair(labels):
            return _Header(cutter, labels)
    # A line that opens with the label, as "Password Policy" does, is a title.
    words = line.replace(",", " ").split()
    is_heading = len(words) <= _MAX_HEADER_WORDS and all(word.replace("-", "").isalpha() for word in words)
    has_label = line.strip()[0].isupper() and any(map(may_be_label, words[1:]))
    return _Header(_WORDS, words) if is_heading and has_label else None


def _is_pair(cells: list[str]) -> bool:
    """A label and its value, as in a form, say nothing of the rows below."""
    is_form = next(filter(None, cells), "").endswith(":")
    return is_form or MASK in cells or any(_is_secret_beside(label, text) for label, text in pairwise(cells))


def _read_row(header: _Header, line: str, offset: int) -> list[Span] | None:
    """None if the line is no row of this table."""
    cells = _cut(header.cutter, line, offset)
    if header.cutter is _WORDS or (header.cutter is _GAPS and len(cells) != len(header.labels)):
        return _read_words(header, line, offset)
    is_labelled = any(cell.text.partition(": ")[0] in header.labels for cell in cells if ": " in cell.text)
    is_ragged = header.cutter is _BARS and len(cells) > 1
    if is_labelled or (len(cells) != len(header.labels) and not is_ragged):
        return None
    return list(_find_under(header.labels, cells))


def _read_words(header: _Header, line: str, offset: int) -> list[Span] | None:
    words = _cut(_WORDS, line, offset)
    if len(words) > 2 * _MAX_HEADER_WORDS or line.rstrip().endswith("."):
        return None
    if MASK in line:
        return []
    has_passwords = any(is_secret_label(label) for label in header.labels)
    looks_secret = looks_like_password if has_passwords else looks_like_key
    spans = [word.span for word in words if looks_secret(word.text)]
    return spans if spans or len(words) >= len(header.labels) > 1 else None


def _find_under(labels: list[str], cells: list[_Cell]) -> Iterator[Span]:
    for label, cell in zip(labels, cells, strict=False):
        is_value = MASK not in cell.text and cell.text.lower() not in ("null", "n/a") and not is_placeholder(cell.text)
        if is_value and is_secret_cell(label, cell.text):
            yield cell.span


def _find_beside(line: str, offset: int) -> Iterator[Span]:
    if not has_hint(line):
        return
    for delimiter in _list_delimiters(line):
        cells = _cut(_CUTTERS[delimiter], line, offset)
        yield from (value.span for label, value in pairwise(cells) if _is_secret_beside(label.text, value.text))
        # A label that heads its row may have a value in each column, such as one for each environment.
        if is_secret_label(next((cell.text for cell in cells if cell.text), "")) and MASK in line:
            yield from (cell.span for cell in cells[2:] if looks_like_password(cell.text))


def _is_secret_beside(label: str, text: str) -> bool:
    """Beside a label may also stand the next header, or what a reference page says of a field."""
    if is_placeholder(text) or not is_secret_cell(label, text):
        return False
    is_form = label[0].isupper() and text.islower() and is_plain_value(text)
    return is_form or looks_like_password(text) or (text.isdigit() and len(text) >= 6)


def _find_inserted(text: str) -> Iterator[Span]:
    for statement in _INSERT.finditer(text):
        names = [name.strip(_WRAPPING + "[]\n") for name in statement["names"].split(",")]
        position = statement.end()
        while any(map(may_be_label, names)) and (row := _ROW.match(text, position)):
            cells = _cut(_COMMAS, row["values"].replace("\n", " "), row.start("values"))
            yield from (span for span in _find_under(names, cells) if _is_quoted(text, *span))
            position = row.end()


def _is_quoted(text: str, start: int, end: int) -> bool:
    """What is not in quotes is a parameter, unless it is a call such as `crypt('...')`."""
    return "'" in text[start - 1 : end] or text[start - 1] == '"'
