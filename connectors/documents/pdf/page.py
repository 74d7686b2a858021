"""All that one page shows, taken from pdfium so that the page can be closed."""

import re
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from connectors.documents.pdf.annotations import Annotations
from connectors.documents.pdf.drawings import Drawings
from connectors.documents.pdf.geometry import Box, Line, group_lines
from connectors.documents.pdf.phrases import find_phrases
from connectors.documents.pdf.words import TextLayer
from connectors.inline import RunWriter

_MAX_STAMP_CHARS = 400
_SCAN_SHARE = 0.6
_PICTURE_SHARE = 0.1
_PAPER_SHADE = 170
_PAPER_SHARE = 0.75
_THUMBNAIL_SIDE = 200
_MAX_RULES = 30
_BOX_SEGMENTS = 5
_UNDECODED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")


@dataclass(frozen=True, slots=True)
class Page:
    """`text` is as pdfium gives it. A page `is_scan` if its words are in a picture, or in fonts that name none."""

    text: str
    box: Box
    lines: list[Line]
    drawings: Drawings
    aside: str
    comments: list[str]
    unread: set[str]
    is_scan: bool


def read_page(page: pdfium.PdfPage, writer: RunWriter) -> Page:
    with closing(page.get_textpage()) as text_page:
        layer = TextLayer(text_page)
        box = Box(*layer.frame.place(*page.get_bbox()))
        drawings, annotations = Drawings(page, layer.frame), Annotations(page, layer.frame)
        words = layer.read_words(box, in_runs=not annotations.picks_words)
        words = layer.strike(words, [*drawings.strokes, *annotations.strokes])
        annotations.link(words)
        filled = annotations.fill_in(words)
        phrases = find_phrases(filled, drawings, writer, layer.is_bold, is_mirrored=layer.frame.is_mirrored)
    pictured = drawings.picture_area / max((box.right - box.left) * (box.bottom - box.top), 1)
    is_stamped = pictured > _SCAN_SHARE and len(layer.text) < _MAX_STAMP_CHARS and _shows_paper(page)
    is_garbled = 2 * len(_UNDECODED.findall(layer.text)) > len(layer.text)
    is_scan = not (filled or layer.asides) or is_stamped or is_garbled
    unread = annotations.unread | ({"pictures"} if pictured > _PICTURE_SHARE and not is_scan else set())
    lines, comments = [] if is_garbled else group_lines(phrases), list(annotations.write_comments(words))
    return Page(layer.text, box, lines, drawings, " ".join(layer.asides), comments, unread, is_scan)


def is_blank(page: pdfium.PdfPage) -> bool:
    """A few rules and boxes spell nothing, and recognising a page takes as long as reading a hundred."""
    if pdfium.raw.FPDFPage_CountObjects(page) > _MAX_RULES:
        return False
    return all(0 <= pdfium.raw.FPDFPath_CountSegments(drawn) <= _BOX_SEGMENTS for drawn in page.get_objects())


def has_visible_text(page: pdfium.PdfPage) -> bool:
    """A scanner that recognises a page lays invisible text over its picture."""
    return not all(_list_invisible(page))


def _list_invisible(page: pdfium.PdfPage) -> list[bool]:
    modes = map(pdfium.raw.FPDFTextObj_GetTextRenderMode, page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]))
    return [mode == pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE for mode in modes]


def _shows_paper(page: pdfium.PdfPage) -> bool:
    """Tells a scan that nothing has recognised from a cover with a photograph."""
    if any(_list_invisible(page)):
        return False
    with closing(page.render(scale=_THUMBNAIL_SIDE / max(page.get_size()), grayscale=True)) as bitmap:
        return bool((bitmap.to_numpy() > _PAPER_SHADE).mean() > _PAPER_SHARE)
