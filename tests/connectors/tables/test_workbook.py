from datetime import date

import pytest
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from connectors import office, registry
from connectors.base import About, Place, Unreadable
from connectors.tables import sheets
from tests.connectors.sheets import (
    SHEET,
    items,
    notes,
    passages,
    saved,
    source,
    texts,
    unzipped,
    with_sheet_xml,
    workbook,
    zipped,
)

COSTS = [["Item", "Cost"], ["Rent", 900], ["Tax", 30]]
SUM = [["Rent", 2], ["Tax", 3], ["Total", "=SUM(B1:B2)"]]
COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)


def test_a_row_is_cited_by_sheet_and_range():
    book = workbook(COSTS)
    book.active.title = "Office"
    found = passages(book)[1]
    assert (found.locator, found.part) == ({"sheet": "Office", "range": "A2:B2"}, "Office")
    assert (found.heading, found.text) == ("Office · Item | Cost", "Item: Rent | Cost: 900")


def test_a_formula_shows_its_cached_result():
    assert texts(with_sheet_xml(workbook(SUM), r"<v ?/>|<v></v>", "<v>5</v>"))["A3:B3"] == "Total: 5"


def test_a_formula_without_a_result_says_so():
    assert texts(workbook(SUM))["A3:B3"] == "Total: (not calculated)"


def test_a_formula_that_gives_empty_text_shows_nothing():
    assert texts(with_sheet_xml(workbook(SUM), '<c r="B3"', '<c r="B3" t="str"'))["A3:A3"] == "Total"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.125, "0.0%", "12.5%"),
        (900, "[$€-2] #,##0.00", "€ 900.00"),
        (-1234, "#,##0_);(#,##0)", "(1,234)"),
        (date(2025, 3, 4), "d mmm yyyy", "4 Mar 2025"),
        (date(2025, 3, 4), "mm-dd-yy", "2025-03-04"),
        (1.5, "[h]:mm", "36:00"),
        (7, "000", "007"),
        (0.1 + 0.2, "General", "0.3"),
        (123456789012345, "General", "123456789012345"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
        (True, "General", "TRUE"),
        ("#DIV/0!", "General", "#DIV/0!"),
        ("one_x000D_\ntwo", "General", "one two"),
    ],
)
def test_values_read_as_excel_shows_them(value, code, shown):
    book = workbook([["Item", "Value"], ["Rent", value]])
    book.active["B2"].number_format = code
    assert texts(book)["A2:B2"] == f"Item: Rent | Value: {shown}"


def test_dates_follow_the_1904_system():
    book = workbook([["Item", "Due"], ["Rent", date(2025, 3, 4)]])
    book.epoch = CALENDAR_MAC_1904
    assert texts(book)["A2:B2"] == "Item: Rent | Due: 2025-03-04"


def test_text_stays_text():
    book = workbook([["Region", "Plan", "Note", "Code"], ["NA", "None", None, "007"]])
    assert texts(book)["A2:D2"] == "Region: NA | Plan: None | Code: 007"


def test_locators_name_the_real_cells():
    assert texts(workbook([COSTS[0], *[[]] * 7, COSTS[1]]))["A9:B9"] == "Item: Rent | Cost: 900"
    assert list(texts(workbook([[]] * 4 + [[None, None, *row] for row in COSTS]))) == ["C5:D5", "C6:D6", "C7:D7"]


def test_a_styled_cell_in_the_last_row_adds_nothing():
    book = workbook(COSTS)
    book.active["XFD1048576"].font = Font(bold=True)
    assert passages(book) == passages(workbook(COSTS))


def test_a_wrong_dimension_loses_nothing():
    assert passages(with_sheet_xml(workbook(COSTS), 'ref="A1:B3"', 'ref="A1"')) == passages(workbook(COSTS))


def test_cells_need_no_addresses():
    assert passages(with_sheet_xml(workbook(COSTS), r' r="\w+"', "")) == passages(workbook(COSTS))


