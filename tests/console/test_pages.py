import io

import pypdfium2 as pdfium
import pytest

from brain.console.viewer import pages
from connectors.base import Unreadable
from tests.connectors.pdf_files import drawn, saved, text_at
from tests.connectors.reading import read


def test_a_passage_is_boxed_also_where_it_is_not_written_as_it_is_drawn():
    cells = [(50, 700, "Site"), (250, 700, "Desks"), (50, 686, "Oslo"), (250, 686, "12")]
    cells += [(50, 500, "Staff who work on a holiday"), (300, 500, "Those who miss their shift")]
    cells += [(50, 488, "are paid double their rate."), (300, 488, "are charged a fee for it.")]
    content = saved(drawn("".join(text_at(*cell) for cell in cells)))
    [passage] = read("a.pdf", content).passages
    with pdfium.PdfDocument(io.BytesIO(content)) as document:
        marks = pages._draw_page(document[0], 1, [passage]).marks
    corners = sorted((left * 612, 792 - bottom * 792) for left, _, _, bottom in marks)
    for left, base, _ in cells:
        assert pytest.approx((left, base), abs=4) in corners


def test_a_page_is_not_drawn_if_a_secret_is_struck_out_on_it():
    content = saved(
        drawn(text_at(50, 700, "password=Xk29fLq8Zr77") + "50 703 m 160 703 l S " + text_at(50, 600, "Ask."))
    )
    [passage] = read("a.pdf", content).passages
    assert passage.text == "Ask."
    with pdfium.PdfDocument(io.BytesIO(content)) as document, pytest.raises(Unreadable):
        pages._draw_page(document[0], 1, [passage])
