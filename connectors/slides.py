"""PowerPoint: each slide's text, tables and speaker notes, under its title."""

from collections.abc import Iterable, Iterator
from typing import Any

import pptx
from pptx.shapes.group import GroupShape

from connectors.base import About, Connector, Item, Note, Passage, Source, Unreadable
from connectors.chunking import pieces
from connectors.cleaning import clean, one_line
from connectors.locators import listed
from connectors.tables.embedded import EmbeddedTable
from connectors.tables.package import DAMAGE, saved_at, without_media

_IS_HIDDEN = "./*/p:cNvPr[@hidden='1' or @hidden='true']"
_IS_TITLE = "./*/p:nvPr/p:ph[@type='title' or @type='ctrTitle']"
_IS_FURNITURE = "./*/p:nvPr/p:ph[@type='sldNum' or @type='ftr' or @type='dt' or @type='hdr']"


class SlidesConnector(Connector):
    suffixes = (".pptx", ".pptm")
    kinds = ("document",)

    def read(self, source: Source) -> Iterator[Item]:
        try:
            package = without_media(source.stream, "presentation")
            deck = _Deck(include_hidden=source.include_hidden)
            for number, slide in enumerate(pptx.Presentation(package).slides, start=1):
                yield from deck.passages(slide, number)
            yield from deck.notes()
            yield About(deck.title, saved_at(package))
        except DAMAGE as error:
            raise Unreadable("it is damaged, or is not a PowerPoint presentation") from error


class _Deck:
    def __init__(self, *, include_hidden: bool) -> None:
        self.title: str | None = None
        self._include_hidden = include_hidden
        self._hidden_slides: list[int] = []
        self._hid_shapes = False

    def passages(self, slide: Any, number: int) -> Iterator[Passage]:
        if slide.element.get("show") in ("0", "false") and not self._include_hidden:
            self._hidden_slides.append(number)
            return
        shapes = sorted(self._shown(slide.shapes), key=lambda shape: not shape.element.xpath(_IS_TITLE))
        title = one_line(_text(shapes[0])) if shapes and shapes[0].element.xpath(_IS_TITLE) else ""
        if number == 1:
            self.title = title or None
        text = "\n".join(filter(None, [*map(_text, shapes), self._speaker_notes(slide)]))
        yield from (Passage(locator, piece, title) for locator, piece in pieces(clean(text), "slides", number))

    def notes(self) -> Iterator[Note]:
        if self._hid_shapes:
            yield Note("left out: hidden shapes")
        if self._hidden_slides:
            yield Note(f"left out: hidden {listed('slide', self._hidden_slides)}")

    def _speaker_notes(self, slide: Any) -> str:
        shapes = self._shown(slide.notes_slide.shapes) if slide.has_notes_slide else ()
        text = "\n".join(filter(None, map(_text, shapes)))
        return text and f"Notes: {text}"

    def _shown(self, shapes: Iterable[Any]) -> Iterator[Any]:
        for shape in shapes:
            if shape.element.xpath(_IS_HIDDEN) and not self._include_hidden:
                self._hid_shapes = True
            elif isinstance(shape, GroupShape):
                yield from self._shown(shape.shapes)
            elif not shape.element.xpath(_IS_FURNITURE):
                yield shape


def _text(shape: Any) -> str:
    if getattr(shape, "has_table", False):
        return "\n".join(_rows(shape.table))
    return str(shape.text_frame.text).replace("\v", "\n").strip() if shape.has_text_frame else ""


def _rows(grid: Any) -> list[str]:
    table = EmbeddedTable()
    for number, row in enumerate(grid.rows, start=1):
        for column, cell in enumerate(row.cells, start=1):
            if not cell.is_spanned:
                table.add(number, column, cell.text, height=cell.span_height, width=cell.span_width)
    return table.texts()
