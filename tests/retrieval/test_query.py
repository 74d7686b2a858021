import pytest

from brain.text.terms import terms_of
from connectors.documents.pdf_headings import page_heading


@pytest.mark.parametrize(
    ("text", "query"),
    [("maxPackBytes", "pack"), ("FY2018", "2018"), ("1,200.50", "1200.5"), ("Cafés", "cafe"), ("請求書の期限", "期限")],
)
def test_a_word_is_found_in_its_other_forms(text, query):
    assert terms_of(query)
    assert terms_of(query).keys() <= terms_of(text).keys()


def test_a_pages_own_heading():
    page = "Table of Contents\n59\nLARKSPUR INC.\nConsolidated Balance Sheets\n(in millions, except par value)\nCash 12"
    assert page_heading(page) == "LARKSPUR INC. Consolidated Balance Sheets"
    assert page_heading("Refunds take thirty days to arrive.\nOther Matters") == ""
