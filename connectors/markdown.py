"""Markdown: CommonMark headings, and YAML front matter."""

import re
from collections.abc import Iterator
from itertools import pairwise

import yaml
from markdown_it import MarkdownIt

from connectors import sections
from connectors.base import About, Connector, Item, Source
from connectors.cleaning import one_line
from connectors.dates import parse_time

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark")
_ANCHOR = re.compile(r"\{:? ?#[\w-]+ ?\}$")
_FIELD = re.compile(r"[\w-][\w -]{0,60}:(?: |$)")
_FRONT_MATTER_LINES = 200
_DATE_FIELDS = ("date", "updated", "last_updated", "lastmod", "created")
# Fields that steer a site generator. Front matter with nothing else is not worth a passage.
_PLUMBING = {"title", "layout", "permalink", "slug", "weight", "keywords", "tags", "redirect_from", *_DATE_FIELDS}


class MarkdownConnector(Connector):
    suffixes = (".md", ".markdown", ".mdx", ".mdown")
    kinds = ("document",)

    def read(self, source: Source) -> Iterator[Item]:
        lines = sections.read_lines(source)
        body = body_start(lines)
        fields = _fields(lines[1 : body - 1]) if body else {}
        headings = list(_headings([""] * body + lines[body:]))
        if body and not (fields and fields.keys() <= _PLUMBING):
            yield from sections.passages(lines[: body - 1], [], start=1)
        yield from sections.passages(lines, headings, start=body)
        title = one_line(fields.get("title", "")) or next((each.text for each in headings if each.level == 1), None)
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


def _fields(lines: list[str]) -> dict[str, str]:
    """The fields that hold one value, as text."""
    try:
        loaded = yaml.load("\n".join(lines), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    if not isinstance(loaded, dict):
        return {}
    return {name.lower(): value for name, value in loaded.items() if isinstance(value, str) and value}


def _headings(lines: list[str]) -> Iterator[sections.Heading]:
    for token, content in pairwise(_BLOCKS.parse("\n".join(lines))):
        is_heading = token.type == "heading_open" and token.level == 0
        if is_heading and token.map and len(content.content) <= sections.MAX_HEADING_CHARS:
            yield sections.heading(token.map[0], token.map[1], int(token.tag[1]), _without_markup(content.content))


def _without_markup(text: str) -> str:
    tokens = _INLINE.parseInline(_ANCHOR.sub("", text))[0].children or []
    return "".join(" " if each.type == "softbreak" else each.content for each in tokens if each.type != "html_inline")
