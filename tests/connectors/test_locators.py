import pytest

from connectors.locators import BadLocator, Span, describe


def cells(area, sheet="Summary"):
    return {"sheet": sheet, "range": area}


@pytest.mark.parametrize(
    ("locator", "words"),
    [
        ({"pages": [3, 3]}, "page 3"),
        ({"lines": [4, 9]}, "lines 4-9"),
        ({"lines": [4, 4], "chars": [10, 900]}, "line 4"),
        (cells("A1:F25"), "Summary!A1:F25"),
    ],
)
def test_a_locator_round_trips_and_reads_well(locator, words):
    assert Span.parse(locator).locator == locator
    assert describe(locator) == words


@pytest.mark.parametrize(("typed", "meant"), [("b3", "B3:B3"), ("AA9:Z2", "Z2:AA9")])
def test_a_range_is_put_in_order(typed, meant):
    assert Span.parse(cells(typed)).locator == cells(meant)


@pytest.mark.parametrize(
    "locator",
    [
        {},
        {"lines": [0, 1]},
        {"lines": [5, 4]},
        {"lines": [1, 2**40]},
        {"lines": ["1", "2"]},
        {"lines": 3},
        {"lines": [1, 1], "pages": [1, 1]},
        {"lines": [1, 1], "chars": [-1, 4]},
        cells("nowhere"),
    ],
)
def test_a_bad_locator_is_refused_with_an_example(locator):
    with pytest.raises(BadLocator, match="use a form such as"):
        Span.parse(locator)


@pytest.mark.parametrize(
    ("one", "other", "overlap"),
    [
        ({"lines": [1, 3]}, {"lines": [3, 5]}, True),
        ({"lines": [1, 3]}, {"lines": [4, 5]}, False),
        ({"lines": [1, 3]}, {"pages": [1, 3]}, False),
        ({"pages": [2, 2]}, {"pages": [2, 2], "chars": [5, 9]}, True),
        ({"pages": [2, 2], "chars": [0, 5]}, {"pages": [2, 2], "chars": [5, 9]}, False),
        (cells("A1:Z9"), cells("Z9:AB12"), True),
        (cells("A1:Z9"), cells("AA1:AB9"), False),
        (cells("A1:B2"), cells("A1:B2", sheet="Pay"), False),
    ],
)
def test_overlap(one, other, overlap):
    assert Span.parse(one).overlaps(Span.parse(other)) is overlap
    assert Span.parse(other).overlaps(Span.parse(one)) is overlap


@pytest.mark.parametrize(
    ("one", "other", "both"),
    [
        ({"lines": [6, 7]}, {"lines": [1, 2]}, {"lines": [1, 7]}),
        ({"pages": [1, 1], "chars": [90, 99]}, {"pages": [2, 2], "chars": [0, 5]}, {"pages": [1, 2], "chars": [90, 5]}),
        (cells("B2:C2"), cells("A3:B3"), cells("A2:C3")),
    ],
)
def test_a_join_covers_both(one, other, both):
    assert Span.parse(one).join(Span.parse(other)).locator == both
