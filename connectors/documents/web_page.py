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
from connectors.documents.web_controls import label_items, write_controls
from connectors.inline import PLAIN, Run, RunWriter, note_unread, split_links
from connectors.tables.rows import MAX_SPAN, EmbeddedTable
from connectors.text.echoes import LEFT_OUT, PACK_TAG

# Items and headings that are nested deeper than this are read as plain paragraphs.
_MAX_DEPTH = 50

_NOT_CONTENT = "script, style, template, noscript, iframe, object, svg, canvas, audio, video, datalist, nav, title"
# A formula is often in a page three times: drawn, as MathML and as TeX. Only TeX keeps its meaning as plain text.
_NOT_CONTENT += ", .katex-html, semantics:has(> annotation) > :not(annotation)"
_UNREAD = {"img, canvas": "pictures", "iframe, frame, object": "frames", "audio, video": "recordings"}
_LEVELS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_LEVELS,
    *("address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "ol", "p"),
    *("section", "summary", "table", "td", "th", "tr", "ul"),
}
_HIDES = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))", re.IGNORECASE)
_STRIKES = re.compile(r"text-decoration[\w-]*\s*:[^;}]*line-through", re.IGNORECASE)
_RAISES = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
_LOWERS = re.compile(r"vertical-align\s*:\s*sub", re.IGNORECASE)
_EMBOLDENS = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)", re.IGNORECASE)
_BREAK = unplaced(Kind.PARAGRAPH)
_SPACE = re.compile(r"\s+")


class WebPageConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        page = LexborHTMLParser(read_text(source.stream))
        title = page.css_first("head > title")
        flow = _Flow(page, include_hidden=source.include_hidden)
        found = flow.paragraphs(page.root, depth=0) if page.root else []
        yield from read_paragraphs(found, title=one_line(title.text()) if title else None)
        yield from flow.notes()


def _find_styled(page: LexborHTMLParser, selector: str, declaration: re.Pattern[str]) -> set[int]:
    """The elements that `selector` picks, or that have the declaration. Any unconditional rule counts: no cascade."""
    nodes = page.css(selector)
    nodes += [node for node in page.css("[style]") if declaration.search(node.attributes["style"] or "")]
    for sheet in page.css("style:not([media=print])"):
        for rule in tinycss2.parse_stylesheet(sheet.text()) if declaration.search(sheet.text()) else ():
            if rule.type == "qualified-rule" and declaration.search(tinycss2.serialize(rule.content)):
                with suppress(SelectolaxError):  # a browser, too, drops a rule that it cannot parse
                    nodes += page.css(tinycss2.serialize(rule.prelude))
    return {node.mem_id for node in nodes}


