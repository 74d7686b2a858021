import pytest

from brain.claims.arithmetic import find_unstated, read_values, restate_values, spell_out


@pytest.mark.parametrize(
    ("claimed", "stated", "outcome"),
    [
        ("130 minutes", "2 hours and 10 minutes", "met"),
        ("96 seconds", "1min 36s", "met"),
        ("2 hours", "2 hours, 10 minutes and 5 seconds", "denied"),
        ("more than an hour", "75 minutes", "met"),
        ("more than an hour", "47 minutes", "denied"),
        ("about two hours", "108 minutes", "open"),
        ("150 seats", "more than 100 seats", "open"),
        ("at least 30 days", "at least 14 days", "denied"),
        ("$1.2M", "$1,234,000", "met"),
        ("$1.2M", "1.2M euros", "open"),
        ("5 days", "5 working days", "open"),
        ("in March", "3 March 2026", "met"),
        ("3 March 2026", "in March", "open"),
        ("3 March", "2026-03-04", "denied"),
        ("March 2026", "2026-03-04T09", "met"),
        ("10.12.0.0", "10.13.0.0", "denied"),
    ],
)
def test_a_value_is_met_denied_or_left_open(claimed, stated, outcome):
    [ours], [theirs] = read_values(claimed), read_values(stated)
    assert (ours.is_met_by(theirs), ours.is_denied_by(theirs)) == (outcome == "met", outcome == "denied")


def test_only_a_unit_and_the_next_smaller_one_add_up():
    assert [value.written for value in read_values("8 hours, 5 days")] == ["8 hours", "5 days"]


def test_evidence_that_agrees_is_restated_in_the_words_of_the_claim():
    evidence = "It took 1 hour and 48 minutes, and cost $90."
    assert restate_values("It took over 100 minutes.", evidence) == "It took over 100 minutes, and cost $90."


def test_a_day_is_restated_with_the_year_that_the_document_gives():
    assert restate_values("It failed on 4 March 2025.", "2025: down on March 4.") == "2025: down on 4 March 2025."


def test_a_day_takes_its_year_from_the_document():
    assert find_unstated("It failed on 4 March 2025.", "Report, 2025. It failed on March 4.") == []
    assert len(find_unstated("It failed on 4 March 2024.", "Report, 2025. It failed on March 4.")) == 1
    assert len(find_unstated("It failed on 4 March 2024.", "Report, 2024. It failed on March 4, 2023.")) == 1


def test_a_cell_is_scaled_by_its_labels():
    assert spell_out("($1,234)", "Results, in thousands") == "$-1,234,000"
    assert spell_out("1,234", "Results") == "1,234"
