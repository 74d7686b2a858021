"""Word documents: the body, and after it the footnotes, the headers and footers of its pages, and the comments."""

import re
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml.parser import parse_xml

from connectors.base import Connector, Item, Note, Source, Unreadable
from connectors.blocks import Block, Kind
from connectors.documents.drawings import read_graphic
from connectors.documents.sections import heading, read_paragraphs, unplaced
from connectors.documents.word_numbering import BULLET, Numbering, W, value_of
from connectors.documents.word_text import ON, Element, Styles, TextReader, find_shown
from connectors.inline import RunWriter, is_page_number, note_unread, split_links, write_comment
from connectors.office import DAMAGE, RELATIONSHIP, author_of, saved_at, without_media
from connectors.tables.rows import EmbeddedTable

_HEADING_STYLE = re.compile(r"title|heading ([1-9])", re.IGNORECASE)
_BODY_TEXT = 9


class WordConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        try:
            package = without_media(source.stream, "document")
            reader = _Reader(docx.Document(package), include_hidden=source.include_hidden)
            found, saved, author = list(reader.blocks()), saved_at(package), author_of(package)
        except DAMAGE as error:
            raise Unreadable("it is damaged, or is not a Word document") from error
        yield from read_paragraphs(found, saved=saved, author=author)
        yield from reader.notes()


class _Reader:
    def __init__(self, document: Any, *, include_hidden: bool) -> None:
        self._document = document
        links = (link for link in document.part.rels.values() if not link.is_external)
        self._parts = {link.reltype.rpartition("/")[2]: link.target_part for link in links}
        self._styles = Styles(document.styles.element)
        self._numbering = Numbering(parse_xml(self._parts["numbering"].blob) if "numbering" in self._parts else None)
        self._text = TextReader(self._styles, include_hidden=include_hidden)
        self._writer = RunWriter(keep_struck=include_hidden)

    def blocks(self) -> Iterator[Block]:
        yield from self._blocks(self._document.element.body, self._document.part)
        appendices = {
            "Footnotes": self._footnotes("footnote"),
            "Endnotes": self._footnotes("endnote"),
            "Headers and footers": self._margins(),
            "Comments": self._comments(),
        }
        for name, appendix in appendices.items():
            if blocks := list(appendix):
                yield from (heading(1, name), *blocks)

    def notes(self) -> Iterator[Note]:
        yield from note_unread(self._text.unread)
        yield from self._writer.notes()
        if self._text.hid_text:
            yield Note("left out: hidden text")

    def _footnotes(self, name: str) -> Iterator[Block]:
        """Those that the text refers to, each after its mark."""
        if part := self._parts.get(f"{name}s"):
            notes = {note.get(f"{W}id"): note for note in parse_xml(part.blob)}
            for key, mark in list(self._text.note_marks[f"{W}{name}Reference"].items()):
                if blocks := list(self._blocks(notes.get(key, ()), part)):
                    yield from (blocks[0]._replace(text=f"{mark}: {blocks[0].text}"), *blocks[1:])

    def _margins(self) -> Iterator[Block]:
        """Each line once. A file keeps the headers of first and even pages also when they are switched off."""
        shown = {"default"}
        if any(value_of(section, "titlePg") in ON for section in self._document.element.iter(f"{W}sectPr")):
            shown.add("first")
        if self._document.settings.odd_and_even_pages_header_footer:
            shown.add("even")
        lines = []
        for name in ("header", "footer"):
            for reference in self._document.element.iter(f"{W}{name}Reference"):
                part = self._document.part.related_parts.get(reference.get(f"{RELATIONSHIP}id"))
                if part and reference.get(f"{W}type", "default") in shown:
                    texts = (block.text for block in self._blocks(parse_xml(part.blob), part))
                    lines += [f"Page {name}: {text}" for text in texts if not is_page_number(text)]
        yield from (unplaced(Kind.PARAGRAPH, line) for line in dict.fromkeys(lines))

    def _comments(self) -> Iterator[Block]:
        if part := self._parts.get("comments"):
            for comment in parse_xml(part.blob):
                if text := " ".join(block.text for block in self._blocks(comment, part)):
                    anchor = self._writer.write(self._text.anchors.get(comment.get(f"{W}id"), []))
                    yield unplaced(Kind.COMMENT, write_comment(comment.get(f"{W}author"), text, anchor))

    def _blocks(self, parent: Element, part: Any) -> Iterator[Block]:
        for element in find_shown(parent, f"{W}p", f"{W}tbl", f"{W}altChunk"):
            if element.tag == f"{W}p":
                yield from self._paragraph(element, part)
            elif element.tag == f"{W}tbl":
                yield from self._rows(element, part)
            else:
                self._text.unread.add("embedded documents")

    def _paragraph(self, element: Element, part: Any) -> Iterator[Block]:
        text = self._writer.write(self._text.read_runs(element, part)).strip()
        floating, self._text.floating = self._text.floating, []
        settings = self._styles.of_paragraph(element)
        is_deleted = not text and any(
            element.find(f"{W}pPr/{W}rPr/{W}{tag}") is not None for tag in ("del", "moveFrom")
        )
        label = "" if is_deleted else self._count(settings)
        if text and (level := self._level(element, settings)) is not None:
            yield heading(level, f"{label.removeprefix(BULLET)} {split_links(text)[0]}".strip())
        elif text:
            yield unplaced(Kind.LIST_ITEM, f"{label} {text}") if label else unplaced(Kind.PARAGRAPH, text)
        for box in floating:
            if box.tag == f"{W}txbxContent":
                yield from self._blocks(box, part)
            else:
                yield from read_graphic(box, lambda key: part.related_parts[key].blob, self._text.unread)

    def _count(self, settings: dict[str, str]) -> str:
        depth = int(settings["ilvl"]) if "ilvl" in settings else None
        return self._numbering.count(settings.get("numId", ""), depth, settings.get("pStyle"))

    def _level(self, paragraph: Element, settings: dict[str, str]) -> int | None:
        if outline := settings.get("outlineLvl"):
            return int(outline) + 1 if int(outline) < _BODY_TEXT else None
        named = _HEADING_STYLE.fullmatch(self._styles.name_of(paragraph))
        return int(named[1] or 0) if named else None

    def _rows(self, element: Element, part: Any) -> list[Block]:
        table = EmbeddedTable()
        rows = (row for row in find_shown(element, f"{W}tr") if row.find(f"{W}trPr/{W}del") is None)
        above: dict[int, str] = {}
        for number, row in enumerate(rows, start=1):
            column = 1 + row.grid_before
            is_header = value_of(row, f"trPr/{W}tblHeader") in ON
            for cell in find_shown(row, f"{W}tc"):
                if cell.vMerge != "continue":
                    before = self._writer.left_out
                    text = " ".join(block.text for block in self._blocks(cell, part))
                    above[column] = self._writer.fill_cell(text, before)
                is_bold = is_header or self._is_bold(cell)
                table.add(number, column, above.get(column, ""), width=cell.grid_span, bold=is_bold)
                column += cell.grid_span
        return table.blocks()

    def _is_bold(self, cell: Element) -> bool:
        runs = [text.getparent() for text in cell.iter(f"{W}t") if (text.text or "").strip()]
        return bool(runs) and all(self._styles.of_run(run, {}).get("b") in ON for run in runs)