@pytest.fixture
def partly_hidden():
    book = workbook([["Name", "Bonus", "Team"], ["Ana", 111, "Ops"], ["Bo", 222, "Legal"], ["Cy", 333, "Sales"]])
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[3].hidden = True
    book.create_sheet("Layoffs").append(["Planned for May"])
    book["Layoffs"].sheet_state = "veryHidden"
    return book


def test_what_is_hidden_is_left_out_and_reported(partly_hidden):
    assert [(p.heading, p.text) for p in passages(partly_hidden)] == [
        ("", "Name | Team"),
        ("Name | Team", "Name: Ana | Team: Ops"),
        ("Name | Team", "Name: Cy | Team: Sales"),
    ]
    assert notes(partly_hidden) == [
        ("Sheet", "left out: 1 hidden row"),
        ("Sheet", "left out: 1 hidden column"),
        ("Layoffs", "left out: the sheet is hidden"),
    ]


def test_an_option_takes_in_what_is_hidden(partly_hidden):
    found = texts(partly_hidden, include_hidden=True)
    assert (found["A3:C3"], found["A1:A1"]) == ("Name: Bo | Bonus: 222 | Team: Legal", "Planned for May")
    assert notes(partly_hidden, include_hidden=True) == []


def test_what_is_hidden_cannot_be_asked_for(partly_hidden):
    places = [Place({"sheet": "Sheet", "range": "A3:C3"}), Place({"sheet": "Layoffs", "range": "A1"})]
    assert len(list(registry.reread(source(partly_hidden, include_hidden=True), places))) == 2
    assert list(registry.reread(source(partly_hidden), places)) == []


def test_strict_ooxml_reads_like_the_usual_kind(partly_hidden):
    members = unzipped(saved(partly_hidden))
    for kind in "spreadsheetml", "officeDocument":
        usual, strict = f"http://schemas.openxmlformats.org/{kind}/2006/", f"http://purl.oclc.org/ooxml/{kind}/"
        members = {name: xml.replace(usual, strict) for name, xml in members.items()}
    assert "purl.oclc.org" in members[SHEET]
    assert items(zipped(members)) == items(partly_hidden)


def test_about_holds_only_the_title_in_the_properties():
    book = workbook([["Layoffs in May"], *COSTS])
    assert items(book)[0] == About()
    book.properties.title = "Plan 2025"
    assert items(book)[0] == About(title="Plan 2025")


def test_rereading_gives_the_same_passages():
    book = workbook(
        [["Costs"], [], ["Item", "Cost"], ["Fixed"], *([f"item {n}", n] for n in range(60)), ["Source: ledger"]]
    )
    book.create_sheet("Other").append(["Elsewhere"])
    data = saved(book)
    whole = passages(data)
    assert len(whole) > 60
    for passage in whole:
        assert list(registry.reread(source(data), [Place(passage.locator)])) == [passage]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (saved(workbook([])), "empty"),
        (b"Item,Cost\n", "not an Excel workbook"),
        (zipped({"notes.txt": "hello"}), "not an Excel workbook"),
        (saved(workbook(COSTS))[:2000], "cut short"),
        (with_sheet_xml(workbook(COSTS), "</row>", ""), "damaged"),
        (with_sheet_xml(workbook(COSTS), "<worksheet", '<!DOCTYPE w [<!ENTITY a "b">]><worksheet'), "entities"),
        (COMPOUND_FILE + "EncryptionInfo".encode("utf-16-le"), "needs a password"),
        (COMPOUND_FILE, "rename it to .xls"),
    ],
    ids=["no bytes", "no cells", "text", "other zip", "truncated", "bad XML", "entity", "locked", "renamed"],
)
def test_bad_input_names_its_cause(data, cause):
    with pytest.raises(Unreadable, match=cause):
        items(data)


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [
        (office, "MAX_UNPACKED", "unpacks to"),
        (office, "MAX_IN_MEMORY", "text or styles"),
        (sheets, "MAX_CELLS", "cells"),
    ],
)
def test_input_past_a_limit_is_refused(monkeypatch, module, limit, cause):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(Unreadable, match=cause):
        items(workbook(COSTS))
