"""PDF: passages within pages, under the outline's headings.

Whatever a quote needs (text, label, heading) comes from pdfium, which can open one page without parsing the rest, and
indexing goes the same way so that the two always agree. pypdf reads what is needed once: encryption and metadata.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from connectors.base import Connector, Item, Note, Passage, Place, Source, Unreadable
from connectors.chunking import pieces
from connectors.cleaning import clean, one_line
from connectors.locators import Span
from connectors.pdf_outline import Outline

_PAGES_NAMED = 10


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
                yield from _passages(document, outline, number) or ()


def _open(source: Source) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(source.stream)
    except pdfium.PdfiumError as error:
        from connectors.pdf_properties import why_unopened

        raise Unreadable(why_unopened(source, wants_password=error.err_code == pdfium.raw.FPDF_ERR_PASSWORD)) from None


def _read_pages(document: pdfium.PdfDocument) -> Iterator[Item]:
    outline = Outline(document)
    blank: list[int] = []
    damaged: list[int] = []
    for number in range(1, len(document) + 1):
        if passages := _passages(document, outline, number):
            yield from passages
        else:
            (damaged if passages is None else blank).append(number)
    if len(damaged) == len(document):
        raise Unreadable("the PDF is damaged: none of its pages can be opened")
    if len(blank) + len(damaged) == len(document):
        raise Unreadable("the PDF has no text layer; if it is a scan, run it through OCR first")
    if blank:
        yield Note(f"no text layer on {_listed(blank)}")
    if damaged:
        yield Note(f"could not open {_listed(damaged)}")


def _passages(document: pdfium.PdfDocument, outline: Outline, number: int) -> list[Passage] | None:
    """None if the page is damaged."""
    try:
        with closing(document[number - 1]) as page, closing(page.get_textpage()) as layer:
            text = clean(layer.get_text_bounded())
    except pdfium.PdfiumError:
        return None
    label = _label(document, number)
    headings = outline.on_page(number, text)
    return [
        Passage(locator, piece, headings.at(sum(locator.get("chars", [0, len(text)])) // 2), label=label)
        for locator, piece in pieces(text, "pages", number)
    ]


def _label(document: pdfium.PdfDocument, number: int) -> str | None:
    try:
        label = one_line(document.get_page_label(number - 1), limit=40)
    except UnicodeError:
        return None
    return label if label not in ("", str(number)) else None


def _listed(numbers: list[int]) -> str:
    more = f" and {len(numbers) - _PAGES_NAMED} more" if len(numbers) > _PAGES_NAMED else ""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_PAGES_NAMED]))}{more}"
