"""Markdown: CommonMark, tables, and YAML front matter. Its passages are its own lines, markup included."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from connectors.base import About, Connector, Item, Section, Source
from connectors.blocks import Block, Cell, Kind, Table
from connectors.chunking import has_words
from connectors.cleaning import clean, one_line
from connectors.documents import sections
from connectors.inline import PLAIN, RunWriter
from connectors.tables import grid
from connectors.tables.row_groups import RepeatedLabels
from connectors.text.dates import parse_time

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark").enable("strikethrough")
_KINDS = {
    **dict.fromkeys(("paragraph_open", "html_block", "hr", "heading_open"), Kind.PARAGRAPH),
    **dict.fromkeys(("fence", "code_block"), Kind.CODE),
    "list_item_open": Kind.LIST_ITEM,
}
_MARKUP = re.compile(r"[*_`~\[<&\\\n]")
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ANCHOR = re.compile(r"\{:? ?#[\w-]+ ?\}$")
_FIELD = re.compile(r"[\w-][\w -]{0,60}:(?: |$)")
_STYLE_TAG = re.compile(r"<(/?)(del|s|strike|sup|sub)\b", re.IGNORECASE)
_LABEL_FIELDS = {
    "tags": "Tags",
    "tag": "Tags",
    "keywords": "Keywords",
    "aliases": "Also called",
    "alias": "Also called",
}
_FRONT_MATTER_LINES = 200
_DATE_FIELDS = ("date", "updated", "last_updated", "lastmod", "created")
# Fields that steer a site generator. Front matter with nothing else is not worth a passage.
_PLUMBING = {"title", "layout", "permalink", "slug", "weight", "redirect_from", *_LABEL_FIELDS, *_DATE_FIELDS}


class MarkdownConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        lines = sections.read_lines(source)
        body = body_start(lines)
        fields = _fields(lines[1 : body - 1]) if body else {}
        if body and not (fields and fields.keys() <= _PLUMBING):
            front_matter = sections.fill_from_lines(lines[: body - 1], {1: sections.unplaced(Kind.PARAGRAPH)})
            yield from sections.under_headings(front_matter)
        blocks = list(sections.fill_from_lines(lines, _openings(lines, body)))
        yield from _label_opening(sections.under_headings(blocks), fields)
        title = one_line(fields.get("title", "")) or next((block.path[0] for block in blocks if block.level == 1), None)
        time = next(filter(None, (parse_time(fields.get(name)) for name in _DATE_FIELDS)), None)
        yield About(title or None, time or sections.stated_date(lines[body:]))


def body_start(lines: list[str]) -> int:
    """The line after the front matter. A document may also open with a rule, and then there is none."""
    head = [line.rstrip() for line in lines[:_FRONT_MATTER_LINES]]
    opening = next((index for index, line in enumerate(head) if line), 0)
    first_field = next((line for line in head[opening + 1 :] if line and not line.startswith("#")), "")
    if head[opening] != "---" or not _FIELD.match(first_field):
        return 0
    return next((index + 1 for index in range(opening + 1, len(head)) if head[index] in ("---", "...")), 0)


def _label_opening(found: Iterator[Section], fields: dict[str, str]) -> Iterator[Section]:
    """Tags and aliases join the heading of the first words, so that a search for one finds what the page says."""
    labels = [one_line(f"{label}: {fields[name]}", 400) for name, label in _LABEL_FIELDS.items() if name in fields]
    for section in found:
        if labels and any(has_words(block.text) for block in section.blocks):
            path = " > ".join(section.blocks[0].path)
            section, labels = replace(section, caption=" · ".join(filter(None, [path, *labels]))), []
        yield section


def _fields(lines: list[str]) -> dict[str, str]:
    """The fields that hold one value, and the lists of tags and aliases, as text."""
    try:
        loaded = yaml.load("\n".join(lines), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    if not isinstance(loaded, dict):
        return {}
    fields = {}
    for name, value in loaded.items():
        if name.lower() in _LABEL_FIELDS and isinstance(value, list):
            value = ", ".join(entry for entry in value if isinstance(entry, str))
        if isinstance(value, str) and value:
            fields[name.lower()] = value
    return fields


def _openings(lines: list[str], body: int) -> dict[int, Block]:
    """The block that opens at each line. Of those that open on one line, the outermost counts."""
    openings: dict[int, Block] = {}
    ends = [body]  # what follows may have no token, as a link's definition has none
    tokens = _BLOCKS.parse("\n".join([""] * body + lines[body:]))
    for index, token in enumerate(tokens):
        if token.map is None:
            continue
        start, stop = token.map
        if token.type == "table_open":
            openings |= _rows(tokens, index, start)
            ends.append(stop)
        elif token.type == "heading_open" and _opens_section(token, tokens[index + 1]):
            name = _without_markup(_ANCHOR.sub("", tokens[index + 1].content))
            openings[start] = sections.heading(int(token.tag[1]), name)
            ends.append(stop)
        elif token.type in _KINDS:
            openings.setdefault(start, sections.unplaced(_KINDS[token.type]))
    return {start: sections.unplaced(Kind.PARAGRAPH) for start in ends} | openings


def _opens_section(heading: Token, content: Token) -> bool:
    """Not one inside a list or a quotation, nor a long paragraph that happens to stand above a rule."""
    return heading.level == 0 and len(content.content) <= sections.MAX_HEADING_CHARS


def _rows(tokens: list[Token], opening: int, start: int) -> dict[int, Block]:
    """The rows of the table that `tokens[opening]` opens, by their lines."""
    texts: dict[int, list[str]] = {}
    for index in count(opening):
        token = tokens[index]
        if token.type == "table_close":
            break
        if token.type == "tr_open" and token.map:
            row = texts[token.map[0]] = []
        elif token.type == "inline":
            row.append(" ".join(_without_markup(_LINE_BREAK.sub(" ", token.content)).split()))
    headers = {column: (text,) for column, text in enumerate(texts[start], start=1) if text}
    table = Table({"lines": [start + 1, start + 2]}, tuple(headers.items()), is_verbatim=True)
    rows, repeated = {}, RepeatedLabels(1)
    for line, row in texts.items():
        kind, labels = (Kind.HEADER_ROW, {}) if line == start else (Kind.DATA_ROW, headers)
        filled = [grid.Cell(column, column, text) for column, text in enumerate(row, 1) if text]
        if filled and labels:
            filled = repeated.fill(grid.Row(line, filled)).cells
        cells = (Cell(cell.left, cell.right, cell.text, labels.get(cell.left, ())) for cell in filled)
        rows[line] = Block(kind, {}, "", cells=tuple(cells), table=table)
    return rows


def _without_markup(text: str) -> str:
    """Cleaned again, since markup may have kept a secret from being recognised."""
    if not _MARKUP.search(text):
        return text
    runs, style = [], PLAIN
    for token in _INLINE.parseInline(text)[0].children or []:
        if token.tag == "s":
            style = style._replace(is_struck=token.nesting > 0)
        elif token.type != "html_inline":
            runs.append(style._replace(text=" " if token.type == "softbreak" else token.content))
        elif tag := _STYLE_TAG.match(token.content):
            shift, opens = {"sup": 1, "sub": -1}.get(tag[2].lower()), not tag[1]
            style = style._replace(shift=shift * opens) if shift else style._replace(is_struck=opens)
    return clean(RunWriter().write_cell(runs))
