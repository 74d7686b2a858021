"""PowerPoint: each slide's text, tables and speaker notes, under its title."""

from collections.abc import Iterable, Iterator
from typing import Any

import pptx
from pptx.shapes.group import GroupShape

from connectors.base import About, Connector, Item, Note, Section, Source, Unreadable
from connectors.blocks import Block, Kind, clean_blocks
from connectors.cleaning import one_line
from connectors.documents.sections import unplaced
from connectors.locators import Locator, listed
from connectors.office import DAMAGE, saved_at, without_media
from connectors.tables.rows import EmbeddedTable

_IS_HIDDEN = "./*/p:cNvPr[@hidden='1' or @hidden='true']"
_IS_TITLE = "./*/p:nvPr/p:ph[@type='title' or @type='ctrTitle']"
_IS_BODY = "./*/p:nvPr/p:ph[not(@type) or @type='body' or @type='obj']"
_IS_FURNITURE = "./*/p:nvPr/p:ph[@type='sldNum' or @type='ftr' or @type='dt' or @type='hdr']"


class SlidesConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        try:
            package = without_media(source.stream, "presentation")
            deck = _Deck(include_hidden=source.include_hidden)
            for number, slide in enumerate(pptx.Presentation(package).slides, start=1):
                yield from deck.sections(slide, number)
            yield from deck.notes()
            yield About(deck.title, saved_at(package), time_is_property=True)
        except DAMAGE as error:
            raise Unreadable("it is damaged, or is not a PowerPoint presentation") from error


class _Deck:
    def __init__(self, *, include_hidden: bool) -> None:
        self.title: str | None = None
        self._include_hidden = include_hidden
        self._hidden_slides: list[int] = []
        self._hid_shapes = False

    def sections(self, slide: Any, number: int) -> Iterator[Section]:
        if slide.element.get("show") in ("0", "false") and not self._include_hidden:
            self._hidden_slides.append(number)
            return
        shapes = sorted(self._shown(slide.shapes), key=lambda shape: not shape.element.xpath(_IS_TITLE))
        title = one_line(_text(shapes[:1])) if shapes and shapes[0].element.xpath(_IS_TITLE) else ""
        if number == 1:
            self.title = title or None
        locator = {"slides": [number, number]}
        blocks = [block for shape in shapes for block in _blocks(shape, locator)]
        if slide.has_notes_slide and (notes := _text(self._shown(slide.notes_slide.shapes))):
            blocks.append(unplaced(Kind.PARAGRAPH, f"Notes: {notes}"))
        path = (title,) if title else ()
        yield Section([block._replace(locator=locator, path=path) for block in clean_blocks(blocks)])

    def notes(self) -> Iterator[Note]:
        if self._hid_shapes:
            yield Note("left out: hidden shapes")
        if self._hidden_slides:
            yield Note(f"left out: hidden {listed('slide', self._hidden_slides)}")

    def _shown(self, shapes: Iterable[Any]) -> Iterator[Any]:
        for shape in shapes:
            if shape.element.xpath(_IS_HIDDEN) and not self._include_hidden:
                self._hid_shapes = True
            elif isinstance(shape, GroupShape):
                yield from self._shown(shape.shapes)
            elif not shape.element.xpath(_IS_FURNITURE):
                yield shape


def _text(shapes: Iterable[Any]) -> str:
    return "\n".join(block.text for shape in shapes for block in _blocks(shape, {}))


def _blocks(shape: Any, locator: Locator) -> list[Block]:
    if getattr(shape, "has_table", False):
        return _rows(shape.table, locator)
    text = str(shape.text_frame.text).strip() if shape.has_text_frame else ""
    if not text:
        return []
    if shape.element.xpath(_IS_TITLE):
        return [Block(Kind.HEADING, locator, text.replace("\v", "\n"), level=1)]
    kind = Kind.LIST_ITEM if shape.element.xpath(_IS_BODY) else Kind.PARAGRAPH
    return [Block(kind, locator, paragraph.replace("\v", "\n")) for paragraph in text.split("\n")]


def _rows(grid: Any, locator: Locator) -> list[Block]:
    table = EmbeddedTable()
    for number, row in enumerate(grid.rows, start=1):
        for column, cell in enumerate(row.cells, start=1):
            if not cell.is_spanned:
                table.add(number, column, cell.text, height=cell.span_height, width=cell.span_width)
    return table.blocks(locator)
