import pytest

from connectors import registry
from connectors.base import Place, Unreadable
from connectors.tables import delimited
from tests.connectors.sheets import passages, source

CLEAN = 'Name,City,Note\nZoë,Besançon,"paid, in full"\nRené,Köln,€ 12\n'


def rows(text, name="people.csv"):
    found = passages(text if isinstance(text, bytes) else text.encode(), name)
    return {passage.locator["rows"][0]: passage.text for passage in found}


def test_a_row_carries_its_headers():
    found = passages(CLEAN.encode(), "people.csv")[1]
    assert (found.locator, found.part, found.heading) == ({"rows": [2, 2]}, "", "Name | City | Note")
    assert found.text == "Name: Zoë | City: Besançon | Note: paid, in full"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
def test_files_as_people_save_them_read_like_the_clean_one(encoding, newline, delimiter):
    text = CLEAN.replace(",", delimiter).replace(f"paid{delimiter}", "paid,").replace("\n", newline)
    assert rows(text.encode(encoding)) == rows(CLEAN)


def test_a_quoted_line_break_stays_in_its_row():
    assert rows(CLEAN.replace("paid, in", "paid,\nin")) == rows(CLEAN)


def test_a_nul_is_dropped():
    assert rows(CLEAN.replace("paid", "pa\0id")) == rows(CLEAN)


def test_blank_lines_between_all_rows_start_no_table():
    assert rows("Item,Cost\n\nRent,9\n\nFuel,pending\n\nTax,3\n")[7] == "Item: Tax | Cost: 3"


def test_two_group_labels_are_a_header():
    assert rows("Who,,Pay,\nName,Team,Base,Bonus\nAna,Ops,9,2\n")[3].endswith(
        "Who Team: Ops | Pay Base: 9 | Pay Bonus: 2"
    )


def test_a_sep_line_is_obeyed_and_not_counted():
    assert rows("sep=;\nItem;Cost\nRent;1,5\n")[2] == "Item: Rent | Cost: 1,5"


@pytest.mark.parametrize("above", ["Costs\n\n", "Costs;;\n;;\n", "Costs\nExported by;Ana\n", "Costs\nNet, in euros\n"])
def test_lines_above_the_header_are_not_the_header(above):
    last = passages(f"{above}Item;Cost;Tax\nRent;9,5;1\n".encode(), "costs.csv")[-1]
    assert (last.locator, last.text) == ({"rows": [4, 4]}, "Item: Rent | Cost: 9,5 | Tax: 1")
    assert last.heading.startswith("Costs · ")


def test_text_stays_text():
    assert rows("a,b,c,d,e\nNA,None,,007,=1+1\n")[2] == "a: NA | b: None | d: 007 | e: =1+1"


def test_ragged_rows_lose_nothing():
    found = rows("Item,Cost\nRent,9,late\nTax,3\n")
    assert (found[2], found[3]) == ("Item: Rent | Cost: 9 | late", "Item: Tax | Cost: 3")


def test_tabs_part_a_tsv_whose_fields_hold_commas():
    assert (
        rows("Name, full\tCity, state\nLee, Ana\tWaco, TX\n", "a.tsv")[2]
        == "Name, full: Lee, Ana | City, state: Waco, TX"
    )


def test_a_single_column_is_a_list_under_its_first_line():
    last = passages(b"Allowed domains\nexample.org\nexample.com\n", "domains.csv")[-1]
    assert (last.heading, last.text) == ("Allowed domains", "Allowed domains: example.com")


def test_a_very_long_field_is_read():
    assert passages(f"Id,Story\n1,{'word ' * 40_000}end\n".encode(), "a.csv")[-1].text.endswith("word end")


def test_rereading_gives_the_same_passages():
    whole = passages(CLEAN.encode(), "a.csv")
    assert len(whole) > 1
    for passage in whole:
        assert list(registry.reread(source(CLEAN.encode(), "a.csv"), [Place(passage.locator)])) == [passage]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("\n\n", "empty"), (",,\n,,\n", "empty"), ('Item,Note\nRent,"late\nTax,paid\n', "opens in row 2 is never closed")],
)
def test_bad_input_names_its_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        rows(text)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(delimited, "MAX_BYTES", 10)
    with pytest.raises(Unreadable, match="larger than"):
        rows(CLEAN)