class _Flow:
    def __init__(self, page: LexborHTMLParser, *, include_hidden: bool) -> None:
        self._hid_text = False
        self._writer = RunWriter(keep_struck=include_hidden)
        self._hidden = set() if include_hidden else _find_styled(page, "[hidden], dialog:not([open])", _HIDES)
        self._struck = _find_styled(page, "del, s, strike", _STRIKES)
        self._bold = _find_styled(page, "th, b, strong", _EMBOLDENS)
        self._comments = {node.mem_id for node in page.css("[role=comment]")}
        self._shifts = dict.fromkeys(_find_styled(page, "sub", _LOWERS), -1)
        self._shifts |= dict.fromkeys(_find_styled(page, "sup", _RAISES), 1)
        self._skipped = {node.mem_id for node in page.css(_NOT_CONTENT)}
        self._unread = [name for selector, name in _UNREAD.items() if page.css_first(selector)]
        self._controls, self._labels = write_controls(page), label_items(page)

    def notes(self) -> Iterator[Note]:
        yield from note_unread(self._unread)
        yield from self._writer.notes()
        if self._hid_text:
            yield Note("left out: hidden text")

    def paragraphs(self, node: LexborNode, depth: int, style: Run = PLAIN) -> list[Block]:
        found: list[Block] = []
        runs: list[Run] = []
        for part in (*self._parts(node, depth, style), _BREAK):
            if isinstance(part, Run):
                runs.append(part)
            else:
                found += [unplaced(Kind.PARAGRAPH, _tidy(self._writer.write(runs))), part]
                runs = []
        return [block for block in found if block.text]

    def _parts(self, parent: LexborNode, depth: int, outer: Run) -> Iterator[Run | Block]:
        """Running text, and the paragraphs that interrupt it."""
        # Tags that are never closed nest without limit, so the walk keeps its own stack.
        pending: list[tuple[LexborNode | Block, Run]] = list(reversed(self._styled(parent, outer)))
        while pending:
            node, style = pending.pop()
            if isinstance(node, Block):
                yield node
            elif node.is_text_node:
                yield style._replace(text=_SPACE.sub(" ", node.text()))
            elif node.tag == "br":
                yield Run("\n")
            elif node.mem_id in self._controls:
                yield Run(f" {self._controls[node.mem_id]} ")
                pending += reversed([] if node.tag == "select" else self._styled(node, style))
            elif node.tag == "pre":
                yield unplaced(Kind.CODE, self._writer.write(self._verbatim(node, style)).strip("\n"))
            elif node.tag == PACK_TAG:
                yield unplaced(Kind.PARAGRAPH, LEFT_OUT)
            elif node.mem_id in self._comments and depth < _MAX_DEPTH:
                yield from (block._replace(kind=Kind.COMMENT) for block in self.paragraphs(node, depth + 1, style))
            elif node.tag == "table" and _holds_data(node):
                yield from (_BREAK, *self._table(node, depth + 1, style))
            elif node.tag in (*_LEVELS, "li") and depth < _MAX_DEPTH:
                yield from (_BREAK, *self._heading_or_item(node, depth + 1, style))
            elif node.tag in _BLOCKS:
                pending += reversed([(_BREAK, style), *self._styled(node, style), (_BREAK, style)])
            else:
                pending += reversed(self._styled(node, style))

    def _heading_or_item(self, node: LexborNode, depth: int, style: Run) -> list[Block]:
        found = self.paragraphs(node, depth, style)
        if node.tag in _LEVELS:
            name, _ = split_links(" ".join(block.text for block in found))
            return [heading(_LEVELS[node.tag], name.rstrip("¶ "))]
        is_marked = bool(found) and found[0].kind is Kind.LIST_ITEM and node.mem_id not in self._labels
        if found and found[0].kind is not Kind.HEADING and not is_marked:
            kind = found[0].kind if found[0].cells else Kind.LIST_ITEM
            found[0] = found[0]._replace(kind=kind, text=f"{self._labels.get(node.mem_id, '-')} {found[0].text}")
        return found

    def _table(self, node: LexborNode, depth: int, style: Run) -> list[Block]:
        groups, table = self._styled(node, style), EmbeddedTable()
        captions = [block for group, _ in groups if group.tag == "caption" for block in self.paragraphs(group, depth)]
        rows = (row for group in groups for row in self._styled(*group) if row[0].tag == "tr")
        taken_until: dict[int, int] = {}
        for number, row in enumerate(rows, start=1):
            column = 1
            for cell, font in (child for child in self._styled(*row) if child[0].tag in ("td", "th")):
                while taken_until.get(column, 0) >= number:
                    column += 1
                height, width, before = _span(cell, "rowspan"), _span(cell, "colspan"), self._writer.left_out
                text = " ".join(block.text for block in self.paragraphs(cell, depth, font))
                text = self._writer.fill_cell(text, before)
                table.add(number, column, text, height=height, width=width, bold=self._is_bold(cell))
                taken_until |= dict.fromkeys(range(column, column + width), number + height - 1)
        return [*captions, *table.blocks()]

    def _is_bold(self, cell: LexborNode) -> bool:
        text = cell.text(strip=True)
        return any(node.mem_id in self._bold and node.text(strip=True) == text for node in cell.traverse())

    def _verbatim(self, parent: LexborNode, outer: Run) -> Iterator[Run]:
        pending = [(parent, outer)]
        while pending:
            node, style = pending.pop()
            if node.is_text_node or node.tag == "br":
                yield style._replace(text=node.text() or "\n", link="")
            else:
                pending += reversed(self._styled(node, style))

    def _styled(self, parent: LexborNode, outer: Run) -> list[tuple[LexborNode, Run]]:
        """The children that are shown, each with the style of its text."""
        children = []
        for node in parent.iter(include_text=True):
            if node.is_comment_node or node.mem_id in self._skipped:
                continue
            if node.mem_id in self._hidden:
                self._hid_text = self._hid_text or bool(node.text().strip())
                continue
            link = node.attributes.get("href") if node.tag == "a" else None
            is_struck = outer.is_struck or node.mem_id in self._struck
            children.append((node, Run("", is_struck, self._shifts.get(node.mem_id, outer.shift), link or outer.link)))
        return children


def _tidy(text: str) -> str:
    return "\n".join(" ".join(line.split()) for line in text.strip().split("\n"))


def _holds_data(table: LexborNode) -> bool:
    """Old pages and emails are laid out with tables."""
    is_nested = len(table.css("table, h1, h2, h3")) > 1
    is_one_column = not table.css_first("th, td + td") and bool(table.css_first("br, p + p, div + div, li"))
    return not is_nested and not is_one_column and table.attributes.get("role") != "presentation"


def _span(cell: LexborNode, name: str) -> int:
    digits = re.match(r"\s*([1-9][0-9]{0,3})", cell.attributes.get(name) or "")
    return min(int(digits[1]), MAX_SPAN) if digits else 1
