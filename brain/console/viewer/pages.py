"""A PDF's pages as pictures, with boxes around the cited passages. This runs in a parser process.

Only what has been searched for secrets is drawn. That leaves out annotations, form fields and pictures, except on a
scan, where the picture is what the checked text was read from.
"""

import base64
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from brain.parsers.tasks import Origin
from connectors.base import Passage, Unreadable
from connectors.cleaning import printable
from connectors.documents.pdf.page import has_visible_text
from connectors.secrets import contains_secret

LONGEST_SIDE = 1800

_NOT_DRAWN = re.compile(r"\n|\]\([^()]*\)|\[(?:secret|x)\]|^Page (?:header|footer): ")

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
    with closing(page.get_textpage()) as layer:
        if contains_secret(printable(layer.get_text_range())):  # in what no passage has, such as struck-out text
            raise Unreadable("the page holds a secret")
    is_scan = not has_visible_text(page) or any("region" in passage.locator for passage in passages)
    left_out = [] if is_scan else list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    for image in left_out:
        pdfium.raw.FPDFPageObj_SetIsActive(image, False)
    bitmap = page.render(scale=LONGEST_SIDE / max(page.get_size()), draw_annots=False, may_draw_forms=False)
    png = io.BytesIO()
    bitmap.to_pil().save(png, "PNG", compress_level=3)
    marks = [box for passage in passages for box in _find_marks(page, bitmap, passage)]
    return Picture(number, f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}", marks, bool(left_out))


def _find_marks(page: pdfium.PdfPage, bitmap: pdfium.PdfBitmap, passage: Passage) -> Iterator[Box]:
    if region := passage.locator.get("region"):
        yield _relative_box(region[:2], region[2:], page.get_size())
        return
    to_bitmap, size = bitmap.get_posconv(page).to_bitmap, (bitmap.width, bitmap.height)
    for left, bottom, right, top in _find_rectangles(page, passage):
        yield _relative_box(to_bitmap(left, top), to_bitmap(right, bottom), size)


def _relative_box(corner: Sequence[float], opposite: Sequence[float], size: Sequence[float]) -> Box:
    (left, right), (top, bottom) = (sorted([corner[n] / size[n], opposite[n] / size[n]]) for n in (0, 1))
    return round(left, 4), round(top, 4), round(right, 4), round(bottom, 4)


def _find_rectangles(page: pdfium.PdfPage, passage: Passage) -> Iterator[Box]:
    """Text is found by its letters and digits, since reading it has changed the rest.

    A block whose words the file draws in another order is found line by line, or cell by cell.
    """
    with closing(page.get_textpage()) as layer:
        characters = ((n, chr(pdfium.raw.FPDFText_GetUnicode(layer, n))) for n in range(layer.count_chars()))
        letters = {n: character for n, character in characters if character.isalnum()}
        places, shown = list(letters), "".join(letters.values())
        position = max(shown.find(_keep_letters(passage.text)), 0)
        for block in passage.blocks:
            texts = [cell.text for cell in block.cells] or _NOT_DRAWN.split(block.text)
            pieces = list(filter(None, map(_keep_letters, texts)))
            for piece in ["".join(pieces)] if pieces and "".join(pieces) in shown else pieces:
                if (found := shown.find(piece, position)) >= 0 or (found := shown.find(piece)) >= 0:
                    position = found + len(piece)
                    count = layer.count_rects(places[found], places[position - 1] - places[found] + 1)
                    yield from (layer.get_rect(n) for n in range(count))


def _keep_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
