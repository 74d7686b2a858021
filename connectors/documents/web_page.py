"""HTML, parsed as a browser parses it. No script runs, and nothing that the page links to is fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from connectors.base import Connector, Item, Note, Source
from connectors.blocks import Block, Kind
from connectors.cleaning import one_line
from connectors.decoding import read_text
from connectors.documents.sections import heading, read_paragraphs, unplaced
from connectors.tables.rows import MAX_SPAN, EmbeddedTable
from connectors.text.echoes import LEFT_OUT, PACK_TAG

# Items and headings that are nested deeper than this are read as plain paragraphs.
_MAX_DEPTH = 50

_NOT_CONTENT = "script, style, template, noscript, iframe, object, svg, canvas, audio, video, select, nav, title"
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_LEVELS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol", "p"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}
_HIDES = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.IGNORECASE)
_BREAK = unplaced(Kind.PARAGRAPH)
_SPACE = re.compile(r"\s+")


class WebPageConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        page = LexborHTMLParser(read_text(source.stream))
        title = page.css_first("head > title")
        hidden = set() if source.include_hidden else {node.mem_id for node in _hidden(page)}
        flow = _Flow(hidden, {node.mem_id for node in page.css(_NOT_CONTENT)})
        found = flow.paragraphs(page.root, depth=0) if page.root else []
        yield from read_paragraphs(found, title=one_line(title.text()) if title else None)
        if flow.hid_text:
            yield Note("left out: hidden text")


def _hidden(page: LexborHTMLParser) -> Iterator[LexborNode]:
    """The cascade is not worked out: what any unconditional rule hides is hidden."""
    yield from page.css("[hidden], dialog:not([open])")
    yield from (node for node in page.css("[style]") if _HIDES.search(node.attributes["style"] or ""))
    for sheet in page.css("style:not([media=print])"):
        for rule in tinycss2.parse_stylesheet(sheet.text()):
            if rule.type == "qualified-rule" and _HIDES.search(tinycss2.serialize(rule.content)):
                with suppress(SelectolaxError):  # a browser, too, drops a rule that it cannot parse
                    yield from page.css(tinycss2.serialize(rule.prelude))


class _Flow:
    def __init__(self, hidden: set[int], unread: set[int]) -> None:
        self.hid_text = False
        self._hidden, self._unread = hidden, unread

    def paragraphs(self, node: LexborNode, depth: int) -> list[Block]:
        found: list[Block] = []
        words: list[str] = []
        for part in (*self._parts(node, depth), _BREAK):
            if isinstance(part, str):
                words.append(part)
            else:
                found += [unplaced(Kind.PARAGRAPH, _tidy("".join(words))), part]
                words = []
        return [block for block in found if block.text]

    def _parts(self, parent: LexborNode, depth: int) -> Iterator[str | Block]:
        """Running text, and the paragraphs that interrupt it."""
        # Tags that are never closed nest without limit, so the walk keeps its own stack.
        pending: list[LexborNode | Block] = list(reversed([*self._shown(parent)]))
        while pending:
            node = pending.pop()
            if isinstance(node, Block):
                yield node
            elif node.is_text_node:
                yield _SPACE.sub(" ", node.text())
            elif node.tag == "br":
                yield "\n"
            elif node.tag == "pre":
                yield unplaced(Kind.CODE, "".join(self._verbatim(node)).strip("\n"))
            elif node.tag == PACK_TAG:
                yield unplaced(Kind.PARAGRAPH, LEFT_OUT)
            elif node.tag == "table" and _holds_data(node):
                yield from (_BREAK, *self._table(node, depth + 1))
            elif node.tag in (*_LEVELS, "li") and depth < _MAX_DEPTH:
                yield from (_BREAK, *self._heading_or_item(node, depth + 1))
            elif node.tag in _BLOCKS:
                pending += reversed([_BREAK, *self._shown(node), _BREAK])
            else:
                pending += reversed([*self._shown(node)])

    def _heading_or_item(self, node: LexborNode, depth: int) -> list[Block]:
        found = self.paragraphs(node, depth)
        if node.tag in _LEVELS:
            return [heading(_LEVELS[node.tag], " ".join(block.text for block in found).rstrip("¶ "))]
        if found and found[0].kind is not Kind.HEADING:
            kind = found[0].kind if found[0].cells else Kind.LIST_ITEM
            found[0] = found[0]._replace(kind=kind, text=f"- {found[0].text}")
        return found

    def _table(self, node: LexborNode, depth: int) -> list[Block]:
        groups, table = list(self._shown(node)), EmbeddedTable()
        captions = [block for group in groups if group.tag == "caption" for block in self.paragraphs(group, depth)]
        rows = (row for group in groups for row in self._shown(group) if row.tag == "tr")
        taken_until: dict[int, int] = {}
        for number, row in enumerate(rows, start=1):
            column = 1
            for cell in (child for child in self._shown(row) if child.tag in ("td", "th")):
                while taken_until.get(column, 0) >= number:
                    column += 1
                height, width = _span(cell, "rowspan"), _span(cell, "colspan")
                text = " ".join(block.text for block in self.paragraphs(cell, depth))
                table.add(number, column, text, height=height, width=width, bold=cell.tag == "th")
                taken_until |= dict.fromkeys(range(column, column + width), number + height - 1)
        return [*captions, *table.blocks()]

    def _verbatim(self, parent: LexborNode) -> Iterator[str]:
        pending = [parent]
        while pending:
            node = pending.pop()
            if node.is_text_node:
                yield node.text()
            elif node.tag == "br":
                yield "\n"
            else:
                pending += reversed([*self._shown(node)])

    def _shown(self, parent: LexborNode) -> Iterator[LexborNode]:
        for node in parent.iter(include_text=True):
            if node.is_comment_node or node.mem_id in self._unread:
                continue
            if node.mem_id in self._hidden:
                self.hid_text = self.hid_text or bool(node.text().strip())
            else:
                yield node


def _tidy(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))


def _holds_data(table: LexborNode) -> bool:
    """Old pages and emails are laid out with tables."""
    is_nested = len(table.css("table, h1, h2, h3")) > 1
    return not is_nested and table.attributes.get("role") != "presentation"


def _span(cell: LexborNode, name: str) -> int:
    digits = re.match(r"\s*([1-9][0-9]{0,3})", cell.attributes.get(name) or "")
    return min(int(digits[1]), MAX_SPAN) if digits else 1
