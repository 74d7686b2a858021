"""Word documents, as they read with every tracked change accepted.

python-docx opens the package and its styles. Its own `text` misses insertions, content controls and text boxes, and
keeps hidden runs, so the text is gathered from its elements.
"""

import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.parser import parse_xml

from connectors.base import Connector, Item, Note, Source, Unreadable
from connectors.blocks import Block, Kind
from connectors.documents.sections import heading, read_paragraphs, unplaced
from connectors.office import DAMAGE, saved_at, without_media
from connectors.tables.rows import EmbeddedTable

Element = Any

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_LEFT_OUT = {f"{_W}del", f"{_W}moveFrom", f"{_W}pPr", _FALLBACK}
_MARKS = {f"{_W}tab": "\t", f"{_W}ptab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"title|heading ([1-9])", re.IGNORECASE)
_BODY_TEXT = 9


class WordConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        try:
            package = without_media(source.stream, "document")
            reader = _Reader(docx.Document(package), include_hidden=source.include_hidden)
            found, saved = list(reader.blocks()), saved_at(package)
        except DAMAGE as error:
            raise Unreadable("it is damaged, or is not a Word document") from error
        yield from read_paragraphs(found, saved=saved)
        if reader.hid_text:
            yield Note("left out: hidden text")


class _Reader:
    def __init__(self, document: Any, *, include_hidden: bool) -> None:
        self.hid_text = False
        self._document, self._include_hidden = document, include_hidden
        self._styles = {style.get(f"{_W}styleId"): style for style in document.styles.element}

    def blocks(self) -> Iterator[Block]:
        yield from self._blocks(self._document.element.body)
        for link in self._document.part.rels.values():
            name = link.reltype.rpartition("/")[2]
            if name in ("footnotes", "endnotes") and (notes := list(self._blocks(parse_xml(link.target_part.blob)))):
                yield from (heading(1, name.capitalize()), *notes)

    def _blocks(self, parent: Element) -> Iterator[Block]:
        for block in self._find(parent, f"{_W}p", f"{_W}tbl"):
            yield from self._rows(block) if block.tag == f"{_W}tbl" else self._paragraph(block)

    def _paragraph(self, element: Element) -> Iterator[Block]:
        parts = list(self._find(element, f"{_W}t", _MATH_TEXT, f"{_W}txbxContent", *_MARKS))
        if text := "".join(_MARKS.get(part.tag) or part.text or "" for part in parts).strip():
            if (level := self._level(element)) is not None:
                yield heading(level, text)
            elif self._setting(element, "pPr", f"numPr/{_W}numId") not in (None, "0"):
                yield unplaced(Kind.LIST_ITEM, f"- {text}")
            else:
                yield unplaced(Kind.PARAGRAPH, text)
        for box in (part for part in parts if part.tag == f"{_W}txbxContent"):
            yield from self._blocks(box)

    def _rows(self, element: Element) -> list[Block]:
        table = EmbeddedTable()
        rows = (row for row in self._find(element, f"{_W}tr") if row.find(f"{_W}trPr/{_W}del") is None)
        above: dict[int, str] = {}
        for number, row in enumerate(rows, start=1):
            column = 1 + row.grid_before
            for cell in self._find(row, f"{_W}tc"):
                if cell.vMerge != "continue":
                    above[column] = " ".join(block.text for block in self._blocks(cell))
                table.add(number, column, above.get(column, ""), width=cell.grid_span)
                column += cell.grid_span
        return table.blocks()

    def _find(self, parent: Element, *tags: str) -> Iterator[Element]:
        """The outermost elements with these tags that a reader sees."""
        for child in parent:
            if child.tag in tags:
                yield child
            elif child.tag not in _LEFT_OUT and not (child.tag == f"{_W}r" and self._hides(child)):
                yield from self._find(child, *tags)

    def _hides(self, run: Element) -> bool:
        hidden = not self._include_hidden and self._setting(run, "rPr", "vanish") in ("1", "true", "on")
        self.hid_text |= hidden and run.find(f"{_W}t") is not None
        return hidden

    def _level(self, paragraph: Element) -> int | None:
        if outline := self._setting(paragraph, "pPr", "outlineLvl"):
            return int(outline) + 1 if int(outline) < _BODY_TEXT else None
        names = (_value(style, f"{_W}name") or "" for style in self._styles_of(paragraph))
        named = _HEADING_STYLE.fullmatch(next(names, ""))
        return int(named[1] or 0) if named else None

    def _setting(self, element: Element, group: str, name: str) -> str | None:
        """A property that the element has itself, or else from its styles."""
        values = (_value(holder, f"{_W}{group}/{_W}{name}") for holder in (element, *self._styles_of(element)))
        return next(filter(None, values), None)

    def _styles_of(self, element: Element) -> Iterator[Element]:
        """From the nearest to the most general. A run also has those of its paragraph."""
        for holder in (element, *element.iterancestors(f"{_W}p")):
            name = _value(holder, f"{_W}rPr/{_W}rStyle") or _value(holder, f"{_W}pPr/{_W}pStyle")
            seen = {None, ""}
            while name not in seen and name in self._styles:
                seen.add(name)
                yield self._styles[name]
                name = _value(self._styles[name], f"{_W}basedOn")


def _value(element: Element, path: str) -> str | None:
    """A switch that is present without a value is on."""
    found = element.find(path)
    return None if found is None else str(found.get(f"{_W}val", "on"))
