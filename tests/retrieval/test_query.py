import pytest

from brain.index.terms import terms_of
from brain.retrieval.query import period_in
from connectors.documents.pdf_headings import page_heading


@pytest.mark.parametrize(
    ("query", "start", "days"),
    [
        ("what broke on 3rd of May, 2023?", "2023-05-03", 1),
        ("what broke on Oct 13, 2023?", "2023-10-13", 1),
        ("what broke on 2023-10-13?", "2023-10-13", 1),
        ("what did we ship in February 2024?", "2024-02-01", 29),
        ("what did we ship in 2023?", "2023-01-01", 365),
        ("what broke on 2023-13-45?", "2023-01-01", 365),
    ],
)
def test_a_named_period(query, start, days):
    first, end = period_in(query)
    assert (first.date().isoformat(), (end - first).days) == (start, days)


@pytest.mark.parametrize("query", ["may we ship on port 8080?", "what broke in May?"])
def test_no_period_without_a_year(query):
    assert period_in(query) is None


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
