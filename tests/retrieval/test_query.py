from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from brain.retrieval.filters import Filters
from brain.retrieval.times import End, find_end
from brain.text.terms import terms_of
from connectors.documents.pdf.headings import page_heading
from connectors.text.dates import find_recent_period


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("maxPackBytes", "pack"),
        ("FY2018", "2018"),
        ("1,200.50", "1200.5"),
        ("Cafés", "cafe"),
        ("請求書の期限", "期限"),
        ("Sørensen", "Sorensen"),
        ("Köhler", "Koehler"),
        ("Koehler Kohler", "Köhler"),
        ("Łukasz", "lukasz"),
        ("SUP-4471", "sup4471"),
        ("Python3で開発", "python3"),
        ("消費税の申告", "税"),
        ("あ" * 90 + "期限", "期限"),
        ("출장비는", "출장비"),
        ("API를", "api"),
        ("مدة الإِجازة", "اجازة"),
        ("والموظفون", "موظف"),
        ("٣٠", "30"),
    ],
)
def test_a_word_is_found_in_its_other_forms(text, query):
    assert terms_of(query)
    assert terms_of(query).keys() <= terms_of(text).keys()


def test_a_symbol_is_part_of_a_name():
    assert len({frozenset(terms_of(name)) for name in ("C", "C#", "C++", "c#")}) == 3
    assert terms_of("C#").keys().isdisjoint(terms_of("C, C++"))


@pytest.mark.parametrize(
    ("question", "end"),
    [
        ("What was agreed at the last board meeting?", End(True, " board meeting")),
        ("Who came to the first retro?", End(False, " retro")),
        ("latest on the lease", End(True)),
        ("the most recent decision on hosting", End(True)),
        ("Where are backups kept now?", End(True, is_implied=True)),
        ("How long does parental leave last?", None),
        ("What do I bring on my first day?", None),
    ],
)
def test_a_question_may_ask_for_the_newest_or_the_oldest(question, end):
    assert find_end(question) == end


def test_a_recent_period_is_the_calendars():
    now = datetime(2026, 1, 7, 15, tzinfo=UTC)
    periods = [find_recent_period(words, now) for words in ("yesterday", "last week", "last month", "this year")]
    assert [f"{start:%y-%m-%d} {end:%y-%m-%d}" for start, end in periods] == [
        *("26-01-06 26-01-07", "25-12-29 26-01-05", "25-12-01 26-01-01", "26-01-01 27-01-01")
    ]
    assert find_recent_period("in the last week of my notice", now) is None


def test_a_filters_day_month_or_year_is_taken_whole():
    filters = Filters(since="2025", until="2025-06")
    assert (f"{filters.since:%F %T}", f"{filters.until:%F %T}") == ("2025-01-01 00:00:00", "2025-06-30 23:59:59")
    for wrong in ({"since": "2025-13"}, {"until": "2025-02-30"}, {"since": "2025", "until": "2024"}):
        with pytest.raises(ValidationError):
            Filters(**wrong)


def test_a_pages_own_heading():
    page = "Table of Contents\n59\nLARKSPUR INC.\nConsolidated Balance Sheets\n(in millions, except par value)\nCash 12"
    assert page_heading(page) == "LARKSPUR INC. Consolidated Balance Sheets"
    assert page_heading("Refunds take thirty days to arrive.\nOther Matters") == ""
