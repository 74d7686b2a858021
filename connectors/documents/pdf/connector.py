"""PDF: a section for each page, and one for each sentence that a page break cuts, under the outline's headings.

pdfium gives a page's glyphs and drawings. `words` and `phrases` join the glyphs, `margins` takes off the running header
and footer, `columns` finds the reading order, and `tables` and `paragraphs` make the blocks.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from connectors.base import Connector, Item, Note, Place, Section, Source, Unreadable
from connectors.blocks import Block, Kind, clean_blocks
from connectors.catalogue import OCR_EXTRA, has_ocr
from connectors.documents import ocr
from connectors.documents.pdf.headings import put_under_headings
from connectors.documents.pdf.layout import Layout, RunOn
from connectors.documents.pdf.page import Page, is_blank
from connectors.documents.pdf.properties import Properties, why_unopened
from connectors.documents.sections import unplaced
from connectors.inline import RunWriter, note_unread
from connectors.locators import Span, listed

MAX_PAGES = 50_000

_SCAN_PIXELS_PER_POINT = 300 / 72


class PdfConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        with closing(_open(source)) as document:
            if len(document) > MAX_PAGES:
                raise Unreadable(f"the PDF has more than {MAX_PAGES:,} pages; split it")
            yield from _Reader(document, source).read()

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Section]:
        spans = [Span.parse(place.locator) for place in places]
        with closing(_open(source)) as document:
            reader = _Reader(document, source)
            wanted = {number for span in spans for number in range(span.first, min(span.last, len(document)) + 1)}
            for number in sorted(wanted):
                yield from reader.reread(number, by_ocr=any(span.region and span.first == number for span in spans))


def _open(source: Source) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(source.stream)
    except pdfium.PdfiumError as error:
        raise Unreadable(why_unopened(source, error)) from None
    document.init_forms()
    return document


class _Reader:
    def __init__(self, document: pdfium.PdfDocument, source: Source) -> None:
        self._document, self._properties = document, Properties(document)
        self._writer = RunWriter(keep_struck=source.include_hidden)
        self._layout = Layout(document, self._writer)

    def read(self) -> Iterator[Item]:
        """Whether scans are recognised depends on how many there are, so they are read last."""
        sections: dict[int, list[Section]] = {}
        scans: dict[int, Page] = {}
        unread = defaultdict(list)
        for number in range(1, len(self._document) + 1):
            if page := self._layout.load(number):
                sections[number] = self._read_text(number, page)
                scans |= {number: page} if page.is_scan else {}
                for name in sorted(page.unread):
                    unread[name].append(number)
        if not sections:
            raise Unreadable("the PDF is damaged: none of its pages can be opened")
        obstacle = _why_no_ocr(len(scans))
        recognised = {} if obstacle else {number: self._read_scan(number, page) for number, page in scans.items()}
        recognised = {number: section for number, section in recognised.items() if section.blocks}
        sections |= {number: [section] for number, section in recognised.items()}
        found = [section for page_sections in sections.values() for section in page_sections]
        if not found and not self._writer.left_out:
            raise Unreadable(f"the PDF has no text layer, and {obstacle or 'OCR finds no text in it'}")
        yield from found
        if recognised:
            yield Note(f"read by OCR, which can misread: {listed('page', list(recognised))}")
        yield from _note_scans({n: page for n, page in scans.items() if n not in recognised}, obstacle)
        if damaged := [number for number in range(1, len(self._document) + 1) if number not in sections]:
            yield Note(f"could not open {listed('page', damaged)}")
        yield from (Note(f"not read: {name} on {listed('page', numbers)}") for name, numbers in unread.items())
        yield from note_unread(self._list_unread())
        yield from self._writer.notes()
        yield self._properties.about()

    def reread(self, number: int, *, by_ocr: bool) -> Iterator[Section]:
        if page := self._layout.load(number):
            is_scan = page.is_scan and (by_ocr or not page.lines)
            scanned = self._read_scan(number, page) if is_scan else None
            yield from [scanned] if scanned and scanned.blocks else self._read_text(number, page)

    def _read_text(self, number: int, page: Page) -> list[Section]:
        comments = clean_blocks([unplaced(Kind.COMMENT, text) for text in page.comments])
        blocks = [*self._layout.read_blocks(number), *comments]
        placed = [block._replace(locator={"pages": [number, number]}) for block in blocks]
        run_on = self._layout.find_run_on(number)
        if run_on:
            placed.append(_place_run_on(run_on, number, start=sum(len(block.text) + 1 for block in blocks)))
        placed = put_under_headings(placed, self._properties.outline, number, self._layout.list_opening(number, page))
        groups = (placed[: len(blocks)], placed[len(blocks) :])
        return [Section(group, label=self._properties.label(number)) for group in groups if group]

    def _read_scan(self, number: int, page: Page) -> Section:
        """Regions are in points from the page's top left corner. Comments stand in a strip below the last line."""
        blocks = self._recognise(number)
        if blocks and page.comments:
            left, _, right, floor = blocks[-1].locator["region"]
            strip = {"pages": [number, number], "region": [left, floor, right, floor + 1]}
            blocks += clean_blocks([Block(Kind.COMMENT, strip, "\n".join(page.comments))])
        blocks = put_under_headings(blocks, self._properties.outline, number, [])
        return Section(blocks, flows=True, label=self._properties.label(number))

    def _recognise(self, number: int) -> list[Block]:
        with closing(self._document[number - 1]) as page:
            if not has_ocr() or is_blank(page):
                return []
            width, height = page.get_size()
            scale = min(math.sqrt(ocr.WORKING_PIXELS / (width * height)), _SCAN_PIXELS_PER_POINT)
            with closing(page.render(scale=scale)) as bitmap:
                return ocr.read(bitmap.to_pil().convert("RGB"), (width, height), {"pages": [number, number]})

    def _list_unread(self) -> Iterator[str]:
        if self._document.count_attachments():
            yield "attached files"
        if self._document.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
            yield "a dynamic (XFA) form"


def _place_run_on(run_on: RunOn, number: int, *, start: int) -> Block:
    """Its only line break is the page's, so that a place within it can be told."""
    text = "\n".join(part.replace("\n", " ") for part in run_on)
    return Block(Kind.PARAGRAPH, {"pages": [number, number + 1], "chars": [start, len(run_on.end)]}, text)


def _note_scans(scans: dict[int, Page], obstacle: str | None) -> Iterator[Note]:
    reason = f"; {obstacle}" if obstacle else ""
    if blank := [number for number, page in scans.items() if not page.lines]:
        yield Note(f"no text layer on {listed('page', blank)}{reason}")
    if stamped := [number for number, page in scans.items() if page.lines]:
        yield Note(f"only the text stamped on a scan was read on {listed('page', stamped)}{reason}")


def _why_no_ocr(pages: int) -> str | None:
    if not has_ocr():
        return OCR_EXTRA
    return f"OCR reads at most {ocr.MAX_PAGES} pages of a file; split it" if pages > ocr.MAX_PAGES else None
