"""PDF: passages within pages, under the outline's headings.

Whatever a quote needs (text, label, heading) comes from pdfium, which can open one page without parsing the rest, and
indexing goes the same way so that the two always agree. pypdf reads what is needed once: encryption and metadata.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from connectors import ocr
from connectors.base import Connector, Item, Note, Passage, Place, Source, Unreadable
from connectors.catalogue import OCR_EXTRA, has_ocr
from connectors.chunking import pieces
from connectors.cleaning import clean, one_line
from connectors.locators import Span, listed
from connectors.pdf_headings import page_heading, under
from connectors.pdf_outline import Outline

MAX_PAGES = 50_000

_SCAN_PIXELS_PER_POINT = 300 / 72


class PdfConnector(Connector):
    suffixes = (".pdf",)
    kinds = ("document",)

    def read(self, source: Source) -> Iterator[Item]:
        from connectors.pdf_properties import about  # quoting never needs pypdf, which is slow to import

        with closing(_open(source)) as document:
            yield from _read_pages(document)
        yield about(source)

    def reread(self, source: Source, places: Sequence[Place]) -> Iterator[Passage]:
        spans = [Span.parse(place.locator) for place in places]
        with closing(_open(source)) as document:
            outline = Outline(document)
            wanted = {number for span in spans for number in range(span.first, min(span.last, len(document)) + 1)}
            for number in sorted(wanted):
                if (text := _text_layer(document, number)) is not None:
                    yield from _passages(document, outline, number, text)


def _open(source: Source) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(source.stream)
    except pdfium.PdfiumError as error:
        from connectors.pdf_properties import why_unopened

        raise Unreadable(why_unopened(source, wants_password=error.err_code == pdfium.raw.FPDF_ERR_PASSWORD)) from None


def _read_pages(document: pdfium.PdfDocument) -> Iterator[Item]:
    if len(document) > MAX_PAGES:
        raise Unreadable(f"the PDF has more than {MAX_PAGES:,} pages; split it")
    outline = Outline(document)
    blank: list[int] = []
    damaged: list[int] = []
    layers = {number: _text_layer(document, number) for number in range(1, len(document) + 1)}
    scans = [number for number, text in layers.items() if text == ""]
    obstacle = _why_no_ocr(len(scans))
    for number, text in layers.items():
        if text is None:
            damaged.append(number)
        elif passages := [] if obstacle and not text else _passages(document, outline, number, text):
            yield from passages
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


def _scanned(document: pdfium.PdfDocument, number: int) -> Iterator[tuple[list[int], str]]:
    """Regions are in points from the page's top left corner."""
    with closing(document[number - 1]) as page:
        if has_ocr() and pdfium.raw.FPDFPage_CountObjects(page):
            width, height = page.get_size()
            scale = min(math.sqrt(ocr.WORKING_PIXELS / (width * height)), _SCAN_PIXELS_PER_POINT)
            with closing(page.render(scale=scale)) as bitmap:
                yield from ocr.read(bitmap.to_pil().convert("RGB"), (width, height))


def _passages(document: pdfium.PdfDocument, outline: Outline, number: int, text: str) -> list[Passage]:
    label = _label(document, number)
    headings = outline.on_page(number, text)
    if not text:
        return [
            Passage({"pages": [number, number], "region": region}, piece, headings.at(0), label=label)
            for region, piece in _scanned(document, number)
        ]
    own = page_heading(text)
    return [
        Passage(locator, piece, under(headings.at(sum(locator.get("chars", [0, len(text)])) // 2), own), label=label)
        for locator, piece in pieces(text, "pages", number)
    ]


def _label(document: pdfium.PdfDocument, number: int) -> str | None:
    try:
        label = one_line(document.get_page_label(number - 1), limit=40)
    except UnicodeError:
        return None
    return label if label not in ("", str(number)) else None
