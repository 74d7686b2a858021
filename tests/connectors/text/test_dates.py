import pytest

from connectors.text.dates import find_period, parse_time
from connectors.text.quantities import find_quantities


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
    first, end = find_period(query)
    assert (first.date().isoformat(), (end - first).days) == (start, days)


@pytest.mark.parametrize("query", ["may we ship on port 8080?", "what broke in May?"])
def test_no_period_without_a_year(query):
    assert find_period(query) is None


@pytest.mark.parametrize("text", ["3 September 2023", "Sept. 3rd, 2023", "third of September 2023", "2023-09-03"])
def test_a_day_reads_alike_in_a_field_a_query_and_a_claim(text):
    [date] = find_quantities(f"It ends on {text}.").values()
    assert date.parts == parse_time(text).timetuple()[:3] == (2023, 9, 3)
    assert find_period(f"what ended on {text}?")[0] == parse_time(text)
