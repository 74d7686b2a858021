"""A PDF's pages as pictures, with boxes around the cited passages. This runs in a parser process.

Only what has been searched for secrets is drawn. That leaves out annotations, form fields and pictures, except on a
scan, where the picture is what the checked text was read from.
"""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from brain.parsers.tasks import Origin
from connectors.base import Passage

LONGEST_SIDE = 1800

Box = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Picture:
    """`image` is a `data:` URL. A mark is left, top, right and bottom, as shares of the page's width and height."""

    number: int
    image: str
    marks: list[Box]
    left_out_pictures: bool


def draw(origin: Origin, marked: Mapping[int, Sequence[Passage]]) -> Iterator[Picture]:
    with origin.open() as source, closing(pdfium.PdfDocument(source.stream)) as document:
        for number, passages in marked.items():
            with closing(document[number - 1]) as page:
                yield _draw_page(page, number, passages)


def _draw_page(page: pdfium.PdfPage, number: int, passages: Sequence[Passage]) -> Picture:
    left_out = [] if _is_scan(page) else list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    for image in left_out:
        pdfium.raw.FPDFPageObj_SetIsActive(image, False)
    bitmap = page.render(scale=LONGEST_SIDE / max(page.get_size()), draw_annots=False, may_draw_forms=False)
    png = io.BytesIO()
    bitmap.to_pil().save(png, "PNG", compress_level=3)
    marks = [box for passage in passages for box in _find_marks(page, bitmap, passage)]
    return Picture(number, f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}", marks, bool(left_out))


def _is_scan(page: pdfium.PdfPage) -> bool:
    modes = map(pdfium.raw.FPDFTextObj_GetTextRenderMode, page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]))
    return all(mode == pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE for mode in modes)


def _find_marks(page: pdfium.PdfPage, bitmap: pdfium.PdfBitmap, passage: Passage) -> Iterator[Box]:
    if region := passage.locator.get("region"):
        yield _relative_box(region[:2], region[2:], page.get_size())
        return
    to_bitmap, size = bitmap.get_posconv(page).to_bitmap, (bitmap.width, bitmap.height)
    for left, bottom, right, top in _rectangles(page, passage.text):
        yield _relative_box(to_bitmap(left, top), to_bitmap(right, bottom), size)


def _relative_box(corner: Sequence[float], opposite: Sequence[float], size: Sequence[float]) -> Box:
    (left, right), (top, bottom) = (sorted([corner[n] / size[n], opposite[n] / size[n]]) for n in (0, 1))
    return round(left, 4), round(top, 4), round(right, 4), round(bottom, 4)


def _rectangles(page: pdfium.PdfPage, text: str) -> list[Box]:
    """The text is found by its letters and digits, since cleaning it has changed the rest."""
    with closing(page.get_textpage()) as layer:
        characters = ((n, chr(pdfium.raw.FPDFText_GetUnicode(layer, n))) for n in range(layer.count_chars()))
        letters = {n: character for n, character in characters if character.isalnum()}
        wanted = "".join(filter(str.isalnum, text))
        places = list(letters)
        if not wanted or (found := "".join(letters.values()).find(wanted)) < 0:
            return []
        first, last = places[found], places[found + len(wanted) - 1]
        return [layer.get_rect(n) for n in range(layer.count_rects(first, last - first + 1))]
