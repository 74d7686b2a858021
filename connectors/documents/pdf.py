"""PDF: a section for each page, under the outline's headings.

pdfium reads the pages, over ten times as fast as pypdf. pypdf reads what the file says about itself: its outline, the
labels of its pages, its metadata and how it is locked.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from connectors.base import Connector, Item, Note, Place, Section, Source, Unreadable
from connectors.blocks import Block, Kind
from connectors.catalogue import OCR_EXTRA, has_ocr
from connectors.cleaning import clean
from connectors.documents import ocr
from connectors.documents.pdf_headings import headings_on_page
from connectors.documents.pdf_properties import Properties, why_unopened
from connectors.locators import Span, listed

MAX_PAGES = 50_000

_SCAN_PIXELS_PER_POINT = 300 / 72


class PdfConnector(Connector):
    def read(self, source: Source) -> Iterator[Item]:
        with closing(_open(source)) as document:
            if len(document) > MAX_PAGES:
                raise Unreadable(f"the PDF has more than {MAX_PAGES:,} pages; split it")
            properties = Properties(source)
            yield from _read_pages(document, properties)
        yield properties.about()

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Section]:
        spans = [Span.parse(place.locator) for place in places]
        with closing(_open(source)) as document:
            properties = Properties(source)
            wanted = {number for span in spans for number in range(span.first, min(span.last, len(document)) + 1)}
            for number in sorted(wanted):
                if (text := _text_layer(document, number)) is not None:
                    yield _section(document, properties, number, text)


def _open(source: Source) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(source.stream)
    except pdfium.PdfiumError as error:
        raise Unreadable(why_unopened(source, wants_password=error.err_code == pdfium.raw.FPDF_ERR_PASSWORD)) from None


def _read_pages(document: pdfium.PdfDocument, properties: Properties) -> Iterator[Item]:
    blank: list[int] = []
    damaged: list[int] = []
    layers = {number: _text_layer(document, number) for number in range(1, len(document) + 1)}
    scans = [number for number, text in layers.items() if text == ""]
    obstacle = _why_no_ocr(len(scans))
    for number, text in layers.items():
        if text is None:
            damaged.append(number)
        elif (text or not obstacle) and (section := _section(document, properties, number, text)).blocks:
            yield section
        else:
            blank.append(number)
    if len(damaged) == len(document):
        raise Unreadable("the PDF is damaged: none of its pages can be opened")
    if len(blank) + len(damaged) == len(document):
        raise Unreadable(f"the PDF has no text layer, and {obstacle or 'OCR finds no text in it'}")
    if recognised := [number for number in scans if number not in blank]:
        yield Note(f"read by OCR, which can misread: {listed('page', recognised)}")
    if blank:
        yield Note(f"no text layer on {listed('page', blank)}" + (f"; {obstacle}" if obstacle else ""))
    if damaged:
        yield Note(f"could not open {listed('page', damaged)}")


def _why_no_ocr(pages: int) -> str | None:
    if not has_ocr():
        return OCR_EXTRA
    return f"OCR reads at most {ocr.MAX_PAGES} pages of a file; split it" if pages > ocr.MAX_PAGES else None


def _text_layer(document: pdfium.PdfDocument, number: int) -> str | None:
    """None if the page is damaged."""
    try:
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
            text = clean(layer.get_text_bounded())
    except pdfium.PdfiumError:
        return None
    return text if text.strip() else ""


def _scanned(document: pdfium.PdfDocument, number: int) -> list[Block]:
    """Regions are in points from the page's top left corner."""
    with closing(document[number - 1]) as page:
        if not has_ocr() or not pdfium.raw.FPDFPage_CountObjects(page):
            return []
        width, height = page.get_size()
        scale = min(math.sqrt(ocr.WORKING_PIXELS / (width * height)), _SCAN_PIXELS_PER_POINT)
        with closing(page.render(scale=scale)) as bitmap:
            return ocr.read(bitmap.to_pil().convert("RGB"), (width, height), {"pages": [number, number]})


def _section(document: pdfium.PdfDocument, properties: Properties, number: int, text: str) -> Section:
    """A text layer has no paragraphs, so a block is all that stands under one heading."""
    paths = headings_on_page(properties.outline, number, text)
    if not text:
        blocks = [block._replace(path=paths[0]) for block in _scanned(document, number)]
    else:
        bounds = pairwise([*sorted(paths), len(text) + 1])
        page = {"pages": [number, number]}
        blocks = [Block(Kind.PARAGRAPH, page, text[start : stop - 1], paths[start]) for start, stop in bounds]
    return Section(blocks, flows=not text, label=properties.label(number))
